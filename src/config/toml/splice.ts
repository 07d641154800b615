// Changes one value of a TOML text, and leaves every other byte where it is.
import { type Item, outline, type Shape, type Span, type Statement } from "./outline.ts";

type Path = readonly string[];
type Value = string | number | boolean | string[];

const startsWith = (path: Path, prefix: Path): boolean => prefix.every((key, index) => path[index] === key);
const splice = (text: string, start: number, end: number, put = ""): string =>
  text.slice(0, start) + put + text.slice(end);

/** That of the line at `at`, or else the first. */
const lineEndOf = (text: string, at = 0): string => (/\r?\n/.exec(text.slice(at)) ?? /\r?\n/.exec(text))?.[0] ?? "\n";
const lineStart = (text: string, at: number): number =>
  at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1 || Number(text.startsWith("\uFEFF"));
const restOfLine = (text: string, at: number): string => /^[^\r\n]*/.exec(text.slice(at))?.[0] ?? "";
const afterLine = (text: string, at: number): string => text.slice(at).replace(/^[^\n]*\n?/, "");
const indentOf = (text: string, at: number): string => /^[ \t]*/.exec(text.slice(lineStart(text, at)))?.[0] ?? "";
const opensLine = (text: string, at: number): boolean => text.slice(lineStart(text, at), at).trim() === "";

function written(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
}

const dotted = (path: Path): string => path.map((key) => (/^[\w-]+$/.test(key) ? key : written(key))).join(".");

/** After the line that `span` ends on, and indented as the one that it starts on. */
function addLine(text: string, span: Span, line: string): string {
  const at = span.end + restOfLine(text, span.end).length;
  return splice(text, at, at, lineEndOf(text, at) + indentOf(text, span.start) + line);
}

/** Its line goes with it, unless something else is on that line, such as a comment. */
function cut(text: string, { start, end }: Span): string {
  const rest = restOfLine(text, end);
  if (/\S/.test(text[start - 1] ?? "")) return splice(text, start, end);
  if (!opensLine(text, start) || rest.trim() !== "")
    return splice(text, start, end + rest.length - rest.trimStart().length);
  const [from, to] = [lineStart(text, start), end + rest.length];
  if (to === text.length) return text.slice(0, from).replace(/\r?\n$/, "");
  return splice(text, from, text.indexOf("\n", to) + 1);
}

