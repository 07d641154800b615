// The processes beneath a pane's own, one to a row, with a cursor and folds of their own.

import { mebibytes, percent, valueOrDash } from "../../commands/format/process.ts";
import type { Descendant, Metrics, PaneProcess } from "../../protocol/processes.ts";
import { span } from "../../terminal/spans.ts";
import { clip, pad, sanitise } from "../../terminal/text.ts";
import { moved } from "../overlays/kind.ts";
import type { Step } from "../state.ts";
import { type Dashboard, type PageLine, type PageScene, toggled, withDetails } from "../state.ts";
import { prose } from "./facts.ts";

export const TABLE_BLOCK = "process table";

const [PID_COLUMNS, CPU_COLUMNS, RESIDENT_COLUMNS, MIN_NAME_COLUMNS] = [8, 8, 11, 16];

export interface Table {
  /** The birth identity of the process that all of this belongs to. */
  root: string;
  active: boolean;
  cursor: string | null;
  folded: ReadonlySet<string>;
}

export type TableRow = Descendant & { key: string; branches: boolean };

export function tableOf({ details }: Dashboard, process: PaneProcess): Table {
  const root = JSON.stringify(process.birth);
  const kept = details.kept[TABLE_BLOCK] as Table | undefined;
  return kept?.root === root && details.open.has(TABLE_BLOCK)
    ? kept
    : { root, active: false, cursor: null, folded: new Set() };
}

function withTable(state: Dashboard, table: Table): Dashboard {
  return withDetails(state, { block: TABLE_BLOCK, kept: { ...state.details.kept, [TABLE_BLOCK]: table } });
}

/** The root first, and nothing that a fold hides. */
export function rowsOf({ name, pid }: PaneProcess, metrics: Metrics, { folded }: Table): TableRow[] {
  const all = [{ ...metrics, name: name ?? "", pid: pid ?? 0, parent: 0, depth: 0 }, ...metrics.descendants];
  let hiddenBelow = Number.POSITIVE_INFINITY;
  return all.flatMap((row, index) => {
    if (row.depth > hiddenBelow) return [];
    const key = `${row.pid} ${row.parent}`;
    const branches = (all[index + 1]?.depth ?? 0) > row.depth;
    hiddenBelow = folded.has(key) ? row.depth : Number.POSITIVE_INFINITY;
    return { ...row, key, branches };
  });
}

/** A process that has gone, or been folded away, returns the cursor to the root. */
export function cursorIn(rows: readonly TableRow[], { cursor }: Table): number {
  const index = rows.findIndex(({ key }) => key === cursor);
  return Math.max(0, index);
}

export function onTableAction(
  state: Dashboard,
  process: PaneProcess,
  metrics: Metrics,
  action: string,
): Dashboard | null {
  if (!state.details.open.has(TABLE_BLOCK)) return null;
  const table = tableOf(state, process);
  if (action === "table") return withTable(state, { ...table, active: !table.active });
  if (!table.active || action.startsWith("page_")) return null;
  const rows = rowsOf(process, metrics, table);
  const at = cursorIn(rows, table);
  const to = moved(action, at, 0, rows.length - 1);
  if (to !== null) return withTable(state, { ...table, cursor: rows[to]?.key ?? null });
  if (action !== "toggle_block" && action !== "next_block") return null;
  const row = rows[at];
  return row?.branches
    ? withTable(state, { ...table, cursor: row.key, folded: toggled(table.folded, row.key) })
    : state;
}

/** As it narrows, the resident set goes first and then the CPU. The PID never does. */
export function tableLines(scene: PageScene, process: PaneProcess, metrics: Metrics): PageLine[] {
  const { state, theme, width } = scene;
  const table = tableOf(state, process);
  const rows = rowsOf(process, metrics, table);
  const spare = width - MIN_NAME_COLUMNS - PID_COLUMNS;
  const shown = spare >= CPU_COLUMNS + RESIDENT_COLUMNS ? 3 : spare >= CPU_COLUMNS ? 2 : 1;
  const widths = [PID_COLUMNS, CPU_COLUMNS, RESIDENT_COLUMNS].slice(0, shown);
  const nameColumns = Math.max(0, width - widths.reduce((sum, one) => sum + one));
  const text = (name: string, ...cells: string[]): string =>
    pad(clip(name, nameColumns), nameColumns) +
    widths.map((columns, index) => (cells[index] ?? "").padStart(columns)).join("");

  const cursor = rows[cursorIn(rows, table)];
  const lines = rows.map((row): PageLine => {
    const indent = Math.min(2 * row.depth, Math.max(0, nameColumns - 8));
    const marker = !row.branches ? " " : table.folded.has(row.key) ? "▸" : "▾";
    const drawn = text(
      `${" ".repeat(indent)}${marker} ${sanitise(row.name)}`,
      String(row.pid),
      valueOrDash(row.cpu_percent, percent),
      valueOrDash(row.resident_bytes, mebibytes),
    );
    const fold = (now: Dashboard): Step => [withTable(now, { ...table, folded: toggled(table.folded, row.key) })];
    const choose = (now: Dashboard): Step => [withTable(now, { ...table, active: true, cursor: row.key })];
    const clicks = [{ from: 0, to: width, act: choose }];
    if (row.branches) clicks.push({ from: indent, to: indent + 2, act: fold });
    return { line: [span(drawn, theme.muted)], cursor: table.active && row === cursor, clicks };
  });
  return [
    { line: [span(text("  name", "pid", "cpu", "resident"), theme.subtle)] },
    ...lines,
    ...(lines.some(({ line }) => line[0]?.text.includes("—"))
      ? prose(scene, "— was not measured, and is not a zero.", theme.subtle)
      : []),
  ];
}
