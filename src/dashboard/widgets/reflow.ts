// Fits a pane's lines into a smaller area, and loses none of their text.
import type { Size } from "../../terminal/frame.ts";
import { type Line, lineWidth, type Span } from "../../terminal/spans.ts";
import { graphemes, graphemeWidth } from "../../terminal/text.ts";

/** Padding, and what rules and boxes are drawn with. */
const FILLER = /^[ \u2500-\u259f]$/;
const SHORTEST_RUN = 2;
/** In fewer, rules would crowd out what a dialog asks. */
const FEW_ROWS = 14;

interface Cell extends Span {
  width: number;
}

/** Shortens the longest runs of filler by up to `excess` cells, so that a box keeps both its sides. */
function squeezed(cells: readonly Cell[], excess: number): Cell[] {
  const runs: { start: number; length: number }[] = [];
  for (const [index, { text }] of cells.entries()) {
    if (!FILLER.test(text)) continue;
    const run = runs.at(-1);
    if (run && cells[index - 1]?.text === text) run.length++;
    else runs.push({ start: index, length: 1 });
  }
  const dropped = new Set<number>();
  // An indent means something, so it goes last.
  const worth = ({ start, length }: (typeof runs)[number]): number => (start === 0 ? 0 : length);
  for (const { start, length } of runs.sort((a, b) => worth(b) - worth(a)))
    for (let at = SHORTEST_RUN; at < length && dropped.size < excess; at++) dropped.add(start + at);
  return cells.filter((_cell, index) => !dropped.has(index));
}

/** Breaks after a space, if there is one in the row's second half. Later rows keep the line's indent. */
function broken(cells: readonly Cell[], columns: number): Line[] {
  const rows: Line[] = [];
  const indent = cells.slice(
    0,
    Math.min(
      cells.findIndex(({ text }) => text !== " "),
      columns >> 2,
    ),
  );
  for (let start = 0; start < cells.length; ) {
    const lead = start === 0 ? [] : indent;
    let [end, width, afterSpace] = [start, lead.length, 0];
    for (let cell = cells[end]; cell && (end === start || width + cell.width <= columns); cell = cells[++end]) {
      width += cell.width;
      if (cell.text === " " && width > columns >> 1) afterSpace = end + 1;
    }
    if (end < cells.length && afterSpace > 0 && cells[end]?.text !== " ") end = afterSpace;
    rows.push([...lead, ...cells.slice(start, end)]);
    start = cells[end]?.text === " " ? end + 1 : end;
  }
  return rows;
}

function fitted(line: Line, columns: number): Line[] {
  if (lineWidth(line) <= columns) return [line];
  const all = line.flatMap(({ text, style }) =>
    Array.from(graphemes(text), (glyph): Cell => ({ text: glyph, style, width: graphemeWidth(glyph) })),
  );
  const cells = all.slice(0, all.findLastIndex(({ text }) => text !== " ") + 1);
  const excess = cells.reduce((sum, { width }) => sum + width, -columns);
  return cells.length === 0 ? [[]] : broken(excess > 0 ? squeezed(cells, excess) : cells, columns);
}

const hasText = (line: Line): boolean => line.some(({ text }) => text.trim() !== "");

const hasWords = (line: Line): boolean => line.some(({ text }) => /[^ \u2500-\u259f]/.test(text));

const known = new WeakMap<readonly Line[], Size & { rows: readonly Line[] }>();

/** Where there are more rows than the area has, the blank ones go, and in a low area the rules too. */
export function reflowed(lines: readonly Line[], { width, height }: Size): readonly Line[] {
  const last = known.get(lines);
  if (last?.width === width && last.height === height) return last.rows;
  const all = lines.slice(0, lines.findLastIndex(hasText) + 1).flatMap((line) => fitted(line, width));
  const written = all.length > height ? all.filter(hasText) : all;
  const rows = written.length > height && height < FEW_ROWS ? written.filter(hasWords) : written;
  known.set(lines, { width, height, rows });
  return rows;
}
