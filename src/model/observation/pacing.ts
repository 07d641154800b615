// How often one agent's pane is read, and which looks can be skimmed or left out.
import { Rhythm, type Written } from "./rhythm.ts";
import type { Sight } from "./sight.ts";

/** The least time between looks: just after a report, by the screen alone, and while something better is reporting. */
export const EAGER_PACE_MS = 20;
export const SCREEN_PACE_MS = 200;
const SLOW_PACE_MS = 1000;
const EAGER_FOR_MS = 300;
/** How long looks that show only more of the same work may go without the other witnesses: longer as a turn goes on. */
const SKIM_FOR_MS = { least: 2000, most: 10_000 };
/** However regular its writes, a pane is read at one beat in so many. Another program may draw on it too. */
const BEATS_PER_LOOK = 5;

export class Pacing {
  private eagerUntil = 0;
  private skimUntil = 0;
  /** The earliest time for which a look was asked, and not yet taken in whole. */
  private askedFor = Number.POSITIVE_INFINITY;
  private readonly rhythm = new Rhythm();

  pace(now: number, needsScreen: boolean): number {
    return now < this.eagerUntil ? EAGER_PACE_MS : needsScreen ? SCREEN_PACE_MS : SLOW_PACE_MS;
  }

  /** A report has come, and the screen is about to follow it. */
  hurry(now: number): void {
    this.eagerUntil = now + EAGER_FOR_MS;
  }

  ask(at: number): void {
    this.askedFor = Math.min(this.askedFor, at);
  }

  lookedInFull(now: number): void {
    if (now >= this.askedFor) this.askedFor = Number.POSITIVE_INFINITY;
  }

  /** The agent has been simply at work since `since`. */
  allowSkimming(now: number, since: number): void {
    this.skimUntil = now + Math.max(SKIM_FOR_MS.least, Math.min(now - since, SKIM_FOR_MS.most));
  }

  stopSkimming(): void {
    this.skimUntil = 0;
  }

  maySkim(now: number): boolean {
    return now < Math.min(this.skimUntil, this.askedFor);
  }

  /** Whether it has only gone on turning its spinner since the last beat, so that a look would show nothing new. */
  repeats(now: number, paceMs: number, sight: Sight | null, written: () => Written | null): boolean {
    const isSteady = this.skimUntil > 0 && sight?.reading.activity === "working" && now >= this.eagerUntil;
    const isSame = isSteady ? this.rhythm.repeats(written(), sight.movedAt) : this.rhythm.repeats(null, null);
    if (!isSame || now >= this.askedFor) return false;
    // By the clock, so that all panes take their turn in one request.
    const roundMs = BEATS_PER_LOOK * paceMs;
    return Math.floor(now / roundMs) === Math.floor((sight?.seenAt ?? 0) / roundMs);
  }

  /** The clock was set back. */
  rewind(ms: number): void {
    this.eagerUntil -= ms;
    this.skimUntil -= ms;
  }
}
