// Runs a command that the user wrote, within limits of time and output. Nothing that it starts outlives it or the daemon.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { attempt } from "../model/values.ts";
import type { Env } from "./paths.ts";

interface ShellCommand {
  command: string;
  cwd: string;
  env: Env;
  timeoutMs: number;
  /** This much of the output is kept: its start, and most of all its end. */
  keptBytes: number;
  signal?: AbortSignal;
}

interface ShellResult {
  /** As in a shell, a signal is 128 plus its number. Null if Radar stopped it. */
  status: number | null;
  stopped: "timeout" | "output" | "cancelled" | null;
  /** Standard output and standard error, as they came. */
  output: string;
  bytes: number;
  truncated: boolean;
  durationMs: number;
}

const MAX_OUTPUT_BYTES = 256 << 20;
/** A process that left the group can hold the pipe for ever. */
const LAST_OUTPUT_MS = 500;

// The first part ends the whole process group when descriptor 3 closes, as it does however the daemon dies.
const WRAPPER = '(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec /bin/sh -c "$0" 2>&1 3<&-';

export class BoundedOutput {
  bytes = 0;
  private head: Buffer = Buffer.alloc(0);
  private tail: Buffer = Buffer.alloc(0);

  constructor(private readonly kept: number) {}

  add(chunk: Buffer): void {
    const headBytes = this.kept >> 2;
    const room = headBytes - this.head.length;
    this.bytes += chunk.length;
    if (room > 0) this.head = Buffer.concat([this.head, chunk.subarray(0, room)]);
    this.tail = Buffer.concat([this.tail, chunk.subarray(room)]).subarray(headBytes - this.kept);
  }

  text(): string {
    if (this.bytes <= this.kept) return Buffer.concat([this.head, this.tail]).toString();
    return `${this.head}\n[… ${this.bytes - this.kept} bytes left out …]\n${this.tail}`;
  }
}

export function runShell({ command, cwd, env, timeoutMs, keptBytes, signal }: ShellCommand): Promise<ShellResult> {
  return new Promise((resolve, reject) => {
    const startedAt = performance.now();
    const child = spawn("/bin/sh", ["-c", WRAPPER, command], {
      cwd,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore", "pipe"],
    });
    // With no file descriptors left, it has no pipes.
    if (!child.stdout) return void child.on("error", reject);
    const { stdout } = child;
    const output = new BoundedOutput(keptBytes);
    let stopped: ShellResult["stopped"] = null;
    let exited = false;
    const killGroup = (): void => {
      // The command may have ended its own group.
      attempt(() => child.pid && process.kill(-child.pid, "SIGKILL"));
    };
    const stop = (why: ShellResult["stopped"]): void => {
      if (exited) return;
      stopped ??= why;
      killGroup();
    };
    const cancel = (): void => stop("cancelled");
    let timer = setTimeout(() => stop("timeout"), timeoutMs);
    signal?.addEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    stdout.on("data", (chunk: Buffer) => {
      output.add(chunk);
      if (output.bytes > MAX_OUTPUT_BYTES) stop("output");
    });
    child.on("error", reject).on("exit", () => {
      exited = true;
      killGroup();
      clearTimeout(timer);
      timer = setTimeout(() => stdout.destroy(), LAST_OUTPUT_MS);
      child.stdio[3]?.destroy();
    });
    child.on("close", (code, killedBy) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      const { bytes } = output;
      const status = stopped ? null : (code ?? 128 + (killedBy ? constants.signals[killedBy] : 0));
      const durationMs = Math.round(performance.now() - startedAt);
      resolve({ status, stopped, output: output.text(), bytes, truncated: bytes > keptBytes, durationMs });
    });
  });
}
