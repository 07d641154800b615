// What a shell can offer for the last of these words. It starts no daemon.

import { setTimeout as sleep } from "node:timers/promises";
import type { Command as Parser } from "commander";
import { KIND_NAMES } from "../agents/summary.ts";
import { findDaemon } from "../client/connect.ts";
import type { CommandSet, Completion, Input } from "../commands/command.ts";
import { isPositional } from "../commands/command-line.ts";
import { stateWords } from "../model/words.ts";
import type { Snapshot } from "../protocol/views.ts";
import { sanitise } from "../terminal/text.ts";
import { buildGrammar } from "./grammar.ts";

const PATIENCE_MS = 1000;
/** A shell would take anything else for syntax. */
const PLAIN_WORD = /^[\p{L}\p{M}\p{N}_./-]+$/u;

async function snapshot(): Promise<Partial<Snapshot>> {
  const asked = findDaemon().then((running) => running?.client.call("radar.snapshot", {}) ?? {});
  return Promise.race([asked.catch(() => ({})), sleep(PATIENCE_MS, {})]);
}

/** Names are known by the key of the input that takes them. */
async function valuesFor(
  sets: readonly CommandSet[],
  [key, { choices, completions = choices }]: [string, Input],
): Promise<Completion[]> {
  if (completions || key === "kind") return (completions ?? KIND_NAMES).map((word) => [word, ""]);
  if (!["agent", "to", "pane", "workspace"].includes(key))
    return (await Promise.all(sets.map((set) => set.complete?.(key, snapshot)))).flatMap((words) => words ?? []);
  const { agents = [] } = await snapshot();
  if (key === "workspace") return [...new Set(agents.map(({ workspace }) => workspace))].map((name) => [name, ""]);
  return agents.map((agent) => [agent.name, agent.supervision ?? stateWords(agent)]);
}

const flagsOf = (parser: Parser): Completion[] => [
  ...parser.options.flatMap(({ long, description, hidden }): Completion[] =>
    long && !hidden ? [[long, description]] : [],
  ),
  ["--help", "show the help"],
];

async function offers(sets: readonly CommandSet[], before: readonly string[], current: string): Promise<Completion[]> {
  const { root, commands } = buildGrammar(sets);
  let parser = root;
  let pending: string | undefined;
  let position = 0;
  for (const word of before) {
    const child = parser.commands.find((known) => known.name() === word);
    if (word === "--") return [];
    if (pending) pending = undefined;
    else if (child) parser = child;
    else if (!word.startsWith("-")) position++;
    else pending = parser.options.find(({ long, required }) => required && long === word)?.attributeName();
  }
  if (!pending && current.startsWith("-")) return flagsOf(parser);
  const command = commands.get(parser);
  if (!command || (parser.commands.length > 0 && !pending))
    return position > 0 ? [] : parser.commands.map((child) => [child.name(), child.description()]);
  const inputs = Object.entries(command.input);
  const positional = inputs.filter(([, one]) => isPositional(one));
  const input = pending ? inputs.find(([key]) => key === pending) : positional[position];
  return input ? valuesFor(sets, input) : [];
}

/** One to a line, with a tab before its description. */
export async function complete(sets: readonly CommandSet[], words: readonly string[]): Promise<string> {
  const current = words.at(-1) ?? "";
  return (await offers(sets, words.slice(0, -1), current))
    .filter(([word]) => word.startsWith(current) && PLAIN_WORD.test(word))
    .map(([word, about]) => (about ? `${word}\t${sanitise(about)}` : word))
    .join("\n");
}
