// Turns a command line into one entry of the command table and its input.
import type { Command as Parser } from "commander";
import { type Command, usageError } from "../commands/command.ts";
import { isPositional } from "../commands/command-line.ts";
import { messageOf } from "../model/errors.ts";
import { suggestion } from "../model/names.ts";
import type { Grammar } from "./grammar.ts";

export interface Invocation {
  command: Command;
  input: Record<string, unknown>;
  yes: boolean;
  json: boolean;
}

export interface Help {
  help: string;
}

const HELP_FLAGS = ["-h", "--help"];
/** Text such as "- first item" is no flag. Only a word that could be one must come after --. */
const FLAG = /^--?[A-Za-z][\w-]*(=\S*)?$/;

const flagsOf = (parser: Parser): string[] => parser.options.flatMap(({ long }) => long ?? []);
const helpOf = (parser: Parser): Help => ({ help: parser.helpInformation().trimEnd() });

/** The deepest command that the leading words name, and the words after those. */
function descend(parser: Parser, words: readonly string[]): [Parser, readonly string[]] {
  const child = parser.commands.find((known) => known.name() === words[0]);
  return child ? descend(child, words.slice(1)) : [parser, words];
}

function fullName(parser: Parser): string {
  return parser.parent ? `${fullName(parser.parent)} ${parser.name()}` : parser.name();
}

/** What to say when the words stop at a group, or go on with something that is not in it. */
function noSuchCommand({ commands }: Grammar, group: Parser, word: string | undefined): string {
  const names = group.commands.map((command) => command.name());
  if (word === undefined) return `Give a command: ${names.join(", ")}.`;
  const flags = flagsOf(group);
  if (flags.includes(word)) return `${word} goes with no other arguments.`;
  if (word.startsWith("-")) return `"${fullName(group)}" has no option ${word}.${suggestion(word, flags)}`;
  const elsewhere = [...new Set(commands.values())]
    .filter(({ name }) => name.split(" ").at(-1) === word)
    .map(({ name }) => `"radar ${name}"`);
  const hint = elsewhere.length > 0 ? ` Did you mean ${elsewhere.join(" or ")}?` : suggestion(word, names);
  return `"${fullName(group)}" has no command ${JSON.stringify(word)}.${hint}`;
}

function refusal(parser: Parser, why: string): Error {
  return usageError(`${why} See "${fullName(parser)} --help".`);
}

/** The words before and after the first -- that is not an option's value. */
function splitAtSeparator(parser: Parser, words: readonly string[]): [string[], string[]] {
  for (let at = 0; at < words.length; at++) {
    if (words[at] === "--") return [words.slice(0, at), words.slice(at + 1)];
    if (parser.options.some(({ long, required }) => required && long === words[at])) at++;
  }
  return [[...words], []];
}

/** Gives the options to the parser, and returns the words that are left. */
function takeOptions(parser: Parser, words: string[]): string[] {
  try {
    const { operands, unknown } = parser.parseOptions(words);
    return [...operands, ...unknown];
  } catch (error) {
    const why = messageOf(error).replace(/^error: option/, "Option");
    throw refusal(parser, why.replace(/\s+/g, " ").replace(/\.?$/, "."));
  }
}

function readInput(parser: Parser, command: Command, given: readonly string[]): Invocation | Help {
  const [open, quoted] = splitAtSeparator(parser, given);
  const bare = takeOptions(parser, open);
  if (bare.some((word) => HELP_FLAGS.includes(word))) return helpOf(parser);
  const [stray] = bare.find((word) => FLAG.test(word))?.split("=") ?? [];
  if (stray) {
    const hint = suggestion(stray, flagsOf(parser)) || " If it is text, or meant for the agent, put -- before it.";
    throw usageError(`"${fullName(parser)}" has no option ${stray}.${hint}`);
  }

  const words = [...bare, ...quoted];
  const { json, yes, ...input } = parser.opts();
  for (const [key, one] of Object.entries(command.input).filter(([, one]) => isPositional(one))) {
    if (one.required && words.length === 0) throw refusal(parser, `Give ${one.label}: ${one.summary}.`);
    input[key] = one.form === "rest" ? words.splice(0) : words.shift();
  }
  if (words.length > 0) throw refusal(parser, "Too many arguments. Put text that has spaces in quotes.");
  // To this command, -- says what sort of thing follows.
  if ("prefix" in command.input && bare.length > 0 && quoted.length > 0) input.prefix = true;
  return { command, input, yes: yes === true, json: json === true };
}

export function parseWords(grammar: Grammar, argv: readonly string[]): Invocation | Help {
  const { root, commands } = grammar;
  const words = argv.filter((word) => word !== "--json");
  const [parser, after] = descend(root, words);
  const command = commands.get(parser);
  if (command) {
    // Only the command's own name is taken out, so --json may come before it or within it.
    const names = words.slice(0, words.length - after.length);
    const given = names.reduce((rest, name) => rest.toSpliced(rest.indexOf(name), 1), argv);
    return readInput(parser, command, given);
  }
  if (![...HELP_FLAGS, "help"].includes(after[0] ?? ""))
    throw refusal(parser, noSuchCommand(grammar, parser, after[0]));
  const [topic, [unknown]] = descend(parser, after.slice(1));
  if (unknown !== undefined && !commands.has(topic)) throw refusal(topic, noSuchCommand(grammar, topic, unknown));
  return helpOf(topic);
}
