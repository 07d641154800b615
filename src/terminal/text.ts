// Measuring and fitting text. Everything but `sanitise` expects text that has been sanitised.

const ESCAPE_SEQUENCE =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]?|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c]*|\x1b[ -/]*[0-~]?/g;
const LINE_BREAK_OR_TAB = /[\t-\r\x85\u2028\u2029]+/g;
const CONTROL_OR_BIDIRECTIONAL = /[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;
const LONE_SURROGATE = /[\ud800-\udfff]/gu;

// Characters that join with no neighbour and have one width everywhere. Knowing them spares most runs the
// segmenter and the width tables, which take some 70 ms to set up.
// One column: Latin, Greek, Cyrillic, punctuation, arrows, box drawing, shapes, dingbats, braille and icon fonts.
const NARROW =
  " -~\xa0-\xac\xae-\u02ff\u0391-\u03ce\u0400-\u045f\u2010-\u2027\u2190-\u22ff\u23bf\u23f4-\u23fa\u2500-\u25fc" +
  "\u2605\u263e\u2680-\u2685\u26a0\u2713-\u2727\u2729-\u274b\u276e\u276f\u2800-\u28ff\ue000-\uf8ff";
// Two columns: kana, ideographs and Hangul syllables.
const WIDE = "\u3041-\u3096\u30a1-\u30fc\u4e00-\u9fff\uac00-\ud7a3";
const PLAIN = new RegExp(`^[${NARROW}]*$`);
const WELL_KNOWN = new RegExp(`^[${NARROW}${WIDE}]*$`);

// Longer than any real grapheme. Node's segmenter takes quadratic time over a whole long string.
const MAX_GRAPHEME_LENGTH = 32;
const MAX_CACHED_WIDTHS = 4096;

let segmenter: Intl.Segmenter | undefined;
let measure: ((text: string) => number) | undefined;
const widths = new Map<string, number>();

/** Makes outside text safe to print: one line, with no escape sequences, control or bidirectional characters. */
export function sanitise(text: string): string {
  if (isPlain(text)) return text;
  return text
    .replace(LONE_SURROGATE, "\ufffd")
    .replace(ESCAPE_SEQUENCE, "")
    .replace(LINE_BREAK_OR_TAB, " ")
    .replace(CONTROL_OR_BIDIRECTIONAL, "");
}

/** The same for text of several lines, which keeps its line breaks and tabs. */
export function sanitiseLines(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/[^\n\t]+/g, sanitise);
}

/** Whether every terminal gives this text one column for each code unit. */
export function isPlain(text: string): boolean {
  return PLAIN.test(text);
}

export function* graphemes(text: string): Generator<string> {
  for (let at = 0; at < text.length; ) {
    let grapheme = text.charAt(at);
    if (!WELL_KNOWN.test(text.slice(at, at + 2))) {
      segmenter ??= new Intl.Segmenter();
      const window = text.slice(at, at + MAX_GRAPHEME_LENGTH).replace(/[\ud800-\udbff]$/, "");
      grapheme = segmenter.segment(window).containing(0)?.segment ?? grapheme;
    }
    yield grapheme;
    at += grapheme.length;
  }
}

export function graphemeWidth(grapheme: string): number {
  if (isPlain(grapheme)) return grapheme.length;
  if (WELL_KNOWN.test(grapheme)) return 2;
  let width = widths.get(grapheme);
  if (width === undefined) {
    // `require`, so that the bundle sets it up on first use and this function can stay synchronous.
    measure ??= (require("string-width") as typeof import("string-width")).default;
    width = measure(grapheme);
    if (widths.size >= MAX_CACHED_WIDTHS) widths.clear();
    widths.set(grapheme, width);
  }
  return width;
}

export function textWidth(text: string): number {
  if (isPlain(text)) return text.length;
  let width = 0;
  for (const grapheme of graphemes(text)) width += graphemeWidth(grapheme);
  return width;
}

/** The longest start of `text` that fits. */
export function head(text: string, columns: number): string {
  if (isPlain(text)) return text.slice(0, Math.max(0, columns));
  let length = 0;
  let width = 0;
  for (const grapheme of graphemes(text)) {
    width += graphemeWidth(grapheme);
    if (width > columns) break;
    length += grapheme.length;
  }
  return text.slice(0, length);
}

/** Shortens text to fit, ending it with `…` if anything was cut. */
export function clip(text: string, columns: number): string {
  if (columns <= 0) return "";
  return head(text, columns).length === text.length ? text : `${head(text, columns - 1)}…`;
}

/** Adds spaces up to `columns`. Longer text is left whole. */
export function pad(text: string, columns: number): string {
  return text + " ".repeat(Math.max(0, columns - textWidth(text)));
}

/** Breaks text into rows wherever they are full, and loses nothing. */
export function chop(text: string, columns: number): string[] {
  const rows: string[] = [];
  for (let at = 0; at < text.length || rows.length === 0; ) {
    const rest = text.slice(at, at + (columns + 1) * 4 + MAX_GRAPHEME_LENGTH);
    const row = head(rest, columns) || (graphemes(rest).next().value ?? "");
    rows.push(row);
    at += row.length;
  }
  return rows;
}

/** Breaks text into lines, at spaces where it can. The last line allowed is clipped. */
export function wrap(text: string, columns: number, maxLines: number): string[] {
  const lines: string[] = [];
  let rest = text.trim();
  while (rest && lines.length < maxLines) {
    const fitting = head(rest, columns);
    if (fitting === rest || fitting === "" || lines.length === maxLines - 1) return [...lines, clip(rest, columns)];
    const space = rest.lastIndexOf(" ", fitting.length);
    const end = space > 0 ? space : fitting.length;
    lines.push(rest.slice(0, end));
    rest = rest.slice(end).trimStart();
  }
  return lines;
}
