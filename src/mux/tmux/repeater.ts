// Runs one tmux client again and again from a waiting shell. Forking the daemon for it would cost twice as much.
import type { ChildProcessByStdio } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { basicEnvironment } from "../../system/environment.ts";
import { spawn } from "../../system/spawn.ts";
import { MARK } from "./syntax.ts";
import { COMMAND_TIMEOUT_MS } from "./transport.ts";

// The command stays in its arguments. The shell ends when the daemon does, with its input.
const LOOP = 'while read -r _; do "$@" </dev/null || exit; printf "%s" "$0"; done';
const END = `${MARK}again`;

export class Repeater {
  private readonly shell: ChildProcessByStdio<Writable, Readable, null>;
  private printed = "";
  private settle: ((output: string | null) => void) | null = null;

  constructor(readonly argv: readonly string[]) {
    this.shell = spawn("/bin/sh", ["-c", LOOP, END, ...argv], {
      cwd: "/",
      env: basicEnvironment(process.env),
      detached: true,
      stdio: ["pipe", "pipe", "ignore"],
    });
    const failed = (): void => this.settle?.(null);
    this.shell.on("error", failed).on("exit", failed).stdin.on("error", failed);
    this.shell.stdout.setEncoding("utf8").on("data", (text: string) => {
      this.printed += text;
      if (this.printed.endsWith(END)) this.settle?.(this.printed.slice(0, -END.length));
    });
  }

  get alive(): boolean {
    return this.shell.pid !== undefined && this.shell.exitCode === null && this.shell.signalCode === null;
  }

  /** One at a time. After a client that failed or hung, this is of no more use. */
  run(): Promise<{ output: string } | "failed" | "late"> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve("late"), COMMAND_TIMEOUT_MS);
      this.printed = "";
      this.settle = (output) => {
        clearTimeout(timer);
        resolve(output === null ? "failed" : { output });
      };
      this.shell.stdin.write("\n");
    });
  }

  close(): void {
    if (this.alive) process.kill(-Number(this.shell.pid), "SIGKILL");
    // A paused server holds the client's pipe open.
    this.shell.stdout.destroy();
  }
}
