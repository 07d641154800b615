// Decides when each pane of one server is read: only after it has drawn, and at a bounded rate.

import type { FSWatcher } from "node:fs";
import type { PaneInfo } from "../../mux/multiplexer.ts";
import { type Clock, ClockSetbacks } from "../../system/clock.ts";
import { tryWatch } from "../../system/watch.ts";

interface Sampled {
  info: PaneInfo;
  watcher: FSWatcher | null;
  lookedAt: number;
  /** It has changed at every look of late, so it is read on the beat and no watch is kept. */
  streaming: boolean;
}

export interface Looker {
  /** The least time between two looks at this pane. */
  paceOf(pane: string): number;
  /** Asked at each beat of a pane that keeps drawing. True if this look can be left out. */
  repeats(pane: string): boolean;
  /** Reads these panes, and returns those that had changed. */
  look(panes: string[]): Promise<Set<string>>;
}

/** Lets a frame that has begun be finished. */
const FRAME_MS = 4;
/** A timer can fire this much before its time. */
export const EARLY_MS = 1;
const MAX_TIMER_MS = 60_000;

export class PaneSampler {
  private readonly panes = new Map<string, Sampled>();
  private readonly due = new Map<string, number>();
  private timer: NodeJS.Timeout | undefined;
  private timerAt = Number.POSITIVE_INFINITY;
  private looking = false;
  private readonly setbacks: ClockSetbacks;

  constructor(
    private readonly looker: Looker,
    private readonly watchesTerminals: boolean,
    private readonly clock: Clock,
  ) {
    this.setbacks = new ClockSetbacks(clock);
  }

  /** Follows the panes of a new inventory, and no others. */
  follow(panes: ReadonlyMap<string, PaneInfo>): void {
    this.followClock();
    for (const [id, { info, watcher }] of this.panes) {
      const now = panes.get(id);
      // A dead pane's terminal device goes to the next new pane.
      if (now?.pid === info.pid && now.tty === info.tty && now.dead === info.dead) continue;
      watcher?.close();
      this.panes.delete(id);
      this.due.delete(id);
    }
    for (const [id, info] of panes) {
      const pane = this.panes.get(id) ?? { info, watcher: null, lookedAt: 0, streaming: false };
      this.panes.set(id, Object.assign(pane, { info }));
      // This catches what a watch cannot: writes through /dev/tty, and everything where there are no watches.
      if (info.activityAt + 1000 > pane.lookedAt) this.drew(id, pane);
    }
    // A timer does not run while the machine sleeps.
    this.arm(true);
  }

  /** Asks for a look no later than `at`. */
  want(id: string, at: number): void {
    if (!this.panes.has(id) || at >= (this.due.get(id) ?? Number.POSITIVE_INFINITY)) return;
    this.due.set(id, at);
    if (at < this.timerAt) this.arm(false);
  }

  private followClock(): void {
    const ms = this.setbacks.take();
    if (ms === 0) return;
    for (const [id, pane] of this.panes) {
      pane.lookedAt -= ms;
      this.due.set(id, this.clock.now());
    }
  }

  private drew(id: string, pane: Sampled): void {
    const pace = this.looker.paceOf(id);
    const now = this.clock.now();
    // After a quiet spell, at once. Otherwise on a shared beat, so that busy panes are read in one request.
    const beat = (Math.floor((now + EARLY_MS) / pace) + 1) * pace;
    this.want(id, now - pane.lookedAt > pace && !pane.streaming ? now + FRAME_MS : beat);
  }

  private watch(id: string, pane: Sampled): void {
    if (pane.watcher || pane.streaming || pane.info.dead || !this.watchesTerminals) return;
    pane.watcher = tryWatch(pane.info.tty, () => {
      pane.watcher?.close();
      pane.watcher = null;
      this.drew(id, pane);
    });
  }

  private arm(afresh: boolean): void {
    if (this.looking) return;
    this.followClock();
    let next = Number.POSITIVE_INFINITY;
    for (const at of this.due.values()) next = Math.min(next, at);
    if (next === this.timerAt && !afresh) return;
    clearTimeout(this.timer);
    this.timerAt = next;
    if (this.due.size > 0)
      this.timer = setTimeout(() => void this.tick(), Math.min(next - this.clock.now(), MAX_TIMER_MS));
  }

  private async tick(): Promise<void> {
    this.followClock();
    const now = this.clock.now();
    const batch: [string, Sampled, sinceLast: number][] = [];
    const spared: [string, Sampled][] = [];
    for (const [id, at] of this.due) {
      const pane = at <= now + EARLY_MS && this.panes.get(id);
      if (!pane) continue;
      this.due.delete(id);
      if (pane.streaming && this.looker.repeats(id)) spared.push([id, pane]);
      else batch.push([id, pane, now - pane.lookedAt]);
      pane.lookedAt = now;
      // Before the capture: armed after it, the watch could miss the last frame.
      this.watch(id, pane);
    }
    this.looking = true;
    try {
      for (const [id, pane] of spared) this.drew(id, pane);
      const changed = batch.length > 0 ? await this.looker.look(batch.map(([id]) => id)) : new Set();
      for (const [id, pane, sinceLast] of batch) {
        const unwatched = pane.streaming;
        const inQuickSuccession = sinceLast < 2 * this.looker.paceOf(id);
        pane.streaming = changed.has(id) && inQuickSuccession && this.watchesTerminals;
        if (unwatched) this.drew(id, pane);
      }
    } finally {
      this.looking = false;
      this.arm(true);
    }
  }
}
