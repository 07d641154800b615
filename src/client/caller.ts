import type { Params } from "../protocol/methods.ts";

/** Where this process sits, for requests that act on the caller's own multiplexer. */
export function callerPlace(): Params<"radar.view.open">["caller"] {
  const { TMUX, TMUX_PANE, HERDR_SOCKET_PATH: socket, HERDR_PANE_ID: pane } = process.env;
  return { tmux: TMUX || undefined, pane: TMUX_PANE || undefined, ...(socket && pane && { herdr: { socket, pane } }) };
}

export function callerVariables(): Record<string, string> {
  return { ...process.env } as Record<string, string>;
}
