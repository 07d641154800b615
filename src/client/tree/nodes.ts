// Turns the fleet into a tree, in source order.
import type { Agent, Location } from "../../protocol/views.ts";
import type { Fleet } from "../fleet.ts";
import { finishedIn, paneLabel } from "./panes.ts";
import type { Node, NodeOf, PaneView, SurveyedPane, SurveyedTasks } from "./types.ts";

export interface TreeSource {
  fleet: Fleet;
  /** False leaves an agent out. */
  shows(agent: Agent): boolean;
  paneView: PaneView;
  /** Whether panes whose session has finished are listed. */
  finished: boolean;
  /** What the surveys found, if they were asked. */
  panes?: readonly SurveyedPane[];
  tasks?: SurveyedTasks;
  /** A pane's title, less what its agent put before it. */
  cleanTitle(title: string): string;
}

export const workspaceId = (host: string, server: string, name: string): string =>
  `workspace ${host} ${server} ${name}`;

// `localeCompare` would load the collation tables before the first tree is drawn.
export function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function agentNode(agent: Agent, listed: SurveyedTasks[string] | undefined): Node {
  const children = agent.subagent_ids.map(
    (id): Node => ({
      kind: "subagent",
      id: `subagent ${agent.id} ${id}`,
      label: `subagent ${id.slice(0, 8)}`,
      agent,
      children: [],
    }),
  );
  for (const task of listed?.tasks ?? []) {
    // Ids are reused between sessions, and the same id in another session is another task.
    const id = `task ${agent.id} ${agent.session_id} ${task.id}`;
    const { source = "bus", current = false } = listed ?? {};
    children.push({ kind: "task", id, label: task.command ?? task.id, agent, task, source, current, children: [] });
  }
  return { kind: "agent", id: agent.id, label: agent.name, agent, children };
}

/** Only an exact edge or an exact session makes one agent another's worker. */
export function parentsOf(agents: readonly Agent[]): Map<string, string> {
  const parents = new Map<string, string>();
  if (!agents.some(({ parent, registration }) => parent ?? registration?.owner)) return parents;
  const ids = new Set(agents.map(({ id }) => id));
  const bySession = new Map(agents.filter(({ exit }) => !exit).map(({ session_id, id }) => [session_id, id]));
  for (const { id, parent: edge, registration } of agents) {
    const parent = edge ?? (registration?.owner ? bySession.get(registration.owner) : undefined);
    let above = parent;
    while (above !== undefined && above !== id) above = parents.get(above);
    if (parent !== undefined && above !== id && ids.has(parent)) parents.set(id, parent);
  }
  return parents;
}

function paneNodes({ fleet, paneView, finished, panes, cleanTitle }: TreeSource): NodeOf<"pane">[] {
  if (paneView === "agents" && !finished) return [];
  const surveyed = new Map(panes?.map((pane) => [pane.id, pane]));
  const held = new Set(
    [...fleet.agents.values()].flatMap(({ location, exit }) => (exit ? [] : (location?.pane ?? []))),
  );
  return (fleet.sections.places?.panes ?? []).flatMap((pane) => {
    const seen = surveyed.get(pane.id);
    const listed = paneView === "all" || (paneView === "running" && seen?.running) || (finished && finishedIn(seen));
    if (!listed || (held.has(pane.id) && seen === undefined)) return [];
    return { kind: "pane", id: pane.id, label: paneLabel(pane.id, seen, cleanTitle), pane, seen, children: [] };
  });
}

export function locationOf(node: Node): Location | null {
  if ("agent" in node) return node.agent.registration?.join === "unresolved" ? null : node.agent.location;
  return node.kind === "pane" ? node.pane.location : null;
}

const tabOf = (node: Node): string => locationOf(node)?.tab ?? node.id;

/** A tab gets a heading only when it holds several rows. */
function withTabs(members: readonly Node[]): Node[] {
  if (new Set(members.map(tabOf)).size === members.length) return [...members];
  const tabs = new Map<string, Node[]>();
  for (const member of members) {
    const key = tabOf(member);
    if (!tabs.get(key)?.push(member)) tabs.set(key, [member]);
  }
  return [...tabs.values()].map((children): Node => {
    const first = children[0] as Node;
    if (children.length === 1) return first;
    const handle = tabOf(first);
    const label = first.kind === "pane" ? first.pane.tab : "agent" in first ? first.agent.tab : "";
    return { kind: "tab", id: `tab ${handle}`, handle, label, children };
  });
}

/** An order that no change of state disturbs: pinned agents, Radar's own server first, workspaces by name, agents by age. */
export function buildNodes(source: TreeSource): Node[] {
  const { fleet, shows, tasks } = source;
  const workspaces = new Map<string, NodeOf<"workspace">>();
  const workspace = (facts: Omit<NodeOf<"workspace">, "kind" | "id" | "children">): NodeOf<"workspace"> => {
    const id = workspaceId(facts.host, facts.server, facts.label);
    const node = workspaces.get(id) ?? { ...facts, kind: "workspace", id, children: [] };
    workspaces.set(id, node);
    return node;
  };
  for (const { id, name, ...facts } of fleet.sections.places?.workspaces ?? [])
    workspace({ ...facts, handle: id, label: name, host: "local" });

  const agents = [...fleet.agents.values()]
    .filter(shows)
    .sort((a, b) => compare(a.created_at, b.created_at) || compare(a.id, b.id));
  const nodes = new Map<string, Node>();
  for (const agent of agents) nodes.set(agent.id, agentNode(agent, tasks?.[agent.id]));
  const parents = parentsOf(agents);
  const pins = agents.filter(({ pinned }) => pinned).map(({ id }) => nodes.get(id) as Node);
  let last: NodeOf<"workspace"> | undefined;
  // Neighbours mostly share one, which saves making its id for each.
  const workspaceOf = ({ host, server, adopted, cwd, workspace: label }: Agent): Node => {
    if (last?.label !== label || last.server !== server || last.host !== host)
      last = workspace({ host, server, adopted, cwd, label, handle: null });
    return last;
  };
  for (const agent of agents) {
    const { id, pinned } = agent;
    if (pinned) continue;
    const parent = nodes.get(parents.get(id) ?? "") ?? workspaceOf(agent);
    parent.children.push(nodes.get(id) as Node);
  }
  for (const node of paneNodes(source))
    workspaces.get(workspaceId("local", node.pane.server, node.pane.workspace))?.children.push(node);

  // One of Radar's own that holds only shells is a place to launch in.
  const withShells = new Set(fleet.sections.places?.panes.map(({ location }) => location.workspace));
  const headed = [...workspaces.values()]
    .filter(({ children, adopted, handle }) => children.length > 0 || (!adopted && withShells.has(handle ?? "")))
    .map((node) => ({ ...node, children: withTabs(node.children) }))
    .sort(
      (a, b) =>
        Number(a.host !== "local") - Number(b.host !== "local") ||
        compare(a.host, b.host) ||
        Number(a.adopted) - Number(b.adopted) ||
        compare(a.server, b.server) ||
        compare(a.label.toLowerCase(), b.label.toLowerCase()),
    );
  return [...pins, ...headed];
}

export function* descendants(nodes: readonly Node[]): Generator<Node> {
  for (const node of nodes) {
    yield node;
    yield* descendants(node.children);
  }
}

/** The ids of the nodes above one, from the top. Null if it is not in the tree. */
export function pathTo(nodes: readonly Node[], id: string): string[] | null {
  for (const node of nodes) {
    const path = node.id === id ? [] : pathTo(node.children, id)?.toSpliced(0, 0, node.id);
    if (path) return path;
  }
  return null;
}
