// The command table as a tree of parsers, which also write the help.

import { Argument, InvalidArgumentError, Option, Command as Parser } from "commander";
import type { Command, Input } from "../commands/command.ts";
import { flagOf, isPositional } from "../commands/command-line.ts";
import { examplesOf } from "../commands/examples.ts";
import { COMMANDS, GROUPS } from "../commands/table.ts";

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
  return withExamples(parser, examplesOf(command.name))
    .description(command.summary)
    .option("--json", "print one JSON object")
    .option("--host <HOST>", "do it on another machine")
    .addOption(new Option("--yes", "do not ask first").hideHelp(!command.confirm));
}

/** `commands` holds the leaves of the tree. Any other parser is a group. */
export function buildGrammar(): { root: Parser; commands: Map<Parser, Command> } {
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
  for (const command of COMMANDS) {
    for (const name of [command.name, ...(command.aliases ?? [])]) {
      const [first = "", second] = name.split(" ");
      const top =
        root.commands.find((known) => known.name() === first) ??
        root
          .command(first)
          .description(GROUPS[first] ?? "")
          .helpCommand(false);
      // A second spelling within a group works, and is not listed beside the first.
      const hidden = name !== command.name && command.name.startsWith(`${first} `);
      commands.set(define(second ? top.command(second, { hidden }) : top, command), command);
    }
  }
  for (const group of root.commands.filter((parser) => !commands.has(parser)))
    withExamples(group, examplesOf(group.name()).slice(0, GROUP_EXAMPLES));
  return { root: withExamples(root, ["demo", "launch", "agent prompt"].flatMap(examplesOf)), commands };
}
