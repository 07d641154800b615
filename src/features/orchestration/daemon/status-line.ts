// Keeps every agent's Running, Idle, Failed or Needs input in the status line of Radar's own server.

import type { Core } from "../../../daemon/core.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { ambientLine, ambientOf, ambientWord } from "../../../model/status.ts";
import type { Family } from "./family.ts";

const DRAW_AFTER_MS = 250;
const ROOM = 120;

export class StatusLine {
  private readonly core: Core;
  private readonly family: Family;
  private readonly shown = new WeakMap<AgentRecord, string>();
  private timer: NodeJS.Timeout | undefined;

  constructor(core: Core, family: Family) {
    this.core = core;
    this.family = family;
    core.fleet.follow(null, () => this.drawSoon());
    core.fleet.follow((record) => {
      const now = `${record.name} ${ambientWord(record)}`;
      if (this.shown.get(record) !== now) this.drawSoon();
      this.shown.set(record, now);
    });
  }

  drawSoon(): void {
    this.timer ??= setTimeout(() => this.draw(), DRAW_AFTER_MS).unref();
  }

  /** Nobody would keep the line true. */
  async close(): Promise<void> {
    // The timer stays set, so that no other is made.
    this.drawSoon();
    clearTimeout(this.timer);
    await this.core.observer.servers.own.mux.setStatus("Radar's daemon is stopped").catch(() => {});
  }

  private draw(): void {
    const { fleet, observer } = this.core;
    this.timer = undefined;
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
