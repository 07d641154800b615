import type { Input } from "./input.ts";
import { graphemes, graphemeWidth, sanitise } from "./text.ts";

/** One line of text being edited. `cursor` is an offset into `text`. */
export interface Field {
  text: string;
  cursor: number;
}

const MAX_LENGTH = 4096;

export function field(text: string): Field {
  return { text, cursor: text.length };
}

/** Applies typing, a paste or one of readline's common keys. Any other input leaves the field as it is. */
export function edit(current: Field, input: Input): Field {
  if (input.type === "mouse") return current;
  const { text, cursor } = current;
  const [before, after] = [text.slice(0, cursor), text.slice(cursor)];
  if (input.type === "paste" || input.text !== "") {
    const typed = sanitise(input.text).slice(0, Math.max(0, MAX_LENGTH - text.length));
    return { text: before + typed + after, cursor: cursor + typed.length };
  }

  const previous = cursor - ([...graphemes(before)].at(-1)?.length ?? 0);
  const next = cursor + ([...graphemes(after)].at(0)?.length ?? 0);
  const without = (start: number, end: number): Field => ({
    text: text.slice(0, start) + text.slice(end),
    cursor: start,
  });
  switch (input.name) {
    case "left":
      return { text, cursor: previous };
    case "right":
      return { text, cursor: next };
    case "home":
    case "ctrl-a":
      return { text, cursor: 0 };
    case "end":
    case "ctrl-e":
      return field(text);
    case "backspace":
      return without(previous, cursor);
    case "delete":
      return without(cursor, next);
    case "ctrl-w":
    case "alt-backspace":
      return without(before.search(/[^\s/]*[\s/]*$/), cursor);
    case "ctrl-u":
      return without(0, cursor);
    case "ctrl-k":
      return without(cursor, text.length);
    default:
      return current;
  }
}

/** The field's text, scrolled so that its cursor falls within `columns`, and the cursor's column. */
export function scrolled({ text, cursor }: Field, columns: number): { text: string; column: number } {
  let start = cursor;
  let column = 0;
  for (const grapheme of [...graphemes(text.slice(0, cursor))].reverse()) {
    if (column + graphemeWidth(grapheme) >= columns) break;
    column += graphemeWidth(grapheme);
    start -= grapheme.length;
  }
  return { text: text.slice(start), column };
}
