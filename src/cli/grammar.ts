// The command table as a tree of parsers, which also write the help.

import { Argument, InvalidArgumentError, Option, Command as Parser } from "commander";
import type { Command, CommandSet, Input } from "../commands/command.ts";
import { flagOf, isPositional } from "../commands/command-line.ts";

function toOption(key: string, { form, label, summary, choices, short }: Input): Option {
  const option = new Option(
    `${short ? `-${short}, ` : ""}${flagOf(key)}${label && ` <${label}>`}`,
    choices ? `${summary} [${choices.join(", ")}]` : summary,
  );
  // To the library, --no-x means that --x is off. Here it is a flag like any other.
  Object.assign(option, { negate: false, attributeName: () => key });
  if (form === "flag") return option;
  return option.argParser((given: string, earlier: unknown): unknown => {
    if (form === "integer" && !/^\d{1,15}$/.test(given)) throw new InvalidArgumentError("Give a whole number.");
    const value = form === "integer" ? Number(given) : choices ? given.toLowerCase() : given;
    if (choices && !choices.includes(String(value)))
      throw new InvalidArgumentError(`Give one of: ${choices.join(", ")}.`);
    return form === "repeated" ? [...((earlier as string[] | undefined) ?? []), value] : value;
  });
}

function toArgument({ form, label, summary, required }: Input): Argument {
  return new Argument(required ? `<${label}>` : `[${label}${form === "rest" ? "..." : ""}]`, summary);
}

const GROUP_EXAMPLES = 3;
const FIRST_EXAMPLES = ["demo", "launch", "agent prompt"];

export const exampleOf = ({ name, example }: Command): string => `radar ${name} ${example ?? ""}`.trimEnd();

function withExamples(parser: Parser, examples: readonly string[]): Parser {
  const help = parser.helpInformation.bind(parser);
  const heading = examples.length > 1 ? "Examples" : "Example";
  return Object.assign(parser, { helpInformation: () => `${help()}\n${heading}:\n  ${examples.join("\n  ")}\n` });
}

function define(parser: Parser, command: Command): Parser {
  for (const [key, input] of Object.entries(command.input)) {
    if (isPositional(input)) parser.addArgument(toArgument(input));
    else parser.addOption(toOption(key, input));
  }
  withExamples(parser, [exampleOf(command)])
    .description(command.summary)
    .option("--json", "print one JSON object");
  if (!command.input.host) parser.option("--host <HOST>", "run it on another machine");
  return parser.addOption(new Option("--yes", "do not ask first").hideHelp(!command.confirm));
}

export interface Grammar {
  root: Parser;
  /** The leaves of the tree. Any other parser is a group. */
  commands: Map<Parser, Command>;
}

export function buildGrammar(sets: readonly CommandSet[]): Grammar {
  const all = sets.flatMap(({ commands }) => commands);
  const examplesOf = (words: string): string[] =>
    all.filter(({ name }) => `${name} `.startsWith(`${words} `)).map(exampleOf);
  const root = new Parser("radar")
    .description("A control plane for terminal coding agents. With no command, the dashboard.")
    .option("--popup", "the dashboard as a switcher, for tmux display-popup")
    .option("--host <HOST>", "the dashboard of another machine")
    .option("--print-config", "print the settings in force")
    .option("--version", "print the version")
    .helpOption("-h, --help", "show this help")
    .helpCommand(false)
    .exitOverride()
    .configureHelp({
      subcommandTerm: (parser) => `${parser.name()} ${parser.usage()}`.replace(/ \[(options|command)\]/g, ""),
    })
    .configureOutput({ writeErr: () => {} });

  const commands = new Map<Parser, Command>();
  for (const command of all) {
    for (const name of [command.name, ...(command.aliases ?? [])]) {
      const [first = "", second] = name.split(" ");
      const top =
        root.commands.find((known) => known.name() === first) ??
        root
          .command(first)
          .description(sets.find(({ groups }) => groups?.[first])?.groups?.[first] ?? "")
          .helpCommand(false);
      // A second spelling within a group works, and is not listed beside the first.
      const hidden = name !== command.name && command.name.startsWith(`${first} `);
      commands.set(define(second ? top.command(second, { hidden }) : top, command), command);
    }
  }
  for (const group of root.commands.filter((parser) => !commands.has(parser)))
    withExamples(group, examplesOf(group.name()).slice(0, GROUP_EXAMPLES));
  return { root: withExamples(root, FIRST_EXAMPLES.flatMap(examplesOf)), commands };
}
