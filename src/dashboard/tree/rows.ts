// Turns the tree into the lines that show.

import { withoutVendor } from "../../agents/marks.ts";
import { filtered, isNamed, matches, ordered, statesIn, wordsOf } from "../../client/tree/arrange.ts";
import { buildNodes } from "../../client/tree/nodes.ts";
import type { Node } from "../../client/tree/types.ts";
import { mostUrgent } from "../../model/state.ts";
import { field } from "../../terminal/field.ts";
import { MARK_COLUMNS, PIN } from "../columns.ts";
import { answerTo, want } from "../requests.ts";
import type { ColumnWidths, Dashboard, Row, TreeOptions } from "../state.ts";
import { summaryOf } from "./summary.ts";

export const PANE_SURVEY = want("radar.survey.panes", {}, { everyMs: 1000 });
export const TASK_SURVEY = want("radar.survey.tasks", {}, { everyMs: 500 });

/** The row that a filter most likely means: one of that name before any other match, and the selected before the first. */
export function bestMatch({ rows, selected, tree }: Dashboard): string | undefined {
  const words = wordsOf(tree.filter.text);
  if (words.length === 0) return undefined;
  const found = rows.filter(({ node, note }) => !note && !("handle" in node) && matches(node, words));
  const named = found.filter(({ node }) => isNamed(node, words));
  const best = named.length > 0 ? named : found;
  return (best.find(({ node }) => node.id === selected) ?? best[0])?.node.id;
}

export function foldsOf({ filter, folded, foldedInFilter }: TreeOptions): ReadonlySet<string> {
  return filter.text === "" ? folded : foldedInFilter;
}

const INDENT = "  ";
const CONNECTOR_COLUMNS = 3;

/** Connectors begin beneath a workspace's own rows. An agent among those has its fold mark in the indent. */
function flatten(state: Dashboard, roots: readonly Node[]): Row[] {
  const folds = foldsOf(state.tree);
  const rows: Row[] = [];
  const visit = (node: Node, prefix: string, indent: string, ancestors: readonly string[]): void => {
    const folded = node.children.length > 0 ? folds.has(node.id) : null;
    const beneath = folded === null ? null : (mostUrgent(statesIn(node.children)) ?? null);
    const foldMark = folded === null ? "" : folded ? "▸ " : "▾ ";
    const isOuter = prefix === "";
    const plain = node.kind === "agent" && node.agent.pinned ? `${PIN} ` : isOuter ? INDENT : "";
    const lead = node.kind === "tab" ? (prefix || INDENT) + foldMark : prefix + (foldMark || plain);
    const row: Row = { node, note: null, prefix: lead, ancestors, folded, beneath };
    rows.push(row);
    if (node.kind === "agent")
      for (const note of summaryOf(state, node.agent).notes)
        rows.push({ ...row, note, prefix: indent + (folded === false ? "│ " : INDENT) });
    if (folded !== false) return;
    const path = [...ancestors, node.id];
    for (const child of node.children) {
      const last = child === node.children.at(-1);
      if (node.kind === "workspace") visit(child, "", INDENT, path);
      else visit(child, indent + (last ? "└─ " : "├─ "), indent + (last ? "   " : "│  "), path);
    }
  };
  for (const root of roots) visit(root, "", INDENT, []);
  return rows;
}

/** Over the whole tree, so that no fold or filter moves a column or a panel. */
function measure(state: Dashboard, nodes: readonly Node[], indent: number, widest: ColumnWidths): ColumnWidths {
  for (const node of nodes) {
    if (node.kind === "agent") {
      const { widths } = summaryOf(state, node.agent);
      const foldMark = indent > INDENT.length && node.children.length > 0 ? INDENT.length : 0;
      for (const key in widths) {
        const column = key as keyof ColumnWidths;
        const before = column === "name" ? indent + foldMark + MARK_COLUMNS : 0;
        widest[column] = Math.max(widest[column] ?? 0, before + (widths[column] ?? 0));
      }
    }
    if (node.children.length > 0)
      measure(state, node.children, indent + (node.kind === "workspace" ? 0 : CONNECTOR_COLUMNS), widest);
  }
  return widest;
}

/** The same state, if nothing that the rows are made from has changed. */
export function withRows(state: Dashboard): Dashboard {
  const { agents, sections, tree, slots, built } = state;
  const [panes, tasks] = [answerTo(state, PANE_SURVEY), answerTo(state, TASK_SURVEY)];
  const from = [agents, sections, slots, tree.paneView, tree.finished, tree.tasksIn, panes, tasks];
  const isCurrent = from.every((input, index) => input === built.from[index]);
  if (isCurrent && tree === built.tree) return state;
  const filters = state.features.flatMap(({ shows }) => shows ?? []);
  const nodes = isCurrent
    ? built.nodes
    : buildNodes({
        fleet: state,
        shows: (agent) => filters.every((shows) => shows(state, agent)),
        paneView: tree.paneView,
        finished: tree.finished,
        panes: panes?.panes,
        tasks: tree.tasksIn[tree.paneView] ? tasks?.tasks : undefined,
        cleanTitle: withoutVendor,
      });
  const words = wordsOf(tree.filter.text);
  const roots = ordered(words.length > 0 ? filtered(nodes, words) : nodes, tree.order);
  const columnWidths = isCurrent ? state.columnWidths : measure(state, nodes, INDENT.length, { name: 0 });
  return { ...state, built: { from, tree, nodes }, roots, rows: flatten(state, roots), columnWidths };
}

export const withTree = (state: Dashboard, change: Partial<TreeOptions>): Dashboard => ({
  ...state,
  tree: { ...state.tree, ...change },
});

export const withoutFilter = (state: Dashboard): Dashboard => ({
  ...withTree(state, { filter: field(""), foldedInFilter: new Set() }),
  focus: "tree",
});
