// Turns a command line into one entry of the command table and its input.
import { Argument, CommanderError, InvalidArgumentError, Option, Command as Parser } from "commander";
import { type Command, type Input, usageError } from "../commands/command.ts";
import { COMMANDS, GROUPS } from "../commands/table.ts";
import { suggestion } from "../model/names.ts";

export interface Invocation {
  command: Command;
  input: Record<string, unknown>;
  yes: boolean;
}

const kebab = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

function toOption(key: string, { form, label, summary, choices }: Input): Option {
  const option = new Option(
    `--${kebab(key)}${label && ` <${label}>`}`,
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

function define(
  parser: Parser,
  command: Command,
  argv: readonly string[],
  found: (invocation: Invocation) => void,
): void {
  const inputs = Object.entries(command.input);
  const positional = inputs.filter(([, { form }]) => form === "argument" || form === "rest");
  parser.description(command.summary);
  for (const [, { form, label, summary, required }] of positional) {
    parser.addArgument(new Argument(required ? `<${label}>` : `[${label}${form === "rest" ? "..." : ""}]`, summary));
  }
  for (const [key, input] of inputs)
    if (!positional.some(([other]) => other === key)) parser.addOption(toOption(key, input));
  parser
    .option("--json", "print one JSON object")
    .addOption(new Option("--yes", "do not ask first").hideHelp(!command.confirm));

  // Text such as "- first item" is no flag. Only a word that could be one must come after --.
  parser.allowUnknownOption().allowExcessArguments();
  parser.action(() => {
    const quoted = argv.includes("--") ? argv.length - argv.indexOf("--") - 1 : 0;
    const words = [...parser.args];
    // Once the library has met an unknown word with a dash, it keeps the separator too.
    if (argv.includes("--") && words.at(-quoted - 1) === "--") words.splice(-quoted - 1, 1);
    const stray = words.slice(0, words.length - quoted).find((word) => /^--?[A-Za-z][\w-]*(=|$)/.test(word));
    if (stray) {
      const hint =
        suggestion(
          stray,
          parser.options.map(({ long }) => long ?? ""),
        ) || " If it is text, or meant for the agent, put -- before it.";
      throw usageError(`"radar ${command.name}" has no option ${stray.split("=")[0]}.${hint}`);
    }
    const { json: _json, yes, ...input } = parser.opts();
    for (const [key, { form }] of positional) input[key] = form === "rest" ? words.splice(0) : words.shift();
    if (words.length > 0)
      throw usageError(`Too many arguments for "radar ${command.name}". Put text that has spaces in quotes.`);
    found({ command, input, yes: yes === true });
  });
}

/** Null if the command line asked for help, which has been printed. */
export function parseCommandLine(argv: readonly string[]): Invocation | null {
  let invocation: Invocation | null = null;
  let complaint = "";
  const root = new Parser("radar")
    .description("A control plane for terminal coding agents. With no command, the dashboard.")
    .option("--popup", "the dashboard as a switcher, for tmux display-popup")
    .option("--print-config", "print the settings in force")
    .option("--version", "print the version")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeErr: (text) => {
        complaint += text;
      },
    });

  for (const command of COMMANDS) {
    for (const name of [command.name, ...(command.aliases ?? [])]) {
      const [first = "", second] = name.split(" ");
      const group =
        second &&
        (root.commands.find((known) => known.name() === first) ?? root.command(first).description(GROUPS[first] ?? ""));
      define(group ? group.command(second) : root.command(first), command, argv, (found) => {
        invocation = found;
      });
    }
  }

  try {
    root.parse(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return null;
    const commands = root.commands.find((group) => group.name() === argv[0])?.commands.map((command) => command.name());
    const message =
      error.code === "commander.help" ? `Give a command${commands ? `: ${commands.join(", ")}` : ""}` : complaint;
    throw usageError(
      `${message
        .replace(/^error: /, "")
        .replace(/\s+/g, " ")
        .replace(/[.\s]*$/, ".")} See "radar ${commands ? `${argv[0]} ` : ""}--help".`,
    );
  }
  return invocation;
}
