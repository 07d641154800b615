// Where each statement, value and item stands in a TOML text.
import type { AST } from "toml-eslint-parser";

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
  type: AST.TOMLContentNode["type"];
  items: Item[];
  /** What a string, a number or a boolean holds. */
  scalar?: unknown;
}

/** A header, or with `value` an assignment. Its span leaves out indentation, comment and line end. */
export interface Statement extends Span {
  /** From the top of the document. */
  path: string[];
  /** How much of `path` its header gave. */
  depth: number;
  value: Shape | null;
}

const spanOf = ({ range: [start, end] }: AST.HasLocs): Span => ({ start, end });
const pathOf = ({ keys }: AST.TOMLKey): string[] => keys.map((key) => ("name" in key ? key.name : key.value));

function itemOf(node: AST.TOMLKeyValue | AST.TOMLContentNode): Item {
  const [key, value] = node.type === "TOMLKeyValue" ? [pathOf(node.key), node.value] : [[], node];
  const inside =
    value.type === "TOMLValue"
      ? { items: [], scalar: value.value }
      : { items: (value.type === "TOMLArray" ? value.elements : value.body).map(itemOf) };
  return { ...spanOf(node), key, value: { ...spanOf(value), type: value.type, ...inside } };
}

function assignment(node: AST.TOMLKeyValue, header: string[]): Statement {
  const { key, ...item } = itemOf(node);
  return { ...item, path: [...header, ...key], depth: header.length };
}

export function outline(text: string): Statement[] {
  // Not `import()`: an upgrade can replace Radar's files under a running daemon, before its first edit.
  const { parseTOML } = require("toml-eslint-parser") as typeof import("toml-eslint-parser");
  // It takes no byte-order mark. A space keeps every position.
  const program = parseTOML(text.replace(/^\uFEFF/, " "), { tomlVersion: "1.1" });
  return program.body[0].body.flatMap((node) => {
    if (node.type === "TOMLKeyValue") return assignment(node, []);
    const path = pathOf(node.key);
    const end = text.indexOf("]", node.key.range[1]) + (node.kind === "array" ? 2 : 1);
    const header = { start: node.range[0], end, path, depth: path.length, value: null };
    return [header, ...node.body.map((one) => assignment(one, path))];
  });
}
