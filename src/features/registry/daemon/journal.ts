import { randomUUID } from "node:crypto";
import type { Params, Results } from "../../../protocol/methods.ts";
import type { RegistryEvent } from "../protocol.ts";

const KEPT_EVENTS = 4096;

/** The registry's recent events, in memory. Each run of the daemon is a new epoch. */
export class Journal {
  private readonly epoch = randomUUID();
  private events: RegistryEvent[] = [];
  private tail = 0;
  private readonly readers = new Set<() => void>();

  append(kind: string, about: Omit<RegistryEvent, "seq" | "kind" | "at">): void {
    this.events.push({ seq: ++this.tail, kind, at: new Date().toISOString(), ...about });
    if (this.events.length >= 2 * KEPT_EVENTS) this.events = this.events.slice(-KEPT_EVENTS);
    for (const wake of this.readers) wake();
  }

  async read({
    after = 0,
    epoch: given,
    limit = 100,
    wait_ms = 0,
  }: Params<"events.read">): Promise<Results["events.read"]> {
    const { epoch } = this;
    const foreign = given !== undefined && given !== epoch;
    if (!foreign && after === this.tail && wait_ms > 0) await this.nextEvent(wait_ms);
    const { tail } = this;
    const earliest = this.events[0]?.seq ?? tail + 1;
    if (foreign || after > tail || after + 1 < earliest)
      return { cursor_expired: { epoch, cursor: { epoch, sequence: tail }, earliest } };
    const events = this.events.slice(after + 1 - earliest, after + 1 - earliest + limit);
    const sequence = after + events.length;
    return { epoch, events, cursor: { epoch, sequence }, tail, more: sequence < tail, earliest };
  }

  private nextEvent(waitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.readers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, waitMs);
      this.readers.add(wake);
    });
  }
}
