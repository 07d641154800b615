// A person's terminal: a pane of a private tmux server, mirrored into an emulator as its output arrives.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import xterm from "@xterm/headless";

export const [COLUMNS, ROWS] = [120, 40];
export const SIZE = ["-x", String(COLUMNS), "-y", String(ROWS)];
const PATIENCE_MS = 15_000;

export class Terminal {
  #screen = new xterm.Terminal({ cols: COLUMNS, rows: ROWS, allowProposedApi: true });
  #watchers = new Set();
  #mirror;
  /** Everything that the program has written. */
  bytes = 0;

  constructor(installation, name, argv) {
    // The program starts on Enter, so that the mirror misses none of its output.
    const gated = ["/bin/sh", "-c", 'read _; unset TMUX TMUX_PANE; exec "$@"', "sh", ...argv];
    this.pid = Number(
      installation.tmux("terminal", "new-session", "-dP", "-F", "#{pane_pid}", "-s", name, ...SIZE, "--", ...gated),
    );
    // It ends with its server.
    const mirror = spawn("tmux", ["-N", "-u", "-L", "terminal", "-C", "attach", "-t", name], {
      env: installation.env,
      stdio: ["pipe", "pipe", "ignore"],
    });
    this.#mirror = mirror;
    // Bytes, not characters: a line may end in the middle of one.
    createInterface({ input: mirror.stdout.setEncoding("latin1") }).on("line", (line) => {
      if (line.startsWith("%session-changed")) this.startedAt = this.type("\r");
      else if (line.startsWith("%output ")) this.#receive(line.slice(line.indexOf(" ", "%output ".length) + 1));
    });
  }

  /** Returns the time at which it was sent. */
  type(text) {
    const sentAt = performance.now();
    this.#mirror.stdin.write(`send-keys -H ${Buffer.from(text).toString("hex").replace(/../g, "$& ")}\n`);
    return sentAt;
  }

  showsText(text) {
    return this.shows(text, (lines) => lines.some((line) => line.includes(text)));
  }

  /** From typing the keys to the output that shows the text. */
  async timeTo(text, keys) {
    const sentAt = this.type(keys);
    return (await this.showsText(text)) - sentAt;
  }

  lines() {
    const buffer = this.#screen.buffer.active;
    return Array.from({ length: ROWS }, (_, row) => buffer.getLine(buffer.baseY + row).translateToString(true));
  }

  /** Whether the text is on show, and begins in a colour. */
  isColoured(text) {
    const lines = this.lines();
    const row = lines.findIndex((line) => line.includes(text));
    const buffer = this.#screen.buffer.active;
    return (
      row >= 0 &&
      !buffer
        .getLine(buffer.baseY + row)
        .getCell(lines[row].indexOf(text))
        .isFgDefault()
    );
  }

  /** Resolves with the arrival time of the output that made `test` true of the screen's lines. */
  shows(what, test) {
    if (test(this.lines())) return Promise.resolve(performance.now());
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#watchers.delete(watcher);
        reject(new Error(`The terminal never showed ${what}:\n${this.lines().join("\n")}`));
      }, PATIENCE_MS).unref();
      const watcher = (lines, arrivedAt) => {
        if (!test(lines)) return;
        this.#watchers.delete(watcher);
        clearTimeout(timer);
        resolve(arrivedAt);
      };
      this.#watchers.add(watcher);
    });
  }

  #receive(escaped) {
    const arrivedAt = performance.now();
    const bytes = escaped.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
    this.bytes += bytes.length;
    this.#screen.write(Buffer.from(bytes, "latin1"), () => {
      if (this.#watchers.size === 0) return;
      const lines = this.lines();
      for (const watcher of this.#watchers) watcher(lines, arrivedAt);
    });
  }
}
