import type { Input } from "../../terminal/input.ts";
import type { Step } from "../events.ts";
import { actionFor } from "../keys.ts";
import type { Dashboard, Help } from "../state.ts";
import { helpOverflow } from "../view/help.ts";

export function onHelpInput(state: Dashboard, help: Help, input: Input): Step {
  const action = input.type === "key" && actionFor(state.keymap.help, input.name);
  if (!action) return [state];
  if (action === "close") return [{ ...state, overlay: null }];
  const scroll = Math.max(0, Math.min(helpOverflow(state), help.scroll + (action === "down" ? 1 : -1)));
  return [{ ...state, overlay: { ...help, scroll } }];
}
