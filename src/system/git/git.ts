// The one place that runs git. Arguments are never read by a shell.

import { spawn } from "node:child_process";
import { constants, setPriority } from "node:os";
import { basename } from "node:path";
import { codeOf, RadarError } from "../../model/errors.ts";
import { attempt } from "../../model/values.ts";
import type { Env } from "../paths.ts";

interface GitOptions {
  input?: string | Buffer;
  /** Reading stops here, and the reply is marked as cut. Without it, a reply past the usual limit is an error. */
  maxBytes?: number;
  /** Takes the output as it comes, and the reply then has none. */
  onData?(chunk: Buffer): void;
  timeoutMs?: number;
}

export interface GitReply {
  status: number;
  stdout: Buffer;
  stderr: string;
  cut: boolean;
}

const MAX_REPLY_BYTES = 64 << 20;
const MAX_COMPLAINT = 2000;
const TIMEOUT_MS = 120_000;
/** For what checks files out, runs the user's hooks or uses the network. */
export const SLOW: GitOptions = { timeoutMs: 30 * 60_000 };

const QUIET = [
  "core.hooksPath=/dev/null",
  // Newer git also takes hooks from its settings, which that path does not reach.
  "hook.post-index-change.enabled=false",
  "hook.reference-transaction.enabled=false",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.preloadIndex=false",
  "core.quotePath=false",
  "core.safecrlf=false",
];

function lowerPriority(pid: number): void {
  // It may have ended, or the daemon itself may run lower still.
  attempt(() => setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL));
}

/** A caller inside a git hook or alias has these, and they would point every command at its repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|\w+_PATHSPECS)$/;

export function withoutRepository(env: Env): Record<string, string> {
  const kept = Object.entries(env).filter(([name, value]) => value !== undefined && !REPOSITORY_VARIABLE.test(name));
  return Object.fromEntries(kept) as Record<string, string>;
}

export function gitFailure(args: readonly string[], { stderr, stdout }: GitReply): RadarError {
  const said = (stderr.trim() || stdout.toString("utf8", 0, MAX_COMPLAINT).trim()).replace(/^(fatal|error): /gm, "");
  return new RadarError("git_failed", `git ${args[0]} failed: ${said || "it gave no reason."}`);
}

export class Git {
  private constructor(
    readonly directory: string,
    private readonly env: Env,
    private readonly settings: readonly string[],
  ) {}

  /** Git as the user would run it, hooks and all. It never refreshes an index in passing, so it takes no lock to read. */
  static at(directory: string, env: Env = process.env): Git {
    return new Git(directory, { ...withoutRepository(env), GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" }, []);
  }

  /** For Radar's own looking, which runs no hook, starts no monitor, and gives way to the agents and the dashboard. */
  quiet(): Git {
    return new Git(this.directory, this.env, QUIET);
  }

  in(directory: string): Git {
    return new Git(directory, this.env, this.settings);
  }

  with(variables: Env): Git {
    return new Git(this.directory, { ...this.env, ...variables }, this.settings);
  }

  /** With one more of git's settings, as `name=value`. */
  setting(setting: string): Git {
    return new Git(this.directory, this.env, [...this.settings, setting]);
  }

  variable(name: string): string | undefined {
    return this.env[name];
  }

  /** What starts this git in another way, such as on the user's terminal. */
  invocation(): { args: string[]; env: Env } {
    return { args: this.settings.flatMap((setting) => ["-c", setting]), env: this.env };
  }

  /** Resolves whatever the exit status. */
  try(
    args: readonly string[],
    { input, maxBytes, onData, timeoutMs = TIMEOUT_MS }: GitOptions = {},
  ): Promise<GitReply> {
    // Before 2.45, `safe.bareRepository = explicit` takes a checkout's own .git for a bare repository.
    const settings =
      basename(this.directory) === ".git" ? [...this.settings, "safe.bareRepository=all"] : this.settings;
    const argv = ["-C", this.directory, ...settings.flatMap((setting) => ["-c", setting]), ...args];
    return new Promise((resolve, reject) => {
      const child = spawn("git", argv, { cwd: "/", env: this.env, detached: true });
      // With no file descriptors left, it has no pipes.
      if (!child.stdout) return void child.on("error", reject);
      if (child.pid && this.settings === QUIET) lowerPriority(child.pid);
      const chunks: Buffer[] = [];
      let bytes = 0;
      let stderr = "";
      const reply = (status: number, cut: boolean): void =>
        resolve({ status, stdout: Buffer.concat(chunks).subarray(0, maxBytes), stderr, cut });
      const abandon = (): void => {
        // SIGTERM lets git take its locks away.
        if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGTERM");
        child.stdout.destroy();
        child.stderr.destroy();
      };
      const timer = setTimeout(() => {
        reject(new RadarError("git_failed", `git ${args[0]} took over ${timeoutMs / 1000} s, and was stopped.`));
        abandon();
      }, timeoutMs);
      child.stdout.on("data", (chunk: Buffer) => {
        if (onData) onData(chunk);
        else chunks.push(chunk);
        bytes += chunk.length;
        if (bytes <= (maxBytes ?? MAX_REPLY_BYTES)) return;
        if (maxBytes) reply(0, true);
        else reject(new RadarError("too_large", `git ${args[0]} printed over 64 MiB. Ignore generated files.`));
        abandon();
      });
      child.stderr.setEncoding("utf8").on("data", (text: string) => {
        stderr = (stderr + text).slice(-MAX_COMPLAINT);
      });
      child.stdin.on("error", () => {}).end(input);
      child.on("error", (error) =>
        reject(codeOf(error) === "ENOENT" ? new RadarError("no_git", "git is not on PATH. Install it.") : error),
      );
      child.on("close", (status) => {
        clearTimeout(timer);
        reply(status ?? 128, false);
      });
    });
  }

  async run(args: readonly string[], options?: GitOptions): Promise<GitReply> {
    const reply = await this.try(args, options);
    if (reply.status !== 0) throw gitFailure(args, reply);
    return reply;
  }

  /** Its output, less the last line end. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).stdout.toString().replace(/\n$/, "");
  }

  /** For a question that git answers with status 1 when there is no such thing. */
  async ask(args: readonly string[]): Promise<string | null> {
    const reply = await this.try(args);
    if (reply.status > 1) throw gitFailure(args, reply);
    return reply.status === 0 ? reply.stdout.toString().replace(/\n$/, "") : null;
  }

  /** The fields of output made with `-z`. As `latin1`, names that are not UTF-8 keep their bytes. */
  async fields(args: readonly string[], encoding: BufferEncoding = "utf8"): Promise<string[]> {
    return (await this.run(args)).stdout.toString(encoding).split("\0").slice(0, -1);
  }
}
