// Time, as the daemon is given it.
import { setTimeout as sleep } from "node:timers/promises";

export interface Clock {
  /** The wall clock, in milliseconds. */
  now(): number;
  /** Milliseconds on a clock that is never set, for durations. */
  monotonic(): number;
  /** Returns what cancels it. After 0 ms means once the I/O that is ready has been handled. */
  after(ms: number, act: () => void): () => void;
  sleep(ms: number): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(ms, act) {
    const [soon, later] = ms === 0 ? [setImmediate(act)] : [undefined, setTimeout(act, ms)];
    return () => {
      clearImmediate(soon);
      clearTimeout(later);
    };
  },
  sleep: (ms) => sleep(ms),
};

/** Turns a burst of calls of `soon` into one call of `act`, a while after the first. */
export class Debouncer {
  private stop: (() => void) | null = null;

  constructor(
    private readonly clock: Clock,
    private readonly ms: number,
    private readonly act: () => void,
  ) {}

  soon(ms = this.ms): void {
    this.stop ??= this.clock.after(ms, () => this.flush());
  }

  /** Acts now, if a call is due. */
  flush(): void {
    if (!this.stop) return;
    this.cancel();
    this.act();
  }

  cancel(): void {
    this.stop?.();
    this.stop = null;
  }
}

/** Less than this is drift, or the time between two readings. */
const LEAST_STEP_MS = 250;

/** Notices the wall clock being set back. A jump forward is like a sleep of the machine, and needs no notice. */
export class ClockSetbacks {
  private origin = Number.NEGATIVE_INFINITY;

  constructor(private readonly clock: Clock) {
    this.take();
  }

  /** By how much it has been set back since the last call. */
  take(): number {
    const before = this.origin;
    this.origin = this.clock.now() - this.clock.monotonic();
    return before - this.origin > LEAST_STEP_MS ? Math.round(before - this.origin) : 0;
  }
}
