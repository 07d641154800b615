// The selection follows a row's identity, never its position.

import { descendants, pathTo } from "../../client/tree/nodes.ts";
import { attentionOrder } from "../../model/state.ts";
import type { Agent } from "../../protocol/views.ts";
import { layOut } from "../layout.ts";
import { type Dashboard, type Row, toggled } from "../state.ts";
import { foldsOf, withRows, withTree } from "./rows.ts";

export const indexOf = (rows: readonly Row[], id: string | null): number =>
  rows.findIndex(({ node }) => node.id === id);

export function select(state: Dashboard, id: string | null | undefined): Dashboard {
  if (id === undefined) return state;
  const details =
    id === state.selected
      ? state.details
      : { ...state.details, scrolls: {}, open: new Set<string>(), block: null, kept: {} };
  return { ...state, selected: id, awaited: null, scrolledAway: false, details };
}

function withFolds(state: Dashboard, folds: ReadonlySet<string>): Dashboard {
  return withRows(withTree(state, state.tree.filter.text === "" ? { folded: folds } : { foldedInFilter: folds }));
}

export const setFolded = (state: Dashboard, id: string, folded?: boolean): Dashboard =>
  withFolds(state, toggled(foldsOf(state.tree), id, folded));

/** Selects a node, unfolding whatever hides it. */
export function reveal(state: Dashboard, id: string): Dashboard {
  const path = pathTo(state.roots, id);
  if (!path) return state;
  const folds = [...foldsOf(state.tree)];
  const open = folds.filter((folded) => !path.includes(folded));
  return select(open.length === folds.length ? state : withFolds(state, new Set(open)), id);
}

/** Moves by at least `distance` lines, and stops at the ends. */
export function moveSelection(state: Dashboard, distance: number): Dashboard {
  const { rows } = state;
  let index = Math.max(0, Math.min(rows.length - 1, indexOf(rows, state.selected) + distance));
  while (distance > 0 && rows[index]?.note && index < rows.length - 1) index++;
  return select(state, rows[index]?.node.id);
}

/** Those that the filter lets through, folded or not. */
export function urgentInTree({ roots }: Dashboard): Agent[] {
  return attentionOrder([...descendants(roots)].flatMap((node) => (node.kind === "agent" ? node.agent : [])));
}

/** A round begins at the most urgent, also when the selection merely happens to rest on a lesser one. */
export function selectUrgent(state: Dashboard, direction: 1 | -1): Dashboard {
  const urgent = urgentInTree(state);
  const index = urgent.findIndex((agent) => agent.id === state.selected);
  const begins = direction > 0 && index !== 0 && state.selected !== state.jumpedTo;
  const agent = urgent.at(begins ? 0 : ((index < 0 && direction < 0 ? 0 : index) + direction) % urgent.length);
  return agent ? { ...reveal(state, agent.id), jumpedTo: agent.id } : state;
}

export const isWorking = ({ node, note }: Row): boolean =>
  !note && node.kind === "agent" && node.agent.state === "working";

export function selectWorking(state: Dashboard, direction: 1 | -1): Dashboard {
  const rows = direction > 0 ? state.rows : state.rows.toReversed();
  const after = rows.findLastIndex(({ node }) => node.id === state.selected) + 1;
  return select(state, (rows.slice(after).find(isWorking) ?? rows.find(isWorking))?.node.id);
}

/** What stands in for a selected row that no longer shows: what folded it away, its owner, or a neighbour. */
function survivor(before: Dashboard, state: Dashboard): string | null {
  const { rows, roots, selected } = state;
  const shown = new Set(rows.map(({ node }) => node.id));
  const first = (rows.find(({ node }) => node.kind === "agent") ?? rows[0])?.node.id ?? null;
  if (selected === null) return (state.options.popup ? urgentInTree(state)[0]?.id : undefined) ?? first;
  const folded = pathTo(roots, selected)?.findLast((id) => shown.has(id));
  if (folded) return folded;
  const index = indexOf(before.rows, selected);
  const was = before.rows[index]?.node;
  if (was && "agent" in was && shown.has(was.agent.id)) return was.agent.id;
  if (!was || before.tree.filter !== state.tree.filter) return first;
  const neighbours = [...before.rows.slice(index), ...before.rows.slice(0, index).reverse()].filter(({ node }) =>
    shown.has(node.id),
  );
  return (neighbours.find(({ node }) => node.kind === was.kind) ?? neighbours[0])?.node.id ?? first;
}

/** Brings the rows up to date, keeps the selection on one of them, and scrolls as little as will show it. */
export function settleTree(before: Dashboard, stepped: Dashboard): Dashboard {
  let state = withRows(stepped);
  if (state.awaited !== null) state = reveal(state, state.awaited);
  // A filter that matches nothing keeps the selection for when it is cleared.
  if (state.rows.length > 0 && indexOf(state.rows, state.selected) < 0)
    state = { ...select(state, survivor(before, state)), awaited: state.awaited };

  const { rows } = state;
  const { height } = layOut(state).tree;
  const index = Math.max(0, indexOf(rows, state.selected));
  // With room to spare, the headings just above the row and its own notes show too.
  let [top, bottom] = [index, index];
  while (top > 0 && rows[index]?.ancestors.includes(rows[top - 1]?.node.id ?? "")) top--;
  while (rows[bottom + 1]?.note) bottom++;
  const wanted = state.scrolledAway
    ? state.scroll
    : Math.min(index, Math.max(bottom - height + 1, Math.min(state.scroll, top)));
  const scroll = Math.max(0, Math.min(wanted, rows.length - height));
  return scroll === state.scroll ? state : { ...state, scroll };
}
