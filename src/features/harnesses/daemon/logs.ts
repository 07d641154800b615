// Harnesses' logs. tmux writes them through assets/log.sh, and the daemon only reads, a page at a time.

import { appendFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Secrets } from "../../../model/censor.ts";
import { RadarError } from "../../../model/errors.ts";
import { pipeOwnPane } from "../../../mux/tmux/syntax.ts";
import type { Results } from "../../../protocol/methods.ts";
import { ensurePrivateFolder, listFolder, readRange } from "../../../system/files.ts";
import { shellQuote } from "../../../system/programs.ts";
import { logLines } from "../model/log-text.ts";

type Page = Results["radar.harness.logs"];

interface Segment {
  number: number;
  size: number;
  writtenAt: number;
}

const PAGE_BYTES = 256 << 10;
const MAX_TAIL_BYTES = 2 << 20;
/** A follower gets an unfinished line once nothing has been added to it for this long. */
const QUIET_MS = 500;
const NEWLINE = 10;

export class Log {
  constructor(readonly folder: string) {}

  /** Marks the start of a run, and returns the shell line by which its pane joins the log. */
  open(tmux: string, assets: string, secrets: Secrets, secretsFile: string): string {
    ensurePrivateFolder(this.folder);
    const newest = this.segments().at(-1);
    const midLine = !!newest?.size && this.bytes(newest.number, newest.size - 1, 1)[0] !== NEWLINE;
    const mark = `${midLine ? "\n" : ""}── started ${new Date().toISOString()} ──\n`;
    appendFileSync(this.path(newest?.number ?? 1), mark, { mode: 0o600 });
    const writer = ["/bin/sh", join(assets, "log.sh"), this.folder];
    if (secrets.length === 0) return pipeOwnPane(tmux, [writer]);

    writeFileSync(secretsFile, JSON.stringify(secrets), { mode: 0o600 });
    const mask = [process.execPath, "--max-semi-space-size=1", join(assets, "log-mask.js"), secretsFile];
    const file = shellQuote(secretsFile);
    // tmux drops what its reader has not taken when a pane closes, so a quick program must not outrun Node's start.
    const ready = `n=0; while [ -e ${file} ] && [ $((n += 1)) -lt 500 ]; do sleep 0.02; done; rm -f ${file}`;
    return `${pipeOwnPane(tmux, [mask, writer])}; ${ready}`;
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** From the oldest byte that is kept, if `cursor` is absent or older. */
  page(cursor: string | undefined, follow: boolean): Page {
    const [, number, offset] = /^(\d{1,15}):(\d{1,15})$/.exec(cursor ?? "0:0") ?? [];
    if (number === undefined) throw new RadarError("bad_params", "cursor must be one that an earlier page gave.");
    const segments = this.segments().filter((segment) => segment.number >= Number(number));
    const [first] = segments;
    if (!first) return { text: "", cursor: cursor ?? "0:0", more: false };
    const start = first.number === Number(number) ? Math.min(Number(offset), first.size) : 0;
    return this.read(segments, start, PAGE_BYTES, follow).page;
  }

  tail(count: number, follow: boolean): Page {
    const segments = this.segments().slice(-2);
    if (segments.length === 0) return { text: "", cursor: "0:0", more: false };
    const total = segments.reduce((sum, { size }) => sum + size, 0);
    for (let length = MAX_TAIL_BYTES >> 6; ; length *= 4) {
      const { page, lines } = this.read(segments, Math.max(0, total - length), length, follow);
      // The first line may have been cut.
      const whole = length < total && lines.length > 1 ? lines.slice(1) : lines;
      if (whole.length >= count || length >= Math.min(total, MAX_TAIL_BYTES))
        return { ...page, text: textOf(whole.slice(-count)) };
    }
  }

  /** Takes the segments as one stream, and stops at the end of a line where it can. */
  private read(segments: Segment[], start: number, most: number, follow: boolean): { page: Page; lines: string[] } {
    const pieces: Buffer[] = [];
    let base = 0;
    for (const { number, size } of segments) {
      const [from, to] = [Math.max(start - base, 0), Math.min(start + most - base, size)];
      if (to > from) pieces.push(this.bytes(number, from, to - from));
      base += size;
    }
    const bytes = Buffer.concat(pieces);
    const more = start + most < base;
    const growing = follow && Date.now() < (segments.at(-1)?.writtenAt ?? 0) + QUIET_MS;
    const lineEnd = bytes.lastIndexOf(NEWLINE) + 1;
    // A full-screen program may never end a line. Then the cut comes before a control sequence.
    const forced = bytes.length >= most ? Math.max(bytes.lastIndexOf(0x1b), 0) || bytes.length : 0;
    const length = more || growing ? lineEnd || forced : bytes.length;
    const lines = logLines(bytes.toString("utf8", 0, length));
    return { lines, page: { text: textOf(lines), cursor: cursorAt(segments, start + length), more } };
  }

  private path(number: number): string {
    return join(this.folder, `${number}.log`);
  }

  private segments(): Segment[] {
    const numbers = listFolder(this.folder).flatMap((name) =>
      /^\d+\.log$/.test(name) ? Number.parseInt(name, 10) : [],
    );
    return numbers
      .sort((a, b) => a - b)
      .flatMap((number) => {
        const stat = statSync(this.path(number), { throwIfNoEntry: false });
        return stat ? { number, size: stat.size, writtenAt: stat.mtimeMs } : [];
      });
  }

  /** Nothing, if the file has been rotated away meanwhile. */
  private bytes(number: number, from: number, length: number): Buffer {
    try {
      return readRange(this.path(number), from, length);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).syscall === "open") return Buffer.alloc(0);
      throw error;
    }
  }
}

const textOf = (lines: readonly string[]): string => (lines.length > 0 ? `${lines.join("\n")}\n` : "");

function cursorAt([first, ...later]: readonly Segment[], offset: number): string {
  if (!first) return "0:0";
  return offset >= first.size && later.length > 0 ? cursorAt(later, offset - first.size) : `${first.number}:${offset}`;
}
