import { age, unitOf } from "../../model/words.ts";

const SECOND_MS = 1000;
/** A redraw each second for a minute after every change would cost as much as watching ten busy agents. */
const SLOW_TICK_MS = 5 * SECOND_MS;
const DAY_MS = 86_400 * SECOND_MS;

/** The time as one frame sees it. It notes when anything read from it will next look different. */
export class Clock {
  changesAt = Number.POSITIVE_INFINITY;

  constructor(private readonly now: number) {}

  /** Ages all tick together, so that they share a redraw: each second at first, and then on every fifth. */
  age(since: string | number): string {
    const start = typeof since === "number" ? since : Date.parse(since);
    if (Number.isNaN(start)) return "";
    const elapsed = Math.max(0, Math.floor(this.now / SECOND_MS) * SECOND_MS - start);
    const [, unitMs] = unitOf(elapsed);
    const count = Math.floor(elapsed / unitMs);
    const tickMs = elapsed < SLOW_TICK_MS ? SECOND_MS : SLOW_TICK_MS;
    this.expect(Math.ceil((start + (count + 1) * unitMs) / tickMs) * tickMs);
    return age(elapsed);
  }

  /** The time left, such as `12s`. */
  until(at: string): string {
    const left = Math.max(0, Date.parse(at) - this.now);
    if (left > 0) this.expect(this.now + (left % unitOf(left)[1]) + 1);
    return age(left);
  }

  /** The time itself, for a countdown that shows minutes, and then seconds. */
  nowBefore(at: string | null): number {
    const left = at === null ? 0 : Date.parse(at) - this.now;
    if (left > 0) this.expect(this.now + (left % Math.min(unitOf(left)[1], 60 * SECOND_MS)) + 1);
    return this.now;
  }

  hasPassed(at: number): boolean {
    if (at > this.now) this.expect(at);
    return at <= this.now;
  }

  private expect(at: number): void {
    // Never further than a day: timers overflow, and a `since` may lie far in the future.
    this.changesAt = Math.min(at, this.changesAt, this.now + DAY_MS);
  }
}
