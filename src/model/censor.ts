// Hides values in text that a terminal has laid out: wrapped, coloured, boxed, or cut at an edge.

import type { AgentRecord } from "./agent.ts";
import { isTable } from "./values.ts";

export type Censor = (text: string) => string;

/** What layout may put inside a value. Values are looked for in the text without it. */
const LAYOUT = /(?:\x1b\[[0-9;:]*m|[\s│┃⏎])+/g;
const KEPT_LAYOUT = /\x1b\[[0-9;:]*m|\n/g;
/** The least that counts as the start or the end of a value that has been cut. */
const FRAGMENT = 6;
/** Under this length, a value with spaces put into it is more likely something else: `12 34` is not `1234`. */
const UNMISTAKABLE = 8;

interface Match {
  name: string;
  start: number;
  end: number;
  /** It counts only if no spaces stand inside it on one row. */
  solid: boolean;
}

function* placesOf(text: string, part: string): Generator<number> {
  for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + 1)) yield at;
}

function* matchesOf(text: string, name: string, value: string, solid: boolean): Generator<Match> {
  for (const start of placesOf(text, value)) yield { name, start, end: start + value.length, solid };
  if (value.length <= FRAGMENT) return;
  const isCutAt = (at: number): boolean => at === text.length || text[at] === "…" || text.startsWith("...", at);
  for (const start of placesOf(text, value.slice(0, FRAGMENT))) {
    let end = start + FRAGMENT;
    while (end - start < value.length && text[end] === value[end - start]) end++;
    if (isCutAt(end)) yield { name, start, end, solid };
  }
  for (const at of placesOf(text, value.slice(-FRAGMENT))) {
    const end = at + FRAGMENT;
    let start = at;
    while (end - start < value.length && text[start - 1] === value.at(start - 1 - end)) start--;
    if (start === 0 || text[start - 1] === "…") yield { name, start, end, solid };
  }
}

/** For each character that is no layout, its index in the text. */
function indexesOf(text: string): Uint32Array {
  const indexes = new Uint32Array(text.length);
  let [count, at] = [0, 0];
  for (const gap of text.matchAll(LAYOUT)) {
    while (at < gap.index) indexes[count++] = at++;
    at += gap[0].length;
  }
  while (at < text.length) indexes[count++] = at++;
  return indexes;
}

/** Puts `[NAME]` in place of each value, and keeps the rows and colours. Undefined if there is nothing to hide. */
export function censorFor(secrets: Secrets): Censor | undefined {
  const wanted = new Map<string, { name: string; solid: boolean }>();
  for (const [name, value] of secrets) {
    const bare = value.replace(LAYOUT, "");
    if (bare !== "") wanted.set(bare, { name, solid: bare === value && bare.length < UNMISTAKABLE });
  }
  if (wanted.size === 0) return undefined;
  const labels = [...new Set(secrets.map(([name]) => `[${name}]`))];

  return (text) => {
    const bare = text.replace(LAYOUT, "");
    const matches = [...wanted].flatMap(([value, { name, solid }]) => [...matchesOf(bare, name, value, solid)]);
    if (matches.length === 0) return text;
    const indexes = indexesOf(text);
    // Text may be censored twice, and a value may be part of a name.
    const labelled = new Uint8Array(bare.length);
    for (const label of labels) for (const at of placesOf(bare, label)) labelled.fill(1, at, at + label.length);
    let [censored, done] = ["", 0];
    for (const { name, start, end, solid } of matches.sort((a, b) => a.start - b.start || b.end - a.end)) {
      const [from, to] = [indexes[start] ?? 0, (indexes[end - 1] ?? 0) + 1];
      if (to <= done || labelled.subarray(start, end).every(Boolean)) continue;
      const hidden = text.slice(Math.max(from, done), to);
      if (solid && hidden.includes(" ") && !/[\n⏎]/.test(hidden)) continue;
      censored += `${text.slice(done, Math.max(from, done))}[${name}]${hidden.match(KEPT_LAYOUT)?.join("") ?? ""}`;
      done = to;
    }
    return censored + text.slice(done);
  };
}

/** The keys under which replies hold an agent's own words. Ids, names and paths must stay as they are. */
const WORDS = /^(detail|message|text|summary|title|label|choice|choices|chose|chosen|command|question|notice)$/;

/** A copy of a reply with its words censored. */
export function censorWords<T>(value: T, censor: Censor | undefined, isWords = false): T {
  if (!censor) return value;
  if (typeof value === "string") return (isWords ? censor(value) : value) as T;
  if (Array.isArray(value)) return value.map((item) => censorWords(item, censor, isWords)) as T;
  if (!isTable(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, censorWords(inner, censor, WORDS.test(key))]);
  return Object.fromEntries(entries) as T;
}

/** Without secrets in the words that others pass on. Its witnesses keep theirs, to compare with what they see next. */
export function censorRecord(record: AgentRecord, censor: Censor): AgentRecord {
  const hide = <T extends { detail: string | null }>(holder: T): T => ({
    ...holder,
    detail: holder.detail && censor(holder.detail),
  });
  const { observation, endings } = record;
  const ending = observation.ending && hide(observation.ending);
  return { ...hide(record), observation: { ...observation, ending }, endings: endings.map(hide) };
}

export type Secrets = [name: string, value: string][];
