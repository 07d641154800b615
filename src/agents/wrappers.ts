// Whether the program that an agent was launched through can be run again to resume it.
import type { Recipe } from "../model/agent.ts";
import { isShell, type Recognised, recognise } from "./recognise.ts";

const SETS_UP = /^(\[.*\] && )?(set [-+]\w+.*|(export|unset|source|\.|eval|cd) .*|\w+=\S*)$/;
const VARIES = /\$\{?[1-9#]|\$\(|`/;

/** It sets variables, and ends by running one command with its own arguments. Running it twice does no harm. */
export function isPlainWrapper(script: string): boolean {
  const lines = script
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .map((line) => line.replace(/(^|\s)#[^"']*$|^\s*#.*/, "").trim())
    .filter(Boolean)
    // What a command prints may be a key. As a directory, it may be another each time.
    .flatMap((line) => (/\bcd /.test(line) ? line : line.replace(/\$\([^()]*\)/g, "_")).split(/\s*;\s*/));
  const bare = (line: string): string => line.replace(/"[^"]*"|'[^']*'/g, "_");
  const isOneCommand = (line: string): boolean => !/[&|]/.test(bare(line).replace(/^\[.*\] && /, ""));
  return (
    /"\$(@|\{@\})"$/.test(lines.at(-1) ?? "") &&
    lines.every((line) => isOneCommand(line) && !VARIES.test(line)) &&
    lines.slice(0, -1).every((line) => SETS_UP.test(bare(line)))
  );
}

const same = (a: readonly string[], b: readonly string[]): boolean => a.join("\0") === b.join("\0");

/**
 * How a wrapper's arguments reach the agent that was seen inside it. Undefined unless it is safe to give it others.
 * `script`: its text, if it is a shell script.
 */
export function argumentsThrough(
  wrapper: Recipe,
  script: string | null,
  { kind, args: seen }: Recognised,
): Recipe["through"] {
  const { program, args } = wrapper;
  if (!kind.resume || isShell([program]) || (script !== null && !isPlainWrapper(script))) return undefined;
  // `env KEY=value claude`, `op run -- claude`. After a flag, such as `-c`, the name may be a whole command line.
  const named = args.findIndex((word, at) => recognise([word])?.kind === kind && !/^--?\w/.test(args[at - 1] ?? ""));
  const given = args.slice(named + 1);
  const through = { before: args.slice(0, named + 1), args: kind.resume.lasting(given) };
  // An agent that sets its title hides its arguments.
  if (named !== -1 && (same(seen, given) || seen.length === 0)) return through;
  const added = seen.slice(0, seen.length - given.length);
  // What the script adds must hold for every start: no prompt, and no choice of conversation.
  const passes = same(seen.slice(added.length), given) && same(kind.resume.lasting(added), added);
  return script !== null && passes ? through : undefined;
}
