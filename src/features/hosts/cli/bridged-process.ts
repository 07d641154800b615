// A program that the bridge runs for another machine, and its output until that is asked for.
import { spawn } from "node:child_process";
import { constants, homedir } from "node:os";
import type { Readable } from "node:stream";
import { openPty } from "../../../mux/tmux/pty.ts";
import type { Params } from "../../../protocol/methods.ts";
import { withoutIdentity } from "../../../system/environment.ts";
import { ensurePrivateFolder, socketFolder } from "../../../system/files.ts";
import { resolvePaths } from "../../../system/paths.ts";
import type { RunOutput } from "../protocol.ts";

const MAX_HELD_BYTES = 256 * 1024;

type Stream = "stdout" | "stderr";
type Written = Omit<Params<"radar.host.write">, "host">;

export class BridgedProcess {
  readonly write: (written: Written) => void;
  readonly close: () => void;
  private readonly sources: Readable[];
  private readonly held: { stream: Stream; chunks: Buffer[] }[] = [];
  private heldBytes = 0;
  private status: number | null = null;
  private readonly readers: ((output: RunOutput) => void)[] = [];

  constructor(argv: readonly string[], { terminal: size, true_colour }: Params<"radar.host.run">) {
    const [cwd, env] = [homedir(), withoutIdentity(process.env)];
    if (size) {
      const folder = socketFolder(resolvePaths());
      ensurePrivateFolder(folder);
      const pty = openPty(argv, {
        folder,
        size,
        cwd,
        // The dashboard shows `user@host` under SSH, which this is as good as.
        env: { SSH_CONNECTION: "radar", LANG: "C.UTF-8", ...env, COLORTERM: true_colour ? "truecolor" : "" },
        onData: (bytes) => this.take("stdout", bytes),
        onExit: (status) => this.end(status),
      });
      this.sources = [pty.source];
      this.close = pty.close;
      this.write = ({ data, terminal }) => {
        if (data) pty.write(Buffer.from(data, "base64"));
        if (terminal) pty.resize(terminal);
      };
      return;
    }
    const [program = "", ...args] = argv;
    const child = spawn(program, args, { cwd, env });
    for (const stream of ["stdout", "stderr"] as const) child[stream].on("data", (bytes) => this.take(stream, bytes));
    child.stdin.on("error", () => {});
    child.on("error", ({ message }) => this.take("stderr", Buffer.from(`radar: ${message}\n`)));
    child.on("close", (status, signal) => this.end(signal ? 128 + constants.signals[signal] : Math.abs(status ?? 1)));
    this.sources = [child.stdout, child.stderr];
    this.close = () => {
      child.kill();
      for (const pipe of [child.stdin, ...this.sources]) pipe.destroy();
    };
    this.write = ({ data, end }) => {
      if (data) child.stdin.write(Buffer.from(data, "base64"));
      if (end) child.stdin.end();
    };
  }

  read(): Promise<RunOutput> {
    return new Promise((resolve) => {
      this.readers.push(resolve);
      this.answerReaders();
    });
  }

  private take(stream: Stream, bytes: Buffer): void {
    const last = this.held.at(-1);
    if (last?.stream === stream) last.chunks.push(bytes);
    else this.held.push({ stream, chunks: [bytes] });
    this.heldBytes += bytes.length;
    this.answerReaders();
  }

  private end(status: number): void {
    this.status = status;
    this.answerReaders();
  }

  private answerReaders(): void {
    while (this.readers.length > 0 && (this.held.length > 0 || this.status !== null)) {
      const next = this.held.shift();
      const bytes = Buffer.concat(next?.chunks ?? []);
      this.heldBytes -= bytes.length;
      this.readers.shift()?.(
        next ? { stream: next.stream, data: bytes.toString("base64") } : { status: this.status ?? 1 },
      );
    }
    for (const source of this.sources) source[this.heldBytes > MAX_HELD_BYTES ? "pause" : "resume"]();
  }
}
