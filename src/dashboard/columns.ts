// Which columns the agents' rows have, and where each stands.

import type { Column, ColumnWidths } from "./state.ts";

export const GAP = 2;
export const PIN = "★";
/** A state's mark and a vendor's, each with its space. */
export const MARK_COLUMNS = 4;

/** From left to right. `least` keeps a column still while its values grow. */
const COLUMNS: Record<Column | "age", { least: number; most: number; right?: true }> = {
  kind: { least: 2, most: 10 },
  age: { least: 3, most: 4, right: true },
  changes: { least: 8, most: 15, right: true },
  context: { least: 3, most: 5, right: true },
  cost: { least: 5, most: 10, right: true },
  model: { least: 4, most: 24 },
  branch: { least: 4, most: 28 },
  origin: { least: 7, most: 7 },
};
type Name = keyof typeof COLUMNS;

const BY_WORTH: readonly Name[] = ["age", "kind", "changes", "cost", "context", "model", "branch", "origin"];
const STATE = { least: "blocked".length, most: "unresolved".length };
/** A name gives way to the state down to `least`, and to the other columns down to `fair`. */
const NAME = { least: 14, fair: 22, most: 56 };
/** So that the panels, and with them an agent's pane, are seldom resized. */
const WIDTH_STEP = 8;

export interface Plan {
  /** Where the state's word begins. */
  state: number;
  cells: { name: Name; x: number; width: number; right: boolean }[];
}

const within = (width: number, { least, most }: { least: number; most: number }): number =>
  Math.max(least, Math.min(width, most));

function widthOf(widths: ColumnWidths, name: Name): number {
  if (name === "age") return COLUMNS.age.least;
  const width = widths[name];
  return width ? within(width, COLUMNS[name]) : 0;
}

/** The room that every column would take. No change of state alters it. */
export function wantedWidth(widths: ColumnWidths): number {
  const cells = BY_WORTH.map((name) => widthOf(widths, name)).filter(Boolean);
  const total = cells.reduce((sum, width) => sum + GAP + width, Math.min(widths.name, NAME.most) + GAP + STATE.most);
  return Math.ceil(total / WIDTH_STEP) * WIDTH_STEP;
}

/** `widths.name` counts from the row's start, with its indent and marks. */
export function planColumns(widths: ColumnWidths, room: number): Plan {
  const state = within(widths.state ?? 0, STATE);
  const name = Math.min(widths.name, NAME.fair, Math.max(NAME.least, room - GAP - state));
  let spare = room - name - GAP - state;
  const chosen = new Set<Name>();
  for (const column of BY_WORTH) {
    const width = widthOf(widths, column);
    if (width === 0) continue;
    if (GAP + width > spare) break;
    chosen.add(column);
    spare -= GAP + width;
  }
  const stateAt = Math.min(widths.name + GAP, name + Math.max(0, spare)) + GAP;
  let x = stateAt + state;
  const cells = (Object.keys(COLUMNS) as Name[])
    .filter((column) => chosen.has(column))
    .map((column) => {
      const cell = { name: column, x: x + GAP, width: widthOf(widths, column), right: !!COLUMNS[column].right };
      x = cell.x + cell.width;
      return cell;
    });
  return { state: stateAt, cells };
}
