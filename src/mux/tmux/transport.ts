import { RadarError } from "../../model/errors.ts";
import { basicEnvironment } from "../../system/environment.ts";
import { spawn } from "../../system/spawn.ts";
import { findTmux, parseTmuxVariable } from "./install.ts";
import { argvOf, type Command, literal } from "./syntax.ts";

/** A way to run commands on one tmux server. */
export interface Transport {
  /** With tmux's own line, where it sent one. */
  onChange: (notification?: string) => void;
  /** The program that speaks this server's version of the protocol. */
  binary(): string;
  /** False if the server is not running. Throws if it is, but cannot be reached. */
  reach(): Promise<boolean>;
  start(): Promise<void>;
  /** Runs commands in order, up to the first failure, and returns what they printed. */
  run(commands: readonly Command[]): Promise<string>;
  /** The same, for what is asked over and over, one asking at a time. It must be harmless to run twice. */
  poll?(commands: readonly Command[]): Promise<string>;
  close(): void;
}

export const COMMAND_TIMEOUT_MS = 5000;

export function unresponsive(socket: string): RadarError {
  return new RadarError("server_unresponsive", `The tmux server at ${socket} does not answer. It may be paused.`);
}

export function commandFailed(complaint: string): RadarError {
  const gone = /can't find (pane|window|session)|no such (pane|window|session)/.test(complaint);
  return new RadarError(gone ? "pane_gone" : "tmux_failed", `tmux said: ${complaint.trim().replaceAll("\n", "; ")}`);
}

/** Those of a client that attaches to nothing and starts no server. */
export const clientArguments = (socket: string, commands: readonly Command[]): string[] => [
  "-N",
  "-u",
  "-S",
  socket,
  ...argvOf(commands),
];

export function runOnce(binary: string, socket: string, commands: readonly Command[]): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(binary, clientArguments(socket, commands), {
      env: basicEnvironment(process.env),
      stdio: ["ignore", "pipe", "pipe"],
    });
    const printed = { out: "", error: "" };
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      printed.out += text;
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      printed.error += text;
    });
    const timer = setTimeout(() => {
      // A paused server holds the client's pipes open, so they would never close by themselves.
      child.kill("SIGKILL");
      child.stdout.destroy();
      child.stderr.destroy();
      reject(unresponsive(socket));
    }, COMMAND_TIMEOUT_MS);
    child.on("error", (error) => reject(commandFailed(error.message)));
    child.on("close", (status) => {
      clearTimeout(timer);
      if (status === 0) resolve(printed.out);
      else reject(commandFailed(printed.error || `its client ended with status ${status}`));
    });
  });
}

/** Opens a window in the tmux that the caller sits in, for a command that needs a terminal and has none. */
export async function openCallersWindow(name: string, argv: readonly string[]): Promise<void> {
  const inside = parseTmuxVariable(process.env.TMUX);
  if (!inside) throw new RadarError("not_a_terminal", "This needs a terminal, or a tmux around it. Run it in one.");
  const variables = Object.entries(basicEnvironment(process.env)).flatMap(([key, value]) => ["-e", `${key}=${value}`]);
  const session = inside.session === "$-1" ? [] : ["-t", `${inside.session}:`];
  await runOnce(findTmux().path, inside.socket, [
    ["new-window", ...session, "-n", literal(name), ...variables, "--", ...argv],
  ]);
}
