// Reads text that holds SGR sequences, as a captured screen does. Every other sequence is dropped.
import { type Line, lineWidth, type Span, span } from "./spans.ts";
import type { Colour, Style } from "./style.ts";

const SGR = /\x1b\[([\d;:]*)m/;
const EVERY_SGR = new RegExp(SGR, "g");
const TAB_COLUMNS = 8;
const SETS: Record<number, keyof Style> = { 1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "inverse" };
const CLEARS: Record<number, (keyof Style)[]> = {
  22: ["bold", "dim"],
  23: ["italic"],
  24: ["underline"],
  27: ["inverse"],
  39: ["fg"],
  49: ["bg"],
};

function extendedColour([form, ...values]: number[]): Colour {
  const bytes = values.map((value) => Math.min(255, value));
  if (form === 5) return bytes[0] ?? 0;
  return `#${[0, 0, 0, ...bytes]
    .slice(-3)
    .map((value) => value.toString(16).padStart(2, "0"))
    .join("")}`;
}

function restyled(before: Style, parameters: string): Style {
  let style: Style = { ...before };
  const codes = parameters.split(";");
  for (let at = 0; at < codes.length; at++) {
    const [code = 0, ...joined] = (codes[at] ?? "").split(":").map(Number);
    const ground = code % 10 <= 8 && [3, 9].includes(Math.floor(code / 10)) ? "fg" : "bg";
    if (code === 0) style = {};
    else if (code === 38 || code === 48 || code === 58) {
      const count = joined.length > 0 ? 0 : codes[at + 1] === "5" ? 2 : 4;
      if (code !== 58) style[ground] = extendedColour([...joined, ...codes.slice(at + 1, at + 1 + count).map(Number)]);
      at += count;
    } else if (SETS[code]) Object.assign(style, { [SETS[code]]: joined[0] !== 0 || undefined });
    else if (CLEARS[code]) for (const key of CLEARS[code]) style[key] = undefined;
    else if (/^([349]|10)[0-7]$/.test(String(code))) style[ground] = (code % 10) + (code >= 90 ? 8 : 0);
  }
  return style;
}

/** One row that begins in `start`, and the style in which it ends. */
export function spansOf(row: string, start: Style): { line: Line; end: Style } {
  let style = start;
  const line: Span[] = [];
  let sinceTab = 0;
  for (const [at, piece] of row.split(SGR).entries()) {
    if (at % 2 === 1) style = restyled(style, piece);
    // tmux 3.6 gives a tab where earlier versions give the cells that it passed.
    else
      for (const part of piece.split(/(\t)/).filter(Boolean)) {
        const gap = part === "\t" && TAB_COLUMNS - (lineWidth(line.slice(sinceTab)) % TAB_COLUMNS);
        line.push(span(gap ? " ".repeat(gap) : part, style));
        if (gap) sinceTab = line.length;
      }
  }
  return { line, end: style };
}

/** Styles carry over from one line to the next. */
export function styledLines(text: string): Line[] {
  let style: Style = {};
  return text.split("\n").map((row) => {
    const { line, end } = spansOf(row, style);
    style = end;
    return line;
  });
}

export const withoutStyles = (row: string): string => row.replace(EVERY_SGR, "");

/** Makes a function that gives the style in which a row ends. A history repeats a few changes, so it remembers them. */
export function styleAfter(): (start: Style, row: string) => Style {
  const styles = new Map<string, Style>();
  const changes = new Map<Style, Map<string, Style>>();
  return (start, row) => {
    let style = start;
    if (!row.includes("\x1b")) return style;
    for (const [, parameters = ""] of row.matchAll(EVERY_SGR)) {
      const known = changes.get(style) ?? new Map<string, Style>();
      let next = known.get(parameters);
      if (!next) {
        const made = restyled(style, parameters);
        const key = JSON.stringify(made);
        next = styles.get(key) ?? made;
        styles.set(key, next);
        changes.set(style, known.set(parameters, next));
      }
      style = next;
    }
    return style;
  };
}
