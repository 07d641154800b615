import type { Input } from "./input.ts";
import { graphemes, graphemeWidth, sanitise } from "./text.ts";

/** Text being edited. `cursor` is an offset into `text`. */
export interface Field {
  text: string;
  cursor: number;
  /** The last input would have made it too long, and none of it went in. */
  refused?: boolean;
}

export const MAX_FIELD_LENGTH = 16_384;
/** How far back a key that deletes or moves looks. */
const NEARBY = 256;

export function field(text: string): Field {
  return { text, cursor: text.length };
}

/** Applies typing, a paste or one of readline's common keys. Any other input leaves the field as it is. */
export function edit(current: Field, input: Input): Field {
  if (input.type === "mouse") return current;
  const { text, cursor } = current;
  const [before, after] = [text.slice(0, cursor), text.slice(cursor)];
  if (input.type === "paste" || input.text !== "") {
    const typed = sanitise(input.text);
    if (text.length + typed.length > MAX_FIELD_LENGTH) return { text, cursor, refused: true };
    return { text: before + typed + after, cursor: cursor + typed.length };
  }

  const near = before.slice(-NEARBY).replace(/^[\udc00-\udfff]/, "");
  const previous = cursor - ([...graphemes(near)].at(-1)?.length ?? 0);
  const next = cursor + (graphemes(after).next().value?.length ?? 0);
  const lineStart = before.lastIndexOf("\n") + 1;
  const lineEnd = after.includes("\n") ? cursor + after.indexOf("\n") : text.length;
  const wordStart = cursor - near.length + near.search(/[^\s/]*[\s/]*$/);
  const without = (start: number, end: number): Field => ({
    text: text.slice(0, start) + text.slice(end),
    cursor: start,
  });
  switch (input.name) {
    case "left":
      return { text, cursor: previous };
    case "right":
      return { text, cursor: next };
    case "alt-b":
    case "alt-left":
    case "ctrl-left":
      return { text, cursor: wordStart };
    case "alt-f":
    case "alt-right":
    case "ctrl-right":
      return { text, cursor: cursor + (/^[\s/]*[^\s/]*/.exec(after)?.[0].length ?? 0) };
    case "home":
    case "ctrl-a":
      return { text, cursor: lineStart };
    case "end":
    case "ctrl-e":
      return { text, cursor: lineEnd };
    case "backspace":
      return without(previous, cursor);
    case "delete":
      return without(cursor, next);
    case "ctrl-w":
    case "alt-backspace":
      return without(wordStart, cursor);
    case "ctrl-u":
      return without(lineStart, cursor);
    case "ctrl-k":
      return without(cursor, lineEnd);
    default:
      return current;
  }
}

/** The field's text, scrolled so that its cursor falls within `columns`, and the cursor's column. */
export function scrolled({ text, cursor }: Field, columns: number): { text: string; column: number } {
  let start = cursor;
  let column = 0;
  for (const grapheme of [...graphemes(text.slice(Math.max(0, cursor - columns * 16), cursor))].reverse()) {
    if (column + graphemeWidth(grapheme) >= columns) break;
    column += graphemeWidth(grapheme);
    start -= grapheme.length;
  }
  return { text: text.slice(start), column };
}
