// Where each statement, value and item stands in a TOML text. The text is known to parse.
import { parse } from "smol-toml";

export interface Span {
  start: number;
  end: number;
}

/** A list's element, or with `key` a member of an inline table. */
export interface Item extends Span {
  key: string[];
  value: Shape;
}

export interface Shape extends Span {
  type: "list" | "table" | "scalar";
  items: Item[];
}

/** A header, or with `value` an assignment. Its span leaves out indentation, comment and line end. */
export interface Statement extends Span {
  /** From the top of the document. */
  path: string[];
  /** How much of `path` its header gave. */
  depth: number;
  value: Shape | null;
}

const BLANK = /(?:[\s,]|#[^\n]*)*/y;
const KEY = /(?:[^"'=\]\n]|"(?:[^"\\]|\\.)*"|'[^']*')+/y;
const EQUALS = /=[ \t]*/y;
const OPENING = /\[\[?/y;
const CLOSING = /\]\]?/y;
const SCALAR = /"""(?:[^\\]|\\.)*?"{3,5}|'''.*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,\]}#]+(?: \d[^\s,\]}#]*)?/sy;

function keyPath(written: string): string[] {
  if (/^[\w.\s-]+$/.test(written)) return written.split(".").map((part) => part.trim());
  const path: string[] = [];
  for (let table: unknown = parse(`${written} = 0`); table !== 0; ) {
    const [[key, inner]] = Object.entries(table as object) as [[string, unknown]];
    path.push(key);
    table = inner;
  }
  return path;
}

class Reader {
  at = 0;
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const [found] = pattern.exec(this.text) ?? [];
    if (found === undefined) throw new Error(`TOML that parses could not be followed at offset ${this.at}`);
    this.at += found.length;
    return found;
  }

  item(keyed: boolean): Item {
    const start = this.at;
    const key = keyed ? keyPath(this.take(KEY)) : [];
    if (keyed) this.take(EQUALS);
    const value = this.shape();
    return { start, end: value.end, key, value };
  }

  private shape(): Shape {
    const start = this.at;
    const closing = { "[": "]", "{": "}" }[this.text[start] ?? ""];
    if (!closing) return { start, end: start + this.take(SCALAR).length, type: "scalar", items: [] };
    const items: Item[] = [];
    this.at++;
    for (this.take(BLANK); this.text[this.at] !== closing; this.take(BLANK)) items.push(this.item(closing === "}"));
    return { start, end: ++this.at, type: closing === "}" ? "table" : "list", items };
  }
}

export function outline(text: string): Statement[] {
  const reader = new Reader(text);
  const statements: Statement[] = [];
  let header: string[] = [];
  for (reader.take(BLANK); reader.at < text.length; reader.take(BLANK)) {
    const start = reader.at;
    if (text[start] === "[") {
      reader.take(OPENING);
      header = keyPath(reader.take(KEY));
      reader.take(CLOSING);
      statements.push({ start, end: reader.at, path: header, depth: header.length, value: null });
    } else {
      const { key, value, end } = reader.item(true);
      statements.push({ start, end, path: [...header, ...key], depth: header.length, value });
    }
  }
  return statements;
}
