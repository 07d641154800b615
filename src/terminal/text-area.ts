// A field of several lines.
import { edit, type Field } from "./field.ts";
import type { Point, Size } from "./frame.ts";
import type { Input } from "./input.ts";
import { chop, sanitise, textWidth } from "./text.ts";

export function insert({ text, cursor }: Field, added: string): Field {
  return { text: text.slice(0, cursor) + added + text.slice(cursor), cursor: cursor + added.length };
}

/** A paste goes in whole. Terminals send its line ends as carriage returns. */
export function editArea(current: Field, input: Input): Field {
  if (input.type === "mouse" || input.text === "") return edit(current, input);
  return insert(current, input.text.replace(/\r\n?/g, "\n"));
}

/** Null at the first or the last line. */
export function moveLine({ text, cursor }: Field, direction: 1 | -1): Field | null {
  const startOf = (at: number): number => text.slice(0, at).lastIndexOf("\n") + 1;
  const start = startOf(cursor);
  if (direction < 0 ? start === 0 : !text.includes("\n", cursor)) return null;
  const other = direction < 0 ? startOf(start - 1) : text.indexOf("\n", cursor) + 1;
  const [line = ""] = text.slice(other).split("\n", 1);
  return { text, cursor: other + [...line].slice(0, cursor - start).join("").length };
}

/** Breaks a line after a space where it can, and loses nothing. */
function rowsOf(line: string, columns: number): string[] {
  const rows: string[] = [];
  for (let at = 0; at < line.length || rows.length === 0; ) {
    const [full = ""] = chop(line.slice(at, at + columns * 4 + 64), columns);
    const row = at + full.length < line.length ? full.slice(0, full.lastIndexOf(" ") + 1) || full : full;
    rows.push(row);
    at += row.length;
  }
  return rows;
}

/** The rows around the cursor, and the cursor among them. Text that is far from it is not looked at. */
export function layOutArea({ text, cursor }: Field, { width, height }: Size): { rows: string[]; cursor: Point } {
  const reach = (width + 1) * height * 2;
  const linesOf = (part: string): string[] => part.split("\n").map((line) => sanitise(line.replaceAll("\t", "  ")));
  const wrapped = (line: string): string[] => rowsOf(line, Math.max(1, width - 1));
  // The start moves in strides, or a very long line would wrap afresh at every key.
  const above = linesOf(text.slice(Math.max(0, cursor - reach - (cursor % (reach || 1))), cursor));
  const [after = "", ...beneath] = linesOf(text.slice(cursor, cursor + reach));
  const before = above.pop() ?? "";
  const [earlier, own] = [above.flatMap(wrapped), wrapped(before + after)];
  let [row, offset] = [0, before.length];
  while (row < own.length - 1 && offset >= (own[row]?.length ?? 0)) offset -= own[row++]?.length ?? 0;
  const y = earlier.length + row;
  const first = Math.max(0, y + 1 - height);
  return {
    rows: [...earlier, ...own, ...beneath.flatMap(wrapped)].slice(first, first + height),
    cursor: { x: textWidth(own[row]?.slice(0, offset) ?? ""), y: y - first },
  };
}
