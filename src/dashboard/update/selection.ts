import { attentionOrder } from "../../model/state.ts";
import type { Agent } from "../../protocol/views.ts";
import { layOut } from "../layout.ts";
import type { Dashboard } from "../state.ts";
import { agentFrom, rowIndexOf } from "../tree.ts";

export function select(state: Dashboard, agent: Agent | undefined): Dashboard {
  return agent ? { ...state, selected: agent.id, awaited: null } : state;
}

/** Moves by at least `distance` rows, to the next agent that way, and stops at the ends. */
export function moveSelection(state: Dashboard, distance: number): Dashboard {
  const { rows } = state;
  const index = Math.max(0, Math.min(rows.length - 1, rowIndexOf(rows, state.selected) + distance));
  const [onward, back] = distance > 0 ? ([1, -1] as const) : ([-1, 1] as const);
  return select(state, agentFrom(rows, index, onward) ?? agentFrom(rows, index, back));
}

/** A round begins at the most urgent, also when the selection merely happens to rest on a lesser one. */
export function selectUrgent(state: Dashboard, direction: 1 | -1): Dashboard {
  const urgent = attentionOrder(state.agents.values());
  const index = urgent.findIndex((agent) => agent.id === state.selected);
  const begins = direction > 0 && index !== 0 && state.selected !== state.jumpedTo;
  const agent = urgent.at(begins ? 0 : ((index < 0 && direction < 0 ? 0 : index) + direction) % urgent.length);
  return { ...select(state, agent), jumpedTo: agent?.id ?? null };
}

/** Selects an awaited agent once it has arrived, and scrolls as little as will show the selection. */
export function settleSelection(current: Dashboard): Dashboard {
  const state = current.awaited === null ? current : select(current, current.agents.get(current.awaited));
  const { rows } = state;
  const { height } = layOut(state).tree;
  const index = Math.max(0, rowIndexOf(rows, state.selected));

  // With room to spare, the headings just above the agent and its detail line show too.
  let top = index;
  while (rows[top - 1]?.kind === "workspace" || rows[top - 1]?.kind === "tab") top--;
  const bottom = rows[index + 1]?.kind === "detail" ? index + 1 : index;
  const wanted = Math.min(index, Math.max(bottom - height + 1, Math.min(state.scroll, top)));
  const scroll = Math.max(0, Math.min(wanted, rows.length - height));
  return scroll === state.scroll ? state : { ...state, scroll };
}
