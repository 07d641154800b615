// Ways to spoil text, bytes and JSON. No piece is a host's name or an absolute path.
import type { Random } from "./worker.ts";

export const PIECES = [
  ...["", " ", "\t", "\n", "\r", "\r\n", "\0", "\x07", "\x1b", "\x7f", "\x9b", "\u00a0", "\u200b", "\u202e", "\u2028"],
  ...[
    "\ufeff",
    "\ud83d",
    "\udc00",
    "e\u0301",
    "\u0301",
    "漢",
    "👩‍👩‍👧",
    "🇩🇪",
    "ß",
    "İ",
    "…",
    "─",
    "│",
    "❯ ",
    "> ",
    "1. ",
  ],
  ...["a", "0", "-1", "1e999", "__proto__", "constructor", "toString", "null", '"', "'", "\\", "%", "%s", "$&", "$1"],
  ...["#{pane_id}", "%0", "@0", "(", ")", "[", "]", "{", "}", "<", "*", "?", ":", ";", ",", "--", "a/b", "\x1b[2m"],
];

const NUMBERS = [0, -0, 1, -1, 0.5, 255, 65_536, 2 ** 31, 2 ** 32, 2 ** 53, 8.7e15, -8.7e15, 1e308, -1e308, 5e-324];

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, at) => make(at));

/** Mostly small, and now and then up to `most`. */
export const size = (random: Random, most: number): number =>
  random.between(1, random.chance(0.9) ? Math.min(most, 8) : most);

export const oddText = (random: Random, most = 2000): string =>
  times(random.between(1, 3), () => random.pick(PIECES))
    .join("")
    .repeat(size(random, most));

export function oddValue(random: Random, depth = 0): unknown {
  return random.pick([
    () => random.pick([null, true, false, [], {}, [null], [[]], { length: 3 }, { toString: 1, valueOf: 1 }]),
    () => random.pick(NUMBERS),
    () => oddText(random),
    () => random.pick(PIECES),
    () => (depth > 2 ? [] : times(size(random, 20), () => oddValue(random, depth + 2))),
    () => (depth > 2 ? {} : Object.fromEntries([[random.pick(PIECES), oddValue(random, depth + 1)]])),
  ])();
}

export function spoilText(random: Random, text: string, most = 2000): string {
  const start = random.between(0, text.length);
  const end = Math.min(text.length, start + size(random, text.length + 1));
  const [before, part, after] = [text.slice(0, start), text.slice(start, end), text.slice(end)];
  return random.pick([
    () => before,
    () => part + after,
    () => before + after,
    () => before + oddText(random, most) + after,
    () => before + oddText(random, most) + part + after,
    () => before + part.slice(0, 12).repeat(random.between(2, most)) + after,
  ])();
}

export function spoilBytes(random: Random, bytes: Buffer): Buffer {
  const at = random.between(0, bytes.length);
  const noise = Buffer.from(times(size(random, 64), () => random.between(0, 255)));
  const rest = random.pick([bytes.subarray(at), bytes.subarray(at + noise.length), Buffer.alloc(0)]);
  return Buffer.concat([bytes.subarray(0, at), noise, rest]);
}

/** A copy with one place in it changed. */
export function spoilValue(random: Random, value: unknown): unknown {
  if (typeof value === "string" && random.chance(0.5)) return spoilText(random, value);
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0 || random.chance(0.12)) return oddValue(random);
  const at = random.between(0, entries.length - 1);
  if (random.chance(0.15)) entries.splice(at, 1);
  else entries[at] = [entries[at][0], spoilValue(random, entries[at][1])];
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

/** With one of its values nested deeper than a recursive reader can follow. */
export function deepened(random: Random, json: string): string {
  const places = [...json.matchAll(/(?<=":)(?:"(?:[^"\\]|\\.){0,200}"|\d+)(?=[,}])/g)];
  if (places.length === 0) return json;
  const [{ 0: old, index }, depth] = [random.pick(places), random.pick([100, 5000, 50_000])];
  const [open, close] = random.pick([
    ["[", "]"],
    ['{"a":', "}"],
  ]);
  return `${json.slice(0, index)}${open.repeat(depth)}0${close.repeat(depth)}${json.slice(index + old.length)}`;
}

/** Mostly still JSON. */
export function spoilJson(random: Random, json: string): string {
  if (random.chance(0.03)) return deepened(random, json);
  try {
    if (random.chance(0.9)) return JSON.stringify(spoilValue(random, JSON.parse(json)));
  } catch {}
  return spoilText(random, json);
}

/** Removes, repeats, moves or changes one row. */
export function spoilRows(random: Random, rows: string[], change: (row: string) => string, most: number): string[] {
  const [at, other] = times(2, () => random.between(0, Math.max(0, rows.length - 1)));
  const row = rows[at] ?? "";
  if (random.chance(0.6)) return rows.toSpliced(at, 1, change(row));
  return random.pick([
    () => rows.toSpliced(at, size(random, rows.length + 1)),
    () => rows.slice(0, at),
    () => rows.toSpliced(at, 1).toSpliced(other, 0, row),
    () => rows.toSpliced(at, 0, ...times(random.between(1, most), () => rows.slice(at, at + 1 + (other % 3))).flat()),
  ])();
}

/** Cut at random places. */
export function chunksOf<T>(random: Random, whole: { length: number; slice(from: number, to?: number): T }): T[] {
  const cuts = [0, ...times(random.between(0, 6), () => random.between(0, whole.length))].sort((a, b) => a - b);
  return cuts.map((cut, index) => whole.slice(cut, cuts[index + 1]));
}
