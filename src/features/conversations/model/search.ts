// What a search means. Each word of it must stand in the text, letter for letter, from the start of a word or of a part of
// an identifier. Case and accents do not count. The index only narrows down where to look: `locate` decides.

import { RadarError } from "../../../model/errors.ts";

const MAX_SEARCH_LENGTH = 1000;
const MAX_TERMS = 50;
/** The index keeps so much of a word, which bounds what hashes and ids cost it. */
const TOKEN_LENGTH = 12;
/** A longer word is encoded data, whose capitals begin nothing. */
const MAX_IDENTIFIER = 80;
const PIECE_LENGTH = 8000;

const ASCII = /^[\0-\x7f]*$/;
const ASCII_RUNS = /[a-z0-9]+/gi;
/** Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Hangul, where a word can start at any character. */
const UNSPACED =
  "\\u0e00-\\u0fff\\u1000-\\u109f\\u1780-\\u17ff\\u3005-\\u3007\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\u{20000}-\\u{3ffff}";
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
const RUNS = new RegExp(`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+|\\p{So}`, "gu");
/** In `parseHTTPError404`: before `HTTP`, `Error` and `404`. */
const PARTS = /(?<=[\p{Ll}\d])\p{Lu}|(?<=\p{Lu})\p{Lu}(?=\p{Ll})|(?<=\p{L})\d(?=\d+$)/gu;

/** Without accents or variation selectors, and with full-width and half-width forms as the usual ones. */
const plain = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|[\ufe00-\ufe0f]/g, "")
    .normalize("NFC");

/** Through upper case, so that `ß` meets `SS`. */
export const fold = (text: string): string =>
  ASCII.test(text) ? text.toLowerCase() : plain(text).toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ");

const runsOf = (text: string): string[] => (ASCII.test(text) ? text.match(ASCII_RUNS) : plain(text).match(RUNS)) ?? [];
const tokenOf = (word: string): string =>
  fold(word)
    .slice(0, TOKEN_LENGTH)
    .replace(/[\ud800-\udbff]$/, "");

/** Each character with the next, and the last alone. */
const pairsOf = (run: string): string[] => [...run].map((character, at, all) => character + (all[at + 1] ?? ""));

/** What the index is given for a text. */
export function tokensOf(text: string): Set<string> {
  const tokens = new Set<string>();
  for (const run of new Set(runsOf(text))) {
    if (IS_UNSPACED.test(run)) {
      for (const pair of pairsOf(run)) tokens.add(pair);
      continue;
    }
    tokens.add(tokenOf(run));
    if (run.length > MAX_IDENTIFIER || /^[a-z]*$/.test(run)) continue;
    for (const { index } of run.matchAll(PARTS)) tokens.add(tokenOf(run.slice(index)));
  }
  return tokens;
}

/** The words of a search, folded. */
export function termsOf(text: string): string[] {
  const terms = [...new Set(fold(text.slice(0, MAX_SEARCH_LENGTH)).split(/\s+/))].filter(Boolean);
  if (text.length <= MAX_SEARCH_LENGTH && terms.length <= MAX_TERMS) return terms;
  throw new RadarError("usage", `A search takes up to ${MAX_TERMS} words and ${MAX_SEARCH_LENGTH} characters.`);
}

/** The FTS5 query for texts that may hold a term. Null for punctuation, which has no tokens. No token holds a quote. */
export function queryFor(term: string): string | null {
  const tokens = runsOf(term).flatMap((run, index, runs) => {
    if (!IS_UNSPACED.test(run)) return `"${tokenOf(run)}"${index === runs.length - 1 ? "*" : ""}`;
    const pairs = pairsOf(run).slice(0, -1);
    return pairs.length > 0 ? pairs.map((pair) => `"${pair}"`) : `"${run}"*`;
  });
  return tokens.join(" ") || null;
}

/** The longest start of `text` that folds to no more than `length`. */
function unfolded(text: string, length: number): number {
  let [low, high] = [0, text.length];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (fold(text.slice(0, middle)).length <= length) low = middle;
    else high = middle - 1;
  }
  return low;
}

export type Range = [start: number, end: number];

/** Where a term stands in a text. */
export function* locate(text: string, term: string, folded = fold(text)): Generator<Range> {
  const place = (at: number): number => (folded.length === text.length ? at : unfolded(text, at));
  const isSmall = (letter = ""): boolean => letter !== letter.toUpperCase();
  for (let at = folded.indexOf(term); at !== -1; at = folded.indexOf(term, at + 1)) {
    const start = place(at);
    if (!isSmall(text[start - 1]) || !isSmall(text[start])) yield [start, place(at + term.length)];
  }
}

/** A text in parts, of which every second is a match. */
export function splitAtMatches(text: string, terms: readonly string[]): string[] {
  const parts: string[] = [];
  let done = 0;
  for (const [start, end] of terms.flatMap((term) => [...locate(text, term)]).sort((a, b) => a[0] - b[0])) {
    if (end <= done) continue;
    parts.push(text.slice(done, start), text.slice(Math.max(done, start), end));
    done = end;
  }
  return [...parts, text.slice(done)];
}

/** About `length` characters around a match, which comes early in them. */
export function excerpt(text: string, [start, end]: Range, length: number): string {
  let from = Math.max(0, start - Math.min(60, length >> 3));
  if (from > 0) from += text.slice(from, start).search(/\s/) + 1;
  const to = Math.max(end, from + length);
  const middle = text.slice(from, to).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  return `${from > 0 ? "…" : ""}${middle.trim()}${to < text.length ? "…" : ""}`;
}

/** A long text in pieces, such that any term stands whole in one of them. */
export function* piecesOf(text: string): Generator<string> {
  let at = 0;
  while (text.length - at > PIECE_LENGTH) {
    const piece = text.slice(at, at + PIECE_LENGTH);
    const space = Math.max(piece.lastIndexOf(" "), piece.lastIndexOf("\n"));
    const cutsWord = space < PIECE_LENGTH - MAX_SEARCH_LENGTH;
    yield cutsWord ? piece : piece.slice(0, space);
    at += cutsWord ? PIECE_LENGTH - MAX_SEARCH_LENGTH : space + 1;
  }
  yield text.slice(at);
}
