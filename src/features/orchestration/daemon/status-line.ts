// Keeps every agent's Running, Idle, Failed or Needs input in the status line of Radar's own server.
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { ambientLine, ambientOf, ambientWord } from "../../../model/status.ts";
import { Debouncer } from "../../../system/clock.ts";
import type { Family } from "./family.ts";

const DRAW_AFTER_MS = 250;
const ROOM = 120;

export class StatusLine {
  private readonly services: Services;
  private readonly family: Family;
  private readonly shown = new WeakMap<AgentRecord, string>();
  readonly draw: Debouncer;
  private closed = false;

  constructor(services: Services, family: Family) {
    this.services = services;
    this.family = family;
    this.draw = new Debouncer(services.clock, DRAW_AFTER_MS, () => this.closed || this.drawNow());
    services.fleet.follow(null, () => this.draw.soon());
    services.fleet.follow((record) => {
      const now = `${record.name} ${ambientWord(record)}`;
      if (this.shown.get(record) !== now) this.draw.soon();
      this.shown.set(record, now);
    });
  }

  /** Nobody would keep the line true. */
  async close(): Promise<void> {
    this.closed = true;
    await this.services.observer.servers.own.mux.setStatus("Radar's daemon is stopped").catch(() => {});
  }

  private drawNow(): void {
    const { fleet, observer } = this.services;
    const agents = fleet.all().map(({ id, name, state, reason, failure }) => ({
      id,
      name,
      state,
      reason,
      failure,
      parent: this.family.parentOf(id)?.id,
    }));
    // A server that is not running has no status line.
    observer.servers.own.mux.setStatus(ambientLine(ambientOf(agents), ROOM)).catch(() => {});
  }
}