/** Where the comma after an item is, or -1. */
function commaAfter(text: string, { end }: Span): number {
  const gap = /^(?:\s|#[^\n]*)*/.exec(text.slice(end))?.[0].length ?? 0;
  return text[end + gap] === "," ? end + gap : -1;
}

function removeItem(text: string, { items }: Shape, item: Item): string {
  const comma = commaAfter(text, item);
  if (comma !== -1) return cut(splice(text, comma, comma + 1), item);
  const before = items[items.indexOf(item) - 1];
  if (!before) return cut(text, item);
  const earlier = commaAfter(text, before);
  if (/^,[ \t]*$/.test(text.slice(earlier, item.start))) return splice(text, earlier, item.end);
  return splice(cut(text, item), earlier, earlier + 1);
}

function insertItem(text: string, { start, items }: Shape, index: number, item: string): string {
  const [before, after] = [items[index - 1], items[index]];
  if (after) {
    const gap = opensLine(text, after.start) ? lineEndOf(text) + indentOf(text, after.start) : " ";
    return splice(text, after.start, after.start, `${item},${gap}`);
  }
  if (!before) return splice(text, start + 1, start + 1, item);
  const rest = restOfLine(text, before.end);
  if (
    !opensLine(text, before.start) ||
    !/^\s*,?\s*(#.*)?$/s.test(rest) ||
    commaAfter(text, before) > before.end + rest.length
  )
    return splice(text, before.end, before.end, `, ${item}`);
  if (commaAfter(text, before) !== -1) return addLine(text, before, `${item},`);
  return splice(addLine(text, before, item), before.end, before.end, ",");
}

interface Member {
  path: Path;
  value: Shape;
  /** What holds it: a statement, or an item of an inline table. */
  place: Statement | { table: Shape; item: Item };
}

function membersOf(statements: readonly Statement[]): Member[] {
  const within = (member: Member): Member[] => {
    const { path, value: table } = member;
    const items = table.type === "TOMLInlineTable" ? table.items : [];
    return [
      member,
      ...items.flatMap((item) => within({ path: [...path, ...item.key], value: item.value, place: { table, item } })),
    ];
  };
  return statements.flatMap((place) => (place.value ? within({ path: place.path, value: place.value, place }) : []));
}

function valueAt(statements: readonly Statement[], path: Path): Shape | undefined {
  return membersOf(statements).find((one) => one.path.length === path.length && startsWith(one.path, path))?.value;
}

/** Item by item, so that the layout of a list and the comments in it stay. */
function setList(text: string, path: Path, old: Shape, wanted: readonly string[]): string {
  for (let edited = text; ; ) {
    const list = edited === text ? old : (valueAt(outline(edited), path) as Shape);
    const held = list.items.map(({ value }) => value.scalar ?? value);
    const at = [...wanted, undefined].findIndex((word, index) => word !== held[index]);
    if (at === -1) return edited;
    const [item, word] = [list.items[at], wanted[at]];
    if (item && (word === undefined || held.length > wanted.length)) edited = removeItem(edited, list, item);
    else if (item && held.length === wanted.length) edited = splice(edited, item.start, item.end, written(word ?? ""));
    else edited = insertItem(edited, list, at, written(word ?? ""));
  }
}

function addTable(text: string, path: Path, line: string): string {
  const end = lineEndOf(text);
  const table = `[${dotted(path)}]${end}${line}`;
  if (text === "") return table + end;
  return text.endsWith("\n") ? text + end + table + end : text + end + end + table;
}

/** A new key goes after the last of its table, and a new table at the end. */
export function setValue(text: string, path: Path, value: Value): string {
  const statements = outline(text);
  const old = valueAt(statements, path);
  if (old?.type === "TOMLArray" && Array.isArray(value)) return setList(text, path, old, value);
  if (old) return splice(text, old.start, old.end, written(value));
  const from = (depth: number): string => `${dotted(path.slice(depth))} = ${written(value)}`;
  const inline = membersOf(statements).findLast(
    (one) => one.value.type === "TOMLInlineTable" && startsWith(path, one.path),
  );
  if (inline) return insertItem(text, inline.value, inline.value.items.length, from(inline.path.length));
  const table = path.slice(0, -1);
  const last = statements.findLast((one) => one.depth <= table.length && startsWith(one.path, table));
  return last ? addLine(text, last, from(last.depth)) : addTable(text, table, from(table.length));
}

/** From a header to the last key under it, with the blank line that set it apart. */
function cutTable(text: string, header: Statement, last: Statement): string {
  const from = lineStart(text, header.start);
  const [before, after] = [text.slice(0, from), afterLine(text, last.end)];
  if (after !== "") return before + (/(^|\n\r?\n)$/.test(before) ? after.replace(/^\r?\n/, "") : after);
  const trimmed = before.replace(/\n\r?\n$/, "\n");
  return text.endsWith("\n") ? trimmed : trimmed.replace(/\r?\n$/, "");
}

/** Takes out a key or a table, however it is written. Comments above and below it stay. */
export function removeValue(text: string, path: Path): string {
  const statements = outline(text);
  const header = statements.find((one) => !one.value && startsWith(one.path, path));
  if (header) {
    const next = statements.findIndex((one) => !one.value && one.start > header.start);
    return removeValue(cutTable(text, header, statements.at(next === -1 ? -1 : next - 1) ?? header), path);
  }
  const place = membersOf(statements).find((one) => startsWith(one.path, path))?.place;
  if (!place) return text;
  return removeValue("table" in place ? removeItem(text, place.table, place.item) : cut(text, place), path);
}

/** Takes out a table and those beneath it, line by line. Blank lines and lines of comment among them stay. */
export function removeTableLines(text: string, path: Path): string {
  return outline(text)
    .filter((one) => one.depth >= path.length && startsWith(one.path, path))
    .reduceRight((rest, { start, end }) => rest.slice(0, lineStart(rest, start)) + afterLine(rest, end), text);
}
