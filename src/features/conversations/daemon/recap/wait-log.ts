// Records when each agent waited for its user. It writes once as a wait ends, and has no timer.
import type { Services } from "../../../../daemon/services.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import { Collection } from "../../../../store/collection.ts";
import {
  isWaitState,
  NO_WAITS,
  type Waited,
  type WaitState,
  type Waits,
  waitedSince,
  withSpan,
} from "../../model/waits.ts";

interface Watch {
  /** When recording first began. */
  began: number;
  /** The last time at which a daemon is known to have run. */
  ranAt: number;
}

export class WaitLog {
  private readonly waits: Collection<Waits>;
  private readonly watches: Collection<Watch>;
  private readonly watch: Watch;
  /** The waits that go on. An agent's own record holds the same, so they outlast a restart. */
  private readonly open = new Map<string, { state: WaitState; from: number }>();
  private hasStarted = false;

  constructor(private readonly services: Pick<Services, "db" | "fleet" | "clock">) {
    const { db, fleet, clock } = services;
    [this.waits, this.watches] = [new Collection(db, "waits"), new Collection(db, "wait-watch")];
    this.watch = this.watches.get("") ?? { began: clock.now(), ranAt: 0 };
    for (const record of fleet.all()) {
      this.follow(record);
      this.watch.ranAt = Math.max(this.watch.ranAt, record.since);
    }
    fleet.follow(
      (record) => this.follow(record),
      ({ id }) => {
        this.open.delete(id);
        this.waits.remove(id);
      },
    );
  }

  start(): void {
    this.hasStarted = true;
    this.noteRunning();
  }

  noteRunning(): void {
    if (this.hasStarted) this.watches.put("", { ...this.watch, ranAt: this.services.clock.now() });
  }

  waited({ id, createdAt }: AgentRecord, since: number): Waited {
    const [stored, open, { began }] = [this.waits.get(id) ?? NO_WAITS, this.open.get(id), this.watch];
    const all = open ? withSpan(stored, [open.state, open.from, this.services.clock.now()]) : stored;
    return waitedSince(all, since, createdAt < began ? began : 0);
  }

  private follow({ id, state, since }: AgentRecord): void {
    const open = this.open.get(id);
    if (open?.state === state) return;
    if (isWaitState(state)) this.open.set(id, { state, from: since });
    else this.open.delete(id);
    if (!open) return;
    // It ended while no daemon ran, at a time that nobody saw.
    const to = this.hasStarted ? since : Math.min(since, this.watch.ranAt);
    if (to > open.from) this.waits.put(id, withSpan(this.waits.get(id) ?? NO_WAITS, [open.state, open.from, to]));
  }
}
