import type { Params } from "../protocol/methods.ts";
import type { Origin } from "../protocol/orchestration.ts";
import { RUN_VARIABLE } from "../system/environment.ts";

/** Where this process sits, for requests that act on the caller's own tmux. */
export function callerPlace(): Params<"radar.view.open">["caller"] {
  return { tmux: process.env.TMUX || undefined, pane: process.env.TMUX_PANE || undefined };
}

export function callerVariables(): Record<string, string> {
  return { ...process.env } as Record<string, string>;
}

/** Whoever started this process is the one calling a tool. */
export function toolOrigin(): Origin {
  return { token: process.env[RUN_VARIABLE] || undefined, pid: process.ppid || undefined, cwd: process.cwd() };
}
