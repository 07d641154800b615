import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Params, Results } from "../../../protocol/methods.ts";
import { until } from "../../../system/until.ts";
import type { RegistryEvent } from "../protocol.ts";

const KEPT_EVENTS = 4096;

/** The registry's recent events, in memory. Each run of the daemon is a new epoch. */
export class Journal {
  private readonly epoch = randomUUID();
  private events: RegistryEvent[] = [];
  private tail = 0;
  private readonly readers = new EventEmitter().setMaxListeners(0);

  append(kind: string, about: Omit<RegistryEvent, "seq" | "kind" | "at">): void {
    this.events.push({ seq: ++this.tail, kind, at: new Date().toISOString(), ...about });
    if (this.events.length >= 2 * KEPT_EVENTS) this.events = this.events.slice(-KEPT_EVENTS);
    this.readers.emit("changed");
  }

  async read({
    after = 0,
    epoch: given,
    limit = 100,
    wait_ms = 0,
  }: Params<"events.read">): Promise<Results["events.read"]> {
    const { epoch } = this;
    const foreign = given !== undefined && given !== epoch;
    if (!foreign && wait_ms > 0) await until(this.readers, () => after !== this.tail, undefined, wait_ms);
    const { tail } = this;
    const earliest = this.events[0]?.seq ?? tail + 1;
    if (foreign || after > tail || after + 1 < earliest)
      return { cursor_expired: { epoch, cursor: { epoch, sequence: tail }, earliest } };
    const events = this.events.slice(after + 1 - earliest, after + 1 - earliest + limit);
    const sequence = after + events.length;
    return { epoch, events, cursor: { epoch, sequence }, tail, more: sequence < tail, earliest };
  }
}
