// Turns the fleet into the rows of the tree, one for each line on screen.
import { mostUrgent, type State } from "../model/state.ts";
import type { Agent } from "../protocol/views.ts";

/** `prefix` holds the connectors to the rows above. */
export type Row =
  | { kind: "workspace"; prefix: string; label: string; server: string | null; state: State }
  | { kind: "tab"; prefix: string; label: string; state: State }
  | { kind: "agent"; prefix: string; agent: Agent }
  | { kind: "detail"; prefix: string; agent: Agent };

type Group = [Agent, ...Agent[]];

export function buildRows(agents: Iterable<Agent>): Row[] {
  const workspaces = groupBy([...agents].sort(byPlace), (agent) => `${agent.server}\0${agent.workspace}`);
  return workspaces.flatMap((members): Row[] => {
    const [{ workspace, server, adopted }] = members;
    const tabs = groupBy(members, (agent) => agent.location?.tab ?? agent.id);
    return [
      { kind: "workspace", prefix: "", label: workspace, server: adopted ? server : null, state: stateOf(members) },
      ...tabs.flatMap((tab, index) => tabRows(tab, index === tabs.length - 1)),
    ];
  });
}

export function rowIndexOf(rows: readonly Row[], id: string | null): number {
  return rows.findIndex((row) => row.kind === "agent" && row.agent.id === id);
}

/** The first agent at or beyond `index`, going down (1) or up (-1). */
export function agentFrom(rows: readonly Row[], index: number, direction: 1 | -1): Agent | undefined {
  for (let at = index; at >= 0 && at < rows.length; at += direction) {
    const row = rows[at];
    if (row?.kind === "agent") return row.agent;
  }
  return undefined;
}

function tabRows(members: Group, last: boolean): Row[] {
  if (members.length === 1) return agentRows(members[0], "", last);
  return [
    { kind: "tab", prefix: branch(last), label: members[0].tab, state: stateOf(members) },
    ...members.flatMap((agent, index) => agentRows(agent, stem(last), index === members.length - 1)),
  ];
}

function agentRows(agent: Agent, indent: string, last: boolean): Row[] {
  const row: Row = { kind: "agent", prefix: indent + branch(last), agent };
  return agent.detail ? [row, { kind: "detail", prefix: indent + stem(last), agent }] : [row];
}

function branch(last: boolean): string {
  return last ? "└─ " : "├─ ";
}

function stem(last: boolean): string {
  return last ? "   " : "│  ";
}

function stateOf(members: Group): State {
  return mostUrgent(members.map((agent) => agent.state)) ?? "unknown";
}

/** An order that no change of state disturbs: Radar's own server first, workspaces by name, agents by age. */
function byPlace(a: Agent, b: Agent): number {
  return (
    Number(a.adopted) - Number(b.adopted) ||
    compare(a.server, b.server) ||
    compare(a.workspace.toLowerCase(), b.workspace.toLowerCase()) ||
    compare(a.created_at, b.created_at) ||
    compare(a.id, b.id)
  );
}

// `localeCompare` would load the collation tables before the first tree is drawn.
function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function groupBy(agents: readonly Agent[], keyOf: (agent: Agent) => string): Group[] {
  const groups = new Map<string, Group>();
  for (const agent of agents) {
    const key = keyOf(agent);
    const group = groups.get(key);
    if (group) group.push(agent);
    else groups.set(key, [agent]);
  }
  return [...groups.values()];
}
