import { spawn } from "node:child_process";
import { RadarError } from "../model/errors.ts";
import type { Params } from "../protocol/methods.ts";
import type { View } from "../protocol/views.ts";
import { endWithThisProcess } from "../system/end-with-parent.ts";
import { colourDepth } from "../terminal/style.ts";
import { callerPlace } from "./caller.ts";

/** What the daemon must know of this terminal to show a view on it. */
export function thisTerminal(): Pick<Params<"radar.view.open">, "caller" | "true_colour"> {
  return { caller: callerPlace(), true_colour: colourDepth(process.env) === "true" };
}

/**
 * Gives this terminal to a tmux client until the user comes back or `signal` aborts, and returns the status to pass to
 * `radar.view.close`. The caller must have stopped reading standard input, or it would steal keys.
 */
export async function runView({ argv: [program = "", ...args] }: View, signal?: AbortSignal): Promise<number> {
  const child = spawn(program, args, {
    stdio: ["inherit", "inherit", "pipe"],
    env: { ...process.env, TMUX: undefined },
  });
  // If this process is killed, its client must not stay to fight the shell for the terminal.
  endWithThisProcess(child, "TERM");
  const leave = (): boolean => child.kill();
  signal?.addEventListener("abort", leave);
  let complaint = "";
  child.stderr.on("data", (chunk: Buffer) => {
    complaint += chunk;
  });
  child.on("error", (error) => {
    complaint = error.message;
  });
  const status = await new Promise<number | null>((resolve) => child.on("close", resolve));
  signal?.removeEventListener("abort", leave);
  if (status !== 0 && complaint) throw new RadarError("attach_failed", `tmux could not attach: ${complaint.trim()}`);
  return status ?? 0;
}
