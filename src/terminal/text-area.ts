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

/** The rows around the cursor, and the cursor among them. Text that is far from it is not looked at. */
export function layOutArea({ text, cursor }: Field, { width, height }: Size): { rows: string[]; cursor: Point } {
  const reach = (width + 1) * height * 2;
  const rowsOf = (part: string): string[] =>
    part.split("\n").flatMap((line) => chop(sanitise(line.replaceAll("\t", "  ")), Math.max(1, width - 1)));
  const start = Math.max(0, cursor - reach);
  const above = rowsOf(text.slice(start, cursor));
  const first = Math.max(0, above.length - height);
  return {
    rows: rowsOf(text.slice(start, cursor + reach)).slice(first, first + height),
    cursor: { x: textWidth(above.at(-1) ?? ""), y: above.length - 1 - first },
  };
}
