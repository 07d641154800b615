import type { ActionIn } from "../config/keys/defaults.ts";
import { act } from "./act.ts";
import { andThen, showMessage } from "./requests.ts";
import type { Dashboard, Step } from "./state.ts";
import { withoutFilter, withRows } from "./tree/rows.ts";
import { reveal } from "./tree/selection.ts";

/** Takes an action of the tree on this agent alone, whatever is selected, marked or filtered out. */
export function actOn(state: Dashboard, id: string, name: ActionIn<"tree">): Step {
  const shown = reveal(state, id).selected === id ? state : withRows(withoutFilter(state));
  const selected = reveal({ ...shown, marked: new Set() }, id);
  if (selected.selected !== id) return showMessage(state, `${state.agents.get(id)?.name ?? id} is not in the tree.`);
  return andThen(act(selected, name), (next) => [{ ...next, marked: state.marked }]);
}
