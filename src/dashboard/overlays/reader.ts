// Text to read and scroll, in a dialog.

import type { Rect } from "../../terminal/frame.ts";
import { type Line, span } from "../../terminal/spans.ts";
import { chop, sanitise } from "../../terminal/text.ts";
import { layOut } from "../layout.ts";
import { memoize } from "../memoize.ts";
import type { Dashboard } from "../state.ts";
import { dialogWidth, drawDialog, WHEEL_ROWS } from "../widgets/shapes.ts";
import { type Handle, moved, overlay } from "./kind.ts";

export interface Reading {
  title: string;
  /** The columns that it would like. */
  width: number;
  lines(state: Dashboard, width: number): readonly Line[];
  scroll: number;
  /** Tells one reading from the next. */
  id?: number;
}

function measure(
  state: Dashboard,
  reading: Reading,
  over: Rect,
): { width: number; lines: readonly Line[]; last: number; at: number } {
  const width = dialogWidth(over, reading.width);
  const lines = reading.lines(state, width);
  const last = Math.max(0, lines.length - (over.height - 2));
  return { width, lines, last, at: Math.max(0, Math.min(reading.scroll, last)) };
}

export const READER: Handle<Reading> = overlay({
  keys: "reader",
  offers: (state, reading, action) => action === "close" || measure(state, reading, layOut(state).body).last > 0,
  onAction(state, reading, action) {
    const { body } = layOut(state);
    const { at, last } = measure(state, reading, body);
    const scroll = moved(action, at, body.height - 2, last);
    return [scroll === null ? READER.close(state) : READER.change(state, { scroll })];
  },
  draw(scene, reading, over) {
    const { width, lines, last, at } = measure(scene.state, reading, over);
    const shown = lines.slice(at, at + over.height);
    const note = at < last ? "more ↓" : "";
    const area = drawDialog(scene, over, { title: reading.title, width, lines: shown, note });
    scene.mouseAreas.push({ area, wheel: (state, step) => [READER.change(state, { scroll: at + step * WHEEL_ROWS })] });
  },
});

/** Plain text, wrapped once for each width. */
export function readerText(text: string): Pick<Reading, "lines" | "width"> {
  const rows = text.trimEnd().split("\n").map(sanitise);
  const linesAt = memoize((width: number) => rows.flatMap((row) => chop(row, width)).map((row) => [span(row)]));
  return {
    width: rows.reduce((widest, row) => Math.max(widest, row.length), 40),
    lines: (_state, width) => linesAt(width),
  };
}
