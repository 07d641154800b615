// A user's own server. Any attached client leaves traces there, so every request is a plain one-shot client.

import type { ChildProcessByStdio } from "node:child_process";
import { statSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { RadarError } from "../../model/errors.ts";
import type { Birth } from "../../model/process.ts";
import { attempt } from "../../model/values.ts";
import { basicEnvironment } from "../../system/environment.ts";
import { living, type ProcessSource } from "../../system/processes/source.ts";
import { spawn } from "../../system/spawn.ts";
import { probeSocket } from "./install.ts";
import { type Command, MARK } from "./syntax.ts";
import { COMMAND_TIMEOUT_MS, clientArguments, runOnce, type Transport, unresponsive } from "./transport.ts";

// Runs one tmux client again and again from a waiting shell. Forking the daemon for it would cost twice as much.
// The command stays in its arguments. The shell ends when the daemon does, with its input.
const LOOP = 'while read -r _; do "$@" </dev/null || exit; printf "%s" "$0"; done';
const END = `${MARK}again`;

class Repeater {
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

export class GuestTransport implements Transport {
  onChange = (): void => {};
  /** The socket file as last probed. While it and its server stay, nothing is probed again. */
  private known: { file: string; server: Birth | null } | null = null;
  /** It runs the listing, and is null while one is under way. */
  private repeater: Repeater | null = null;
  private closed = false;

  constructor(
    private readonly socket: string,
    private readonly fallbackBinary: string,
    private readonly processes: ProcessSource,
  ) {}

  binary(): string {
    const server = living(this.processes, this.known?.server ?? null);
    const own = server && this.processes.executable(server.birth.pid);
    // Whatever else listens there, such as a forwarded socket, is no client to run.
    return own && /tmux[^/]*$|^\/proc\//.test(own) ? own : this.fallbackBinary;
  }

  async reach(): Promise<boolean> {
    const file = this.fileIdentity();
    if (file !== null && file === this.known?.file && living(this.processes, this.known.server)) return true;
    this.dropRepeater();
    const status = await probeSocket(this.socket);
    const pid = status === "listening" ? this.processes.listener(this.socket) : null;
    const server = pid === null ? null : (this.processes.info(pid)?.birth ?? null);
    this.known = { file: file ?? "", server };
    return status === "listening";
  }

  async start(): Promise<void> {
    if (await this.reach()) return;
    throw new RadarError(
      "server_gone",
      `The tmux server at ${this.socket} is not running, and Radar starts only its own.`,
    );
  }

  run(commands: readonly Command[]): Promise<string> {
    const server = living(this.processes, this.known?.server ?? null);
    // What is sent to a paused server would run whenever it wakes.
    if (server?.state !== "stopped") return runOnce(this.binary(), this.socket, commands);
    const { pid } = server.birth;
    return Promise.reject(
      new RadarError("server_paused", `The tmux server at ${this.socket} is paused. Resume it: kill -CONT ${pid}`),
    );
  }

  async poll(commands: readonly Command[]): Promise<string> {
    const server = living(this.processes, this.known?.server ?? null);
    if (!server || server.state === "stopped") return this.run(commands);
    const argv = [this.binary(), ...clientArguments(this.socket, commands)];
    if (!this.repeater?.alive || this.repeater.argv.join() !== argv.join()) this.dropRepeater();
    const repeater = this.repeater ?? new Repeater(argv);
    this.repeater = null;
    const outcome = await repeater.run();
    if (typeof outcome === "string" || this.closed || this.repeater) repeater.close();
    else this.repeater = repeater;
    if (outcome === "late") throw unresponsive(this.socket);
    // A client of its own says why.
    return outcome === "failed" ? this.run(commands) : outcome.output;
  }

  close(): void {
    this.closed = true;
    this.dropRepeater();
  }

  private dropRepeater(): void {
    this.repeater?.close();
    this.repeater = null;
  }

  private fileIdentity(): string | null {
    const stat = attempt(() => statSync(this.socket));
    return stat && `${stat.ino} ${stat.birthtimeMs} ${stat.uid}`;
  }
}
