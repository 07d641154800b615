// Puts Radar's recording in front of the status line in an agent's JSON settings, and takes it out again.

import { applyEdits, findNodeAtLocation, parse, parseTree } from "jsonc-parser";
import { field } from "../agents/json.ts";
import type { StatusLineSetting } from "../agents/kind.ts";
import { insert, remove } from "./hook-settings.ts";

const commandIn = (text: string, { key }: StatusLineSetting): unknown => field(parse(text), key, "command");

/** Only that one value is written anew. */
function withCommand(text: string, { key }: StatusLineSetting, command: string): string {
  const root = parseTree(text);
  const node = root && findNodeAtLocation(root, [key, "command"]);
  // With a key given twice, the agent reads the last and this finds the first.
  if (!node || node.value !== field(parse(text), key, "command")) return text;
  return applyEdits(text, [{ offset: node.offset, length: node.length, content: JSON.stringify(command) }]);
}

export function hasStatusLine(text: string, setting: StatusLineSetting, assets: string): boolean {
  const command = commandIn(text, setting);
  return typeof command === "string" && command.startsWith(setting.prefix(assets));
}

/** A status line that held nothing but Radar's recording goes with it. */
export function withoutStatusLine(text: string, setting: StatusLineSetting): string {
  const command = commandIn(text, setting);
  if (typeof command !== "string" || !setting.anyPrefix.test(command)) return text;
  const own = command.replace(setting.anyPrefix, "");
  return own === "" ? remove(text, [setting.key]) : withCommand(text, setting, own);
}

/** One that has no command is left as it is. */
export function withStatusLine(text: string, setting: StatusLineSetting, assets: string): string {
  const [prefix, command] = [setting.prefix(assets), commandIn(text, setting)];
  if (typeof command === "string") return withCommand(text, setting, prefix + command.replace(setting.anyPrefix, ""));
  const isUnset = field(parse(text), setting.key) === undefined;
  return isUnset ? insert(text, [setting.key], { type: "command", command: prefix }) : text;
}
