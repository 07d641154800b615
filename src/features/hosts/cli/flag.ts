// Finds the host that a command line is for. Every command line comes through here, so it loads nothing else.
import type { Command } from "../../../commands/command.ts";
import { splitHost } from "../model/names.ts";

/** Takes out a `--host` that no command's name comes before. */
export function leadingHost(argv: readonly string[]): { host: string | undefined; rest: string[] } {
  for (const [at, word] of argv.entries()) {
    if (word === "--host" && at + 1 < argv.length) return { host: argv[at + 1], rest: argv.toSpliced(at, 2) };
    if (word.startsWith("--host=")) return { host: word.slice("--host=".length), rest: argv.toSpliced(at, 1) };
    if (!word.startsWith("-") || word === "--") break;
  }
  return { host: undefined, rest: [...argv] };
}

/** The commands for these also use files and programs, so `box/name` takes the whole command there. */
const NAMES_A_HOST = ["worktree", "harness"];

export function onItsHost(
  command: Command,
  { host: given, ...input }: Record<string, unknown>,
  json: boolean,
): { command: Command; input: Record<string, unknown> } {
  // Its own `host` says where it acts, and it is still this machine's caller that asks.
  if (command.input.host) return { command, input: { ...input, host: given } };
  let host = given as string | undefined;
  for (const key of NAMES_A_HOST) {
    const named = splitHost(input[key]);
    if (!named || named.host !== (host ?? named.host)) continue;
    host = named.host;
    input[key] = named.name;
  }
  const on = host;
  if (on === undefined) return { command, input };
  const { confirm } = command;
  const run: Command["run"] = async (values, context) =>
    (await import("./on-host.ts")).runOn(on, command, values, context, json);
  const there: Command["confirm"] = (values) => {
    const question = confirm?.(values);
    return !!question && `On ${on}: ${question}`;
  };
  return { command: { ...command, run, confirm: confirm && there }, input };
}
