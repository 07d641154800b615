// How much a process has written, from /proc. A busy agent is asked five times a second, and opening the file costs
// more than reading it, so it is kept open for as long as that goes on.
import { closeSync, openSync, readSync } from "node:fs";
import type { Written } from "../../model/observation/rhythm.ts";
import { attempt } from "../../model/values.ts";

const KEPT_MS = 10_000;
const MAX_OPEN = 64;

export class WriteCounts {
  private readonly open = new Map<number, number>();
  private readonly buffer = Buffer.alloc(512);

  /** Null if the process has gone, or cannot be read. A descriptor stays with its process, whoever gets the pid. */
  of(pid: number): Written | null {
    const descriptor = this.open.get(pid) ?? attempt(() => openSync(`/proc/${pid}/io`, "r"));
    if (descriptor === null) return null;
    const length = attempt(() => readSync(descriptor, this.buffer, 0, this.buffer.length, 0)) ?? 0;
    if (!this.open.has(pid)) this.keep(pid, descriptor);
    const counts = /wchar: (\d+)\n.*\nsyscw: (\d+)/.exec(this.buffer.toString("latin1", 0, length));
    return counts && { bytes: Number(counts[1]), writes: Number(counts[2]) };
  }

  private keep(pid: number, descriptor: number): void {
    if (this.open.size === 0) setTimeout(() => this.closeAll(), KEPT_MS).unref();
    if (this.open.size < MAX_OPEN) this.open.set(pid, descriptor);
    else closeSync(descriptor);
  }

  private closeAll(): void {
    for (const descriptor of this.open.values()) closeSync(descriptor);
    this.open.clear();
  }
}
