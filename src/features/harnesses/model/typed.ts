// A key's value as one line of a form. An empty line is an absent key.
import type { Field } from "./fields.ts";
import type { Value } from "./types.ts";

const EMPTY_LIST = "[]";
const WORD = /\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"']\S*))/sy;

export function asTyped(value: Value | undefined): string {
  if (!Array.isArray(value)) return value === undefined ? "" : String(value);
  const quoted = (word: string): string =>
    /^[^\s"']+$/.test(word) && word !== EMPTY_LIST ? word : JSON.stringify(word);
  return value.length === 0 ? EMPTY_LIST : value.map(quoted).join(" ");
}

/** Inside double quotes a backslash escapes as in JSON, and stands for itself where JSON has no such escape. */
const unescaped = (text: string): string =>
  text.replace(/\\(u[\da-fA-F]{4}|["\\bfnrt])/g, (sequence) => JSON.parse(`"${sequence}"`) as string);

/** Null if a quote is left open. */
export function wordsIn(line: string): string[] | null {
  const text = line.trim();
  const words: string[] = [];
  for (WORD.lastIndex = 0; text !== EMPTY_LIST && WORD.lastIndex < text.length; ) {
    const [found, double, single, bare] = WORD.exec(text) ?? [];
    if (found === undefined) return null;
    words.push(single ?? bare ?? unescaped(double ?? ""));
  }
  return words;
}

/** What cannot be of the field's type stays text, for the parser to refuse. */
export function fromTyped({ type }: Pick<Field, "type">, line: string): Value | null {
  const text = line.trim();
  if (text === "") return null;
  if (type === "list") return wordsIn(text) ?? text;
  if (type === "boolean") return text === "true" || text === "false" ? text === "true" : text;
  return type === "integer" && /^\d{1,15}$/.test(text) ? Number(text) : text;
}
