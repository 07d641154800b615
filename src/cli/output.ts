import type { CommandResult } from "../commands/command.ts";
import { plainLines } from "../commands/format/agent.ts";
import { codeOf, messageOf, RadarError } from "../model/errors.ts";

/** How this run of the command line speaks. */
export class Output {
  /** A guess until the command line has been parsed, so that a failure to parse it is JSON too. */
  json: boolean;

  constructor(argv: readonly string[]) {
    this.json = argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined).includes("--json");
    // The reader of a pipe has seen enough.
    process.stdout.on("error", () => process.exit());
    process.stderr.on("error", () => {});
  }

  /** Resolves once it has been taken. */
  print(outcome: CommandResult): Promise<void> {
    const text = this.json ? JSON.stringify(outcome.json) : outcome.text;
    if (outcome.failed) process.exitCode = 1;
    return new Promise((resolve) => (text === "" ? resolve() : process.stdout.write(`${text}\n`, () => resolve())));
  }

  note(message: string): void {
    process.stderr.write(`radar: ${plainLines(message)}\n`);
  }

  async fail(error: unknown): Promise<void> {
    const code = error instanceof RadarError ? error.code : "internal";
    const message = messageOf(error);
    if (this.json) await this.print({ json: { error: { code, message } }, text: "" });
    else this.note(message);
    process.exitCode = codeOf(error) === "usage" || codeOf(error) === "bad_params" ? 2 : 1;
  }
}

/** A connection still being made must not hold the process. */
export function exitOnceFlushed(): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}

export function needTerminal(): void {
  if (process.stdin.isTTY && process.stdout.isTTY) return;
  throw new RadarError(
    "not_a_terminal",
    'This needs a terminal. From a script, use "radar ls --json" or "radar events".',
  );
}
