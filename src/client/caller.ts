import type { Params } from "../protocol/methods.ts";

/** Where this process sits, for requests that act on the caller's own tmux. */
export function callerPlace(): Params<"radar.view.open">["caller"] {
  return { tmux: process.env.TMUX || undefined, pane: process.env.TMUX_PANE || undefined };
}

export function callerVariables(): Record<string, string> {
  return { ...process.env } as Record<string, string>;
}
