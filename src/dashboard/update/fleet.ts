// Keeps the state in step with the daemon.
import { attentionOrder, hasEnded } from "../../model/state.ts";
import { stateWords } from "../../model/words.ts";
import type { Attention, Push } from "../../protocol/views.ts";
import { keyFor } from "../keys.ts";
import type { Dashboard } from "../state.ts";
import { agentFrom, buildRows, rowIndexOf } from "../tree.ts";

export function onFleet(state: Dashboard, push: Exclude<Push, Attention>): Dashboard {
  const agents = new Map(push.type === "snapshot" ? [] : state.agents);
  for (const agent of push.type === "snapshot" ? push.agents : push.changed) agents.set(agent.id, agent);
  if (push.type === "changes") for (const id of push.removed) agents.delete(id);

  const next: Dashboard = {
    ...state,
    source: { status: "current" },
    agents,
    servers: push.servers,
    rows: buildRows(agents.values()),
  };
  return { ...next, selected: survivingSelection(state, next) };
}

function survivingSelection(before: Dashboard, { agents, rows, popup }: Dashboard): string | null {
  if (before.selected === null) {
    const mostUrgent = popup ? attentionOrder(agents.values())[0] : undefined;
    return (mostUrgent ?? agentFrom(rows, 0, 1))?.id ?? null;
  }
  if (agents.has(before.selected)) return before.selected;
  const index = rowIndexOf(before.rows, before.selected);
  const neighbours = [...before.rows.slice(index), ...before.rows.slice(0, index).reverse()];
  const surviving = neighbours.filter((row) => row.kind === "agent" && agents.has(row.agent.id));
  return (agentFrom(surviving, 0, 1) ?? agentFrom(rows, 0, 1))?.id ?? null;
}

export function onDisconnected(state: Dashboard, cause: string): Dashboard {
  const hadTree = state.source.status === "current" || state.source.status === "stale";
  return { ...state, source: { status: hadTree ? "stale" : "unavailable", cause } };
}

/** Says why the user is back, whether the view's end or the agent's is heard of first. */
export function reportVisited(state: Dashboard): Dashboard {
  if (!state.visited || state.viewing) return state;
  const agent = state.agents.get(state.visited.id);
  if (agent && !hasEnded(agent.state)) return state;
  const text = agent
    ? `${agent.name} has ended (${stateWords(agent)}). ${keyFor(state.keymap, "start")} starts it again.`
    : `${state.visited.name} has ended.`;
  return { ...state, visited: null, message: { tone: "warning", text } };
}
