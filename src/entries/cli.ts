import { buildGrammar } from "../cli/grammar.ts";
import type { Output } from "../cli/output.ts";
import { type Help, type Invocation, parseWords } from "../cli/parse.ts";
import { runCli } from "../cli/run.ts";
import { leadingHost, onItsHost } from "../features/hosts/cli/flag.ts";
import { SETS } from "./commands.ts";
import { FACTS } from "./facts.ts";

export function parseCommandLine(argv: readonly string[]): Invocation | Help {
  const { host, rest } = leadingHost(argv);
  const parsed = parseWords(buildGrammar(SETS), rest);
  return "help" in parsed
    ? parsed
    : { ...parsed, ...onItsHost(parsed.command, { host, ...parsed.input }, parsed.json) };
}

export function runCommandLine(argv: readonly string[], output: Output): Promise<void> {
  return runCli(argv, output, {
    sets: SETS,
    facts: FACTS,
    parse: parseCommandLine,
    openDashboard: async (options) => (await import("./dashboard.ts")).openDashboard(options),
  });
}
