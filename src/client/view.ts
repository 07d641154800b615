import { spawn } from "node:child_process";
import { RadarError } from "../model/errors.ts";
import type { Params } from "../protocol/methods.ts";
import type { View } from "../protocol/views.ts";
import { endWithThisProcess } from "../system/standby.ts";
import { callerPlace } from "./caller.ts";
import type { Client } from "./client.ts";

/** Asks the daemon for a way to see an agent. If `how` is `attach`, hand the result to `runView`. */
export async function openView(client: Client, agent: string, mode: Params<"radar.view.open">["mode"]): Promise<View> {
  return (await client.call("radar.view.open", { agent, mode, caller: callerPlace() })).view;
}

/**
 * Gives this terminal to a tmux client until the user comes back or `signal` aborts.
 * The caller must have stopped reading standard input, or it would steal keys.
 */
export async function runView(client: Client, view: View, signal?: AbortSignal): Promise<void> {
  const [program = "", ...args] = view.argv;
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
  const status = await new Promise((resolve) => child.on("close", resolve));
  signal?.removeEventListener("abort", leave);
  if (view.id) await client.call("radar.view.close", { id: view.id }).catch(() => {});
  if (status !== 0 && complaint) throw new RadarError("attach_failed", `tmux could not attach: ${complaint.trim()}`);
}
