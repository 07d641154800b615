// A pseudo-terminal, which Node cannot make and a transport such as `docker exec -i` does not give.
// It is the one pane of a throwaway tmux server, whose control client passes bytes through both ways.
import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { LineSplitter } from "../../protocol/framing.ts";
import { shellQuote } from "../../system/programs.ts";
import type { PaneSize } from "../multiplexer.ts";
import { findTmux } from "./install.ts";
import { uniqueName } from "./names.ts";

const KEYS_PER_COMMAND = 256;
// tmux can drop the last output of a program that exits, so the status travels in the output and the pane stays.
const WRAPPER = `trap : INT; (eval "$RADAR_PTY_COMMAND"); printf '\\033]radar-exit;%s\\007' $?; exec cat >/dev/null`;

const EXIT = /\x1b\]radar-exit;(\d+)\x07/;
/** This server answers them. If the real terminal did too, its answers would arrive as typing. */
const QUERIES = /\x1b\[(>?0?c|>0?q|\??\d*n|1[4-9]t|\??\d+\$p)|\x1b\](1[012]|4;\d+);\?(\x07|\x1b\\)/g;
const UNFINISHED = /\x1b(\[[\d;?>$]{0,16}|\][\w;?-]{0,16}\x1b?)?$/;

/** Takes output in any pieces, one character to a byte, and gives what the real terminal should get. */
export class OutputFilter {
  /** Set once the program has ended. */
  status: number | null = null;
  private held = "";

  push(bytes: string): string {
    if (this.status !== null) return "";
    const text = this.held + bytes;
    const exit = EXIT.exec(text);
    if (exit) this.status = Number(exit[1]);
    const end = exit?.index ?? UNFINISHED.exec(text)?.index ?? text.length;
    this.held = text.slice(end);
    return text.slice(0, end).replace(QUERIES, "");
  }
}

interface PtyOptions {
  /** A private folder for its socket. */
  folder: string;
  size: PaneSize;
  cwd: string;
  env: Record<string, string>;
  onData(bytes: Buffer): void;
  onExit(status: number): void;
}

interface Pty {
  /** Pause it to hold the program's output back. */
  source: Readable;
  write(bytes: Buffer): void;
  resize(size: PaneSize): void;
  close(): void;
}

export function openPty(argv: readonly string[], { folder, size, cwd, env, onData, onExit }: PtyOptions): Pty {
  const socket = join(folder, uniqueName("pty"));
  // The bytes end up on another machine's terminal, whose own name may be unknown here. Every one imitates this.
  const command = `unset TMUX TMUX_PANE RADAR_PTY_COMMAND; TERM=xterm-256color exec ${argv.map(shellQuote).join(" ")}`;
  const session = ["new-session", "-x", String(size.columns), "-y", String(size.rows), "--", "/bin/sh", "-c", WRAPPER];
  const client = spawn(findTmux().path, ["-u", "-f", "/dev/null", "-S", socket, "-C", ...session], {
    cwd,
    env: { ...env, RADAR_PTY_COMMAND: command },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const order = (line: string): void => void client.stdin.write(`${line}\n`);
  const resize = ({ columns, rows }: PaneSize): void => order(`refresh-client -C ${columns},${rows}`);
  const close = (): void => {
    if (client.stdin.writable) client.stdin.end("kill-server\n");
    client.stdout.resume();
    rmSync(socket, { force: true });
  };
  client.stdin.on("error", () => {});
  // However this process dies, the server goes with its client.
  order("set -s exit-unattached on");
  resize(size);

  const [lines, filter] = [new LineSplitter(), new OutputFilter()];
  client.stdout.on("data", (chunk: Buffer) => {
    if (filter.status !== null) return;
    let output = "";
    for (const line of lines.push(chunk)) {
      const escaped = /^%output %\d+ (.*)$/s.exec(line?.toString("latin1") ?? "")?.[1] ?? "";
      output += filter.push(
        escaped.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))),
      );
    }
    if (output) onData(Buffer.from(output, "latin1"));
    if (filter.status !== null) close();
  });
  client.on("error", () => {});
  client.on("close", () => {
    rmSync(socket, { force: true });
    onExit(filter.status ?? 1);
  });

  return {
    source: client.stdout,
    resize,
    close,
    write(bytes) {
      for (let at = 0; at < bytes.length; at += KEYS_PER_COMMAND)
        order(`send-keys -H ${bytes.toString("hex", at, at + KEYS_PER_COMMAND).replace(/../g, "$& ")}`);
    },
  };
}
