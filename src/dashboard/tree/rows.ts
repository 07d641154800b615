// Turns the tree into the lines that show.

import { withoutVendor } from "../../agents/marks.ts";
import { filtered, ordered, searchable, statesIn } from "../../client/tree/arrange.ts";
import { buildNodes } from "../../client/tree/nodes.ts";
import type { Node } from "../../client/tree/types.ts";
import { mostUrgent, shownState } from "../../model/state.ts";
import type { Agent } from "../../protocol/views.ts";
import { field } from "../../terminal/field.ts";
import { answerTo, want } from "../requests.ts";
import type { Dashboard, Note, Row, TreeOptions } from "../state.ts";

export const PANE_SURVEY = want("radar.survey.panes", {}, { everyMs: 1000 });
export const TASK_SURVEY = want("radar.survey.tasks", {}, { everyMs: 500 });

/** Room for a row's gutter, marks, state and age. */
const COLUMNS_BESIDE_LABEL = 24;

/** The row that a filter most likely means: the selected one if it matches, else the first that does. */
export function bestMatch({ rows, selected, tree }: Dashboard): string | undefined {
  const wanted = tree.filter.text.trim().toLowerCase();
  const matches = rows.filter(({ node }) => !("handle" in node) && searchable(node).toLowerCase().includes(wanted));
  return wanted ? (matches.find(({ node }) => node.id === selected) ?? matches[0])?.node.id : undefined;
}

function notesOf(state: Dashboard, agent: Agent): Note[] {
  const more = state.features.flatMap((feature) => feature.notes?.(state, agent) ?? []);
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

/** The same state, if nothing that the rows are made from has changed. */
export function withRows(state: Dashboard): Dashboard {
  const { agents, sections, tree, slots, built } = state;
  const [panes, tasks] = [answerTo(state, PANE_SURVEY), answerTo(state, TASK_SURVEY)];
  const from = [agents, sections, slots, tree.paneView, tree.finished, tree.tasksIn, panes, tasks];
  const isCurrent = from.every((input, index) => input === built.from[index]);
  if (isCurrent && tree === built.tree) return state;
  const nodes = isCurrent
    ? built.nodes
    : buildNodes({
        fleet: state,
        shows: (agent) => state.features.every((feature) => feature.shows?.(state, agent) ?? true),
        paneView: tree.paneView,
        finished: tree.finished,
        panes: panes?.panes,
        tasks: tree.tasksIn[tree.paneView] ? tasks?.tasks : undefined,
        cleanTitle: withoutVendor,
      });
  const wanted = tree.filter.text.trim().toLowerCase();
  const roots = ordered(wanted ? filtered(nodes, wanted) : nodes, tree.order);
  const treeWidth = isCurrent ? state.treeWidth : widthOf(nodes, 2);
  return { ...state, built: { from, tree, nodes }, roots, rows: flatten(state, roots), treeWidth };
}

export const withTree = (state: Dashboard, change: Partial<TreeOptions>): Dashboard => ({
  ...state,
  tree: { ...state.tree, ...change },
});

export const withoutFilter = (state: Dashboard): Dashboard => ({
  ...withTree(state, { filter: field(""), foldedInFilter: new Set() }),
  focus: "tree",
});
