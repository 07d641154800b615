import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { RadarError } from "../../model/errors.ts";
import { endWithThisProcess } from "../../system/end-with-parent.ts";
import { basicEnvironment } from "../../system/environment.ts";
import { spawn } from "../../system/spawn.ts";
import { bufferDecoder, type Decoder, PROBE, throughBuffer } from "./capture.ts";
import { type Command, MARK, script } from "./syntax.ts";
import { COMMAND_TIMEOUT_MS, commandFailed, unresponsive } from "./transport.ts";

const END_OF_REPLY = `${MARK}end`;

interface Reply {
  output: string;
  complaint: string | null;
}

/** Reads control-mode output. A request yields any number of blocks, so each is followed by a marker. */
export class ControlParser {
  /** Sees what each command printed, with its place in its request. */
  rewrite = (printed: string, _place: number): string => printed;
  private place = 0;
  private rest = "";
  /** The `T N F` of the open block. A screen can hold `%end`, but not with these. */
  private guard: string | null = null;
  private block: string[] = [];
  private reply: Reply = { output: "", complaint: null };

  constructor(
    private readonly onReply: (reply: Reply) => void,
    private readonly onNotification: (line: string) => void,
  ) {}

  push(text: string): void {
    const lines = (this.rest + text).split("\n");
    this.rest = lines.pop() ?? "";
    for (const line of lines) {
      if (this.guard === null) {
        if (line.startsWith("%begin ")) this.guard = line.slice("%begin ".length);
        else this.onNotification(line);
      } else if (line[0] === "%" && (line === `%end ${this.guard}` || line === `%error ${this.guard}`)) {
        this.endBlock(line.startsWith("%error"));
      } else this.block.push(line);
    }
  }

  private endBlock(failed: boolean): void {
    const { block, reply } = this;
    // Flag 0 marks the blocks of hooks, and of the command that started this client.
    const ours = !this.guard?.endsWith(" 0");
    this.block = [];
    this.guard = null;
    if (!ours) return;
    const place = this.place++;
    if (block[0] === END_OF_REPLY) {
      this.place = 0;
      this.reply = { output: "", complaint: null };
      this.onReply(reply);
    } else if (failed) reply.complaint = block.join("\n");
    else if (block.length > 0) reply.output += this.rewrite(`${block.join("\n")}\n`, place);
  }
}

/** One long-lived control-mode client. */
export class ControlClient {
  /** Settles once it has a session, or fails with the reason. */
  readonly attached: Promise<void>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly waiting: { settle(reply: Reply | Error): void; shown: number[] }[] = [];
  private decode: Decoder | null = null;
  private stalled = false;
  private ended: Error | null = null;

  constructor(
    binary: string,
    private readonly socket: string,
    args: readonly string[],
    onChange: (line?: string) => void,
  ) {
    this.child = spawn(binary, ["-u", "-S", socket, "-C", ...args], { cwd: "/", env: basicEnvironment(process.env) });
    // With its reader dead it would wait for ever to flush its output, and keep its server from exiting.
    endWithThisProcess(this.child, "KILL");
    let complaint = "";
    this.attached = new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => reject(unresponsive(socket)), COMMAND_TIMEOUT_MS);
      const parser = new ControlParser(
        (reply) => {
          this.stalled = false;
          this.waiting.shift()?.settle(reply);
        },
        (line) => {
          if (line.startsWith("%session-changed")) {
            clearTimeout(timer);
            resolve();
          }
          if (!line.startsWith("%paste-buffer-")) onChange(line);
        },
      );
      // A buffer ends with its own line feed, where a printed screen has only tmux's.
      parser.rewrite = (printed, place) =>
        this.decode && this.waiting[0]?.shown.includes(place) ? this.decode(printed).replace(/\n\n$/, "\n") : printed;
      const end = (): void => {
        clearTimeout(timer);
        this.ended = new RadarError("server_gone", `The tmux server at ${socket} went away. ${complaint}`.trim());
        reject(this.ended);
        for (const { settle } of this.waiting.splice(0)) settle(this.ended);
        onChange();
      };
      this.child.stdout.setEncoding("utf8").on("data", (text: string) => parser.push(text));
      this.child.stderr.setEncoding("utf8").on("data", (text: string) => {
        complaint = text;
      });
      this.child.stdin.on("error", () => {});
      this.child.on("error", end).on("close", end);
    }).then(async () => {
      this.decode = bufferDecoder(await this.run(PROBE));
      await this.dropPrompts();
    });
  }

  get alive(): boolean {
    return this.ended === null;
  }

  run(asked: readonly Command[]): Promise<string> {
    const { commands, shown } = this.decode ? throughBuffer(asked) : { commands: asked, shown: [] };
    if (this.ended) return Promise.reject(this.ended);
    // What is sent to a paused server still runs when it wakes, so nothing more is sent until then.
    if (this.stalled) return Promise.reject(unresponsive(this.socket));
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.stalled = true;
        reject(unresponsive(this.socket));
      }, COMMAND_TIMEOUT_MS);
      const settle = (reply: Reply | Error): void => {
        clearTimeout(timer);
        if (reply instanceof Error) reject(reply);
        else if (reply.complaint !== null) reject(commandFailed(reply.complaint));
        else resolve(reply.output);
      };
      this.waiting.push({ settle, shown });
      this.child.stdin.write(`${script(commands)}\ndisplay -p ${END_OF_REPLY}\n`);
    });
  }

  close(): void {
    this.child.kill();
  }

  /** A client that died between loading a prompt and pasting it left its buffer behind. */
  private async dropPrompts(): Promise<void> {
    const names = await this.run([["list-buffers", "-F", "#{buffer_name}"]]);
    for (const name of names.match(/^radar-[0-9a-f]{12}$/gm) ?? []) await this.run([["delete-buffer", "-b", name]]);
  }
}
