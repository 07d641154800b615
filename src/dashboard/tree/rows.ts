// Filters and orders the tree, and turns it into the lines that show.
import { mostUrgent, type ShownState, shownState } from "../../model/state.ts";
import type { Agent } from "../../protocol/views.ts";
import { answerTo } from "../asking.ts";
import type { Dashboard } from "../state.ts";
import { buildNodes, compare, PANE_SURVEY, TASK_SURVEY } from "./nodes.ts";
import type { Node, Note, Row, TreeOptions } from "./types.ts";

/** What is stuck, unseen or unreadable; a hand-off; what moves; what is parked or over. */
const STATE_ORDER: readonly ShownState[] = [
  "blocked",
  "lost",
  "failed",
  "done",
  "unknown",
  "settling",
  "working",
  "starting",
  "waiting",
  "idle",
  "exited",
];
/** Room for a row's gutter, marks, state and age. */
const COLUMNS_BESIDE_LABEL = 24;

function statesIn(nodes: readonly Node[], found: ShownState[] = []): ShownState[] {
  for (const node of nodes) {
    const shown = node.kind === "agent" && shownState(node.agent);
    if (shown && !found.includes(shown)) found.push(shown);
    statesIn(node.children, found);
  }
  return found;
}

function searchable(node: Node): string {
  if (node.kind !== "agent") return node.label;
  const { name, registration } = node.agent;
  return [name, registration?.role, registration?.assignment_text].join("\n");
}

/** The row that a filter most likely means: the selected one if it matches, else the first that does. */
export function bestMatch({ rows, selected, tree }: Dashboard): string | undefined {
  const wanted = tree.filter.text.trim().toLowerCase();
  const matches = rows.filter(({ node }) => !("handle" in node) && searchable(node).toLowerCase().includes(wanted));
  return wanted ? (matches.find(({ node }) => node.id === selected) ?? matches[0])?.node.id : undefined;
}

/** A match keeps its ancestors, and a heading that matches keeps everything beneath it. */
function filtered(nodes: readonly Node[], wanted: string): Node[] {
  return nodes.flatMap((node) => {
    const matches = searchable(node).toLowerCase().includes(wanted);
    if (matches && (node.kind === "workspace" || node.kind === "tab")) return node;
    const children = filtered(node.children, wanted);
    return matches || children.length > 0 ? { ...node, children } : [];
  });
}

function ordered(nodes: readonly Node[], order: TreeOptions["order"]): readonly Node[] {
  if (order === "source") return nodes;
  const keyOf = (node: Node): string => {
    if (order === "name") return node.label.toLowerCase();
    const states = statesIn([node]);
    const rank = STATE_ORDER.findIndex((state) => states.includes(state));
    return rank < 0 ? "none" : String(rank);
  };
  return nodes
    .map((node) => ({ node, key: keyOf(node) }))
    .sort((a, b) => compare(a.key, b.key))
    .map(({ node }) => (node.children.length > 0 ? { ...node, children: [...ordered(node.children, order)] } : node));
}

function notesOf(state: Dashboard, agent: Agent): Note[] {
  const more = state.parts.flatMap((part) => part.notes?.(state, agent) ?? []);
  const text = agent.registration?.problem ?? (agent.reason === "stopped" ? null : agent.detail);
  if (!text) return more;
  const shown = shownState(agent);
  const isError = shown === "failed" || shown === "lost";
  return [{ text, ink: isError ? "error" : shown === "blocked" || shown === "done" ? shown : "subtle" }, ...more];
}

export function foldsOf({ filter, folded, foldedInFilter }: TreeOptions): ReadonlySet<string> {
  return filter.text === "" ? folded : foldedInFilter;
}

function flatten(state: Dashboard, roots: readonly Node[]): Row[] {
  const folds = foldsOf(state.tree);
  const rows: Row[] = [];
  const visit = (node: Node, prefix: string, indent: string, ancestors: readonly string[]): void => {
    const folded = node.children.length > 0 ? folds.has(node.id) : null;
    const beneath = folded === null ? null : (mostUrgent(statesIn(node.children)) ?? null);
    const row: Row = { node, note: null, prefix, ancestors, folded, beneath };
    rows.push(row);
    if (node.kind === "agent")
      for (const note of notesOf(state, node.agent))
        rows.push({ ...row, note, prefix: indent + (folded === false ? "│ " : "  ") });
    if (folded !== false) return;
    const path = [...ancestors, node.id];
    for (const [index, child] of node.children.entries()) {
      const last = index === node.children.length - 1;
      visit(child, indent + (last ? "└─ " : "├─ "), indent + (last ? "   " : "│  "), path);
    }
  };
  for (const root of roots) visit(root, "", "  ", []);
  return rows;
}

/** From labels alone, so that no change of state, fold or filter moves the panels. */
function widthOf(nodes: readonly Node[], indent: number): number {
  return nodes.reduce(
    (widest, { label, children }) =>
      Math.max(widest, indent + label.length + COLUMNS_BESIDE_LABEL, widthOf(children, indent + 3)),
    0,
  );
}

const same = (a: readonly unknown[], b: readonly unknown[]): boolean => a.every((input, index) => input === b[index]);

/** The same state, if nothing that the rows are made from has changed. */
export function withRows(state: Dashboard): Dashboard {
  const { agents, sections, tree, slots, built } = state;
  const surveys = [answerTo(state, PANE_SURVEY), answerTo(state, TASK_SURVEY)];
  const from = [agents, sections, slots, tree.paneView, tree.finished, tree.tasksIn, ...surveys];
  const isCurrent = same(from, built.from);
  if (isCurrent && tree === built.tree) return state;
  const nodes = isCurrent ? built.nodes : buildNodes(state);
  const wanted = tree.filter.text.trim().toLowerCase();
  const roots = ordered(wanted ? filtered(nodes, wanted) : nodes, tree.order);
  const treeWidth = isCurrent ? state.treeWidth : widthOf(nodes, 2);
  return { ...state, built: { from, tree, nodes }, roots, rows: flatten(state, roots), treeWidth };
}
