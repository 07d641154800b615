// Adds and removes Radar's entries in an agent's JSON settings, and leaves every other byte where it can.

import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { hookGroup } from "../agents/hooks.ts";
import { field, listAt, textAt } from "../agents/json.ts";
import { RadarError } from "../model/errors.ts";
import { isTable } from "../model/values.ts";

/** Whichever state folder it points at. */
const isOurs = (hook: unknown): boolean => /\/agent-radar\/assets\/hook\.sh' \w+$/.test(textAt(hook, "command") ?? "");

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

function keysAt(text: string, path: JSONPath): string[] {
  return nodeAt(text, path)?.children?.map((property) => String(property.children?.[0]?.value)) ?? [];
}

/** The object under one top-level key. It throws unless that can be edited safely. */
export function tableIn(text: string, path: string, name: string): object {
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const refuse = (why: string): RadarError =>
    new RadarError("bad_settings", `${path} ${why}. Nothing was changed; fix it and try again.`);
  const [error] = errors;
  if (error)
    throw refuse(
      `is not valid JSON (${printParseErrorCode(error.error)} at line ${text.slice(0, error.offset).split("\n").length})`,
    );
  if (settings === undefined) return {};
  const table = field(settings, name);
  if (!isTable(settings) || (table !== undefined && !isTable(table)))
    throw refuse(`is not an object with "${name}" as an object`);
  // Agents read the last of two equal keys, and edits would go to the first.
  const twice = [
    ...keysAt(text, [])
      .filter((key) => key === name)
      .slice(1),
    ...keysAt(text, [name]).filter((key, at, keys) => keys.indexOf(key) !== at),
  ];
  if (twice.length > 0) throw refuse(`has "${twice[0]}" twice`);
  return table ?? {};
}

function hooksIn(text: string, path: string): [event: string, groups: unknown[]][] {
  return Object.entries(tableIn(text, path, "hooks")).map(([event, groups]) => [event, listAt(groups)]);
}

export function insert(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = {
    insertSpaces: indent[0] === " ",
    tabSize: indent.length,
    eol: text.includes("\r\n") ? "\r\n" : "\n",
  };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

/** Where the comma after a value is, if it has one. */
function commaAfter(text: string, node: Node | undefined): number | null {
  if (!node) return null;
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : null;
}

/** The library's own removal drops the comments nearby, and breaks a list that closes right after its last item. */
export function remove(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
  const entry = value?.parent?.type === "property" ? value.parent : value;
  if (!entry) throw new Error(`There is no ${path.join(".")} to remove.`);
  const siblings = entry.parent?.children ?? [];
  const comma = commaAfter(text, entry) ?? commaAfter(text, siblings[siblings.indexOf(entry) - 1]);
  const end = entry.offset + entry.length;
  const endsItsLine = /^,?[ \t]*\r?\n/.test(text.slice(end));
  const start = endsItsLine ? text.slice(0, entry.offset).trimEnd().length : entry.offset;
  const cuts = [{ offset: start, length: end - start }, ...(comma === null ? [] : [{ offset: comma, length: 1 }])];
  return applyEdits(
    text,
    cuts.map((cut) => ({ ...cut, content: "" })),
  );
}

export function hasHooks(text: string, path: string, events: readonly string[], command: string): boolean {
  const hooks = new Map(hooksIn(text, path));
  const has = (group: unknown): boolean => listAt(group, "hooks").some((hook) => textAt(hook, "command") === command);
  return events.every((event) => hooks.get(event)?.some(has));
}

/** Whatever held nothing but Radar's hook goes with it. */
export function withoutHooks(text: string, path: string): string {
  const events = hooksIn(text, path);
  for (const [event, groups] of events) {
    for (const [at, group] of groups.entries()) {
      const hooks = listAt(group, "hooks");
      const index = hooks.findIndex(isOurs);
      if (index === -1) continue;
      const depth = hooks.length > 1 ? 5 : groups.length > 1 ? 3 : events.length > 1 ? 2 : 1;
      return withoutHooks(remove(text, ["hooks", event, at, "hooks", index].slice(0, depth)), path);
    }
  }
  return text;
}

export function withHooks(text: string, path: string, events: readonly string[], command: string): string {
  const start = withoutHooks(text.trim() === "" ? "{}\n" : text, path);
  return events.reduce((edited, event) => {
    const groups = field(parse(edited), "hooks", event);
    if (groups === undefined || Array.isArray(groups)) return insert(edited, ["hooks", event, -1], hookGroup(command));
    throw new RadarError(
      "bad_settings",
      `In ${path}, hooks.${event} is not a list. Nothing was changed; fix it and try again.`,
    );
  }, start);
}
