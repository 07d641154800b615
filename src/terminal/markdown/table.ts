// A table in columns, or as a list of records where those would be too narrow to read.
import { joinLines, type Line, lineWidth, span } from "../spans.ts";
import type { Style } from "../style.ts";
import { wrapLine } from "../wrap-line.ts";

export interface Table {
  header: Line[];
  rows: Line[][];
  align: ("left" | "center" | "right" | null)[];
}

const GAP = " │ ";
const NARROWEST = 12;

/** The widest columns give way first. Null if one would be too narrow. */
function columnWidths({ header, rows }: Table, width: number): number[] | null {
  const wanted = header.map((title, column) =>
    rows.reduce((most, row) => Math.max(most, lineWidth(row[column] ?? [])), Math.max(1, lineWidth(title))),
  );
  const room = width - GAP.length * (wanted.length - 1);
  for (let most = width; most >= Math.min(width, NARROWEST); most--) {
    const widths = wanted.map((one) => Math.min(one, most));
    if (widths.reduce((sum, one) => sum + one, 0) <= room) return widths;
  }
  return null;
}

function aligned(line: Line, width: number, align: Table["align"][number] | undefined): Line {
  const spare = Math.max(0, width - lineWidth(line));
  const left = align === "right" ? spare : align === "center" ? spare >> 1 : 0;
  return [span(" ".repeat(left)), ...line, span(" ".repeat(spare - left))];
}

export function tableLines(table: Table, width: number, rule: Style): Line[] {
  const { header, rows, align } = table;
  const widths = columnWidths(table, width);
  if (!widths)
    return (rows.length > 0 ? rows : [header.map((): Line => [])]).flatMap((row, index) => [
      ...(index > 0 ? [[span("─".repeat(Math.min(width, NARROWEST)), rule)]] : []),
      ...row.flatMap((cell, column) => wrapLine([...(header[column] ?? []), span(": ", rule), ...cell], width)),
    ]);
  const linesOf = (row: Line[]): Line[] => {
    const cells = widths.map((columns, column) => wrapLine(row[column] ?? [], columns));
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_, at) =>
      joinLines(
        cells.map((cell, column) => aligned(cell[at] ?? [], widths[column] ?? 0, align[column])),
        span(GAP, rule),
      ),
    );
  };
  const divider = [span(widths.map((columns) => "─".repeat(columns)).join("─┼─"), rule)];
  const body = rows.map(linesOf);
  // Rows of several lines would run into one another.
  const ruled = body.some(({ length }) => length > 1);
  return [...linesOf(header), ...body.flatMap((lines, index) => (ruled || index === 0 ? [divider, ...lines] : lines))];
}
