import type { Frame, Point, Size } from "./frame.ts";
import { type Input, InputDecoder } from "./input.ts";
import { render, retouch } from "./render.ts";
import { colourDepth } from "./style.ts";

// Alternate screen, hidden cursor, no wrapping, bracketed paste, mouse buttons in SGR form; then their undoing.
const TAKE = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[?1000h\x1b[?1002h\x1b[?1006h";
const GIVE_BACK = "\x1b[?1006l\x1b[?1002l\x1b[?1000l\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l";
const ASK_BACKGROUND = "\x1b]11;?\x1b\\";

const ENDING_SIGNALS = ["SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT"] as const;
type EndingSignal = (typeof ENDING_SIGNALS)[number];

interface SessionListener {
  onInput(input: Input): void;
  onBackground(light: boolean): void;
  /** The screen must be drawn afresh, perhaps at a new size. */
  onResize(size: Size): void;
  /** The process was told to end, or its terminal has gone. The listener should `close` the session. */
  onEnd(signal: EndingSignal): void;
}

export function terminalSize(): Size {
  return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
}

/** Holds this process's terminal for a full-screen program, and gives it back however the process ends. */
export class TerminalSession {
  private readonly decoder = new InputDecoder();
  private readonly depth = colourDepth(process.env);
  private readonly cleanups: (() => void)[] = [];
  private mode: "held" | "released" | "closed" = "released";
  private shown: Frame | null = null;
  private patience: NodeJS.Timeout | undefined;

  constructor(private readonly listener: SessionListener) {
    // Node emits this before it prints an uncaught exception, so the trace lands on the ordinary screen.
    this.listen(process, "exit", () => this.close());
    for (const signal of ENDING_SIGNALS) this.listen(process, signal, () => listener.onEnd(signal));
    this.listen(process, "SIGTSTP", this.onStopSignal);
    this.listen(process, "SIGCONT", () => this.retake());
    this.listen(process.stdout, "resize", () => this.invalidate());
    this.listen(process.stdin, "data", (chunk: string) => this.deliver(this.decoder.push(chunk)));
    const hangUp = (): void => {
      if (this.mode !== "closed") listener.onEnd("SIGHUP");
    };
    // These stay on: a terminal that has gone also fails the writes that restore it, and says so later.
    process.stdin.on("end", hangUp).on("error", hangUp).setEncoding("utf8");
    process.stdout.on("error", hangUp);
    this.decoder.onBackground = (light) => listener.onBackground(light);
    this.take();
    this.send(ASK_BACKGROUND);
  }

  /** False while a child has the terminal, and after `close`. */
  get visible(): boolean {
    return this.mode === "held";
  }

  /** The frame must not be changed afterwards: the next one is compared with it. */
  show(frame: Frame): void {
    if (!this.visible) return;
    this.send(render(this.shown, frame, this.depth));
    this.shown = frame;
  }

  /** Changes a few cells of the frame on show. */
  retouch(cells: readonly (Point & { glyph: string })[]): void {
    if (this.visible && this.shown) this.send(retouch(this.shown, cells, this.depth));
  }

  /** Writes a sequence that draws nothing, such as a bell, even while a child has the terminal. */
  send(sequence: string): void {
    if (sequence !== "" && this.mode !== "closed") process.stdout.write(sequence);
  }

  /** Lends the terminal to a child for as long as `use` runs. */
  async lend<T>(use: () => Promise<T>): Promise<T> {
    this.release();
    try {
      return await use();
    } finally {
      this.take();
      this.invalidate();
    }
  }

  /** Does what Ctrl-z does in a shell, and returns after `fg`. */
  suspend(): void {
    const held = this.visible;
    this.release();
    process.off("SIGTSTP", this.onStopSignal);
    // The whole process group, or a wrapper such as `npm start` would keep the shell waiting.
    process.kill(0, "SIGTSTP");
    process.on("SIGTSTP", this.onStopSignal);
    if (held) this.take();
    // A stopped job is not told of resizes. This makes Node ask again.
    process.kill(process.pid, "SIGWINCH");
    this.invalidate();
  }

  close(): void {
    this.release();
    this.mode = "closed";
    for (const cleanup of this.cleanups.splice(0)) cleanup();
  }

  private readonly onStopSignal = (): void => this.suspend();

  private take(): void {
    if (this.mode !== "released") return;
    this.mode = "held";
    process.stdin.setRawMode(true).resume();
    this.send(TAKE);
  }

  private release(): void {
    if (this.mode !== "held") return;
    this.mode = "released";
    clearTimeout(this.patience);
    this.decoder.flush();
    this.send(GIVE_BACK);
    // Unless paused, Node would steal keys from whoever has the terminal next.
    process.stdin.setRawMode(false).pause();
  }

  /** After SIGSTOP, which cannot be caught, the shell will have reset the terminal's modes. */
  private retake(): void {
    if (!this.visible) return;
    this.release();
    this.take();
    this.invalidate();
  }

  private invalidate(): void {
    this.shown = null;
    if (this.visible) this.listener.onResize(terminalSize());
  }

  private deliver(inputs: Input[]): void {
    clearTimeout(this.patience);
    const { patienceMs } = this.decoder;
    if (patienceMs !== null) this.patience = setTimeout(() => this.deliver(this.decoder.flush()), patienceMs);
    for (const input of inputs) if (this.visible) this.listener.onInput(input);
  }

  private listen(emitter: NodeJS.EventEmitter, event: string, handler: (chunk: string) => void): void {
    emitter.on(event, handler);
    this.cleanups.push(() => emitter.off(event, handler));
  }
}
