// Wraps styled text.
import type { Line, Span } from "./spans.ts";
import { graphemes, head } from "./text.ts";

/** Scripts that put no spaces between words, and may break anywhere. */
const UNSPACED = /[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;
/** More code units than a column ever takes in real text. It keeps each row's work apart from the line's length. */
const UNITS_PER_COLUMN = 16;

/** Where each row starts and ends. The spaces at a break belong to neither side. */
function* rowsIn(text: string, columns: number): Generator<[start: number, end: number]> {
  for (let at = 0; at < text.length; ) {
    const rest = text.slice(at, at + (columns + 2) * UNITS_PER_COLUMN);
    let { length } = head(rest, columns) || (graphemes(rest).next().value ?? rest);
    if (at + length < text.length) {
      const space = rest.lastIndexOf(" ", length);
      if (space > 0 && rest.slice(0, space).trim() && !UNSPACED.test(rest.slice(space, length + 1))) length = space;
    }
    yield [at, at + length];
    at += length;
    while (text[at] === " ") at++;
  }
}

/** Breaks a line into rows, at spaces where it can. It loses nothing but those spaces. */
export function wrapLine(line: Line, columns: number): Line[] {
  const rows: Line[] = [];
  let [index, offset] = [0, 0];
  for (const [start, end] of rowsIn(line.map(({ text }) => text).join(""), Math.max(1, columns))) {
    const row: Span[] = [];
    for (let one = line[index]; one && offset < end; one = line[++index]) {
      const text = one.text.slice(Math.max(0, start - offset), end - offset);
      if (text) row.push({ text, style: one.style });
      if (offset + one.text.length > end) break;
      offset += one.text.length;
    }
    rows.push(row);
  }
  return rows.length > 0 ? rows : [[]];
}
