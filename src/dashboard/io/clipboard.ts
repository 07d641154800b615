// OSC 52. tmux by default drops it from a program in a pane or a popup, so there tmux is asked to send it.
import { execFile } from "node:child_process";
import { RadarError } from "../../model/errors.ts";
import { attempt } from "../../model/values.ts";
import { findTmux, parseTmuxVariable } from "../../mux/tmux/install.ts";
import { COMMAND_TIMEOUT_MS } from "../../mux/tmux/transport.ts";

/** What tmux printed, or null if it failed. It finds the caller's client by `TMUX` and `TMUX_PANE`. */
function tmux(args: string[], input = ""): Promise<string | null> {
  const binary = attempt(() => findTmux().path);
  return new Promise((resolve) => {
    if (!binary) return resolve(null);
    const limits = { timeout: COMMAND_TIMEOUT_MS, killSignal: "SIGKILL" } as const;
    const child = execFile(binary, ["-N", ...args], limits, (error, output) => resolve(error ? null : output));
    child.stdin?.on("error", () => {}).end(input);
  });
}

export async function sendToClipboard(text: string, send: (sequence: string) => void): Promise<void> {
  const isInTmux = !!parseTmuxVariable(process.env.TMUX);
  const info = isInTmux ? await tmux(["load-buffer", "-w", "-", ";", "show-messages", "-T"], text) : null;
  if (info === null) send(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  else if (!/\bMs: \(string\)/.test(info))
    throw new RadarError(
      "unsupported",
      `It is in tmux's paste buffer only. For the clipboard too, add to tmux.conf: set -as terminal-features ',*:clipboard'`,
    );
}
