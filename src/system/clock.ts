/** Less than this is drift, or the time between two readings. */
const LEAST_STEP_MS = 250;

const origin = (): number => Date.now() - performance.now();

/** Notices the wall clock being set back. A jump forward is like a sleep of the machine, and needs no notice. */
export class ClockSetbacks {
  private origin = origin();

  /** By how much it has been set back since the last call. */
  take(): number {
    const before = this.origin;
    this.origin = origin();
    return before - this.origin > LEAST_STEP_MS ? Math.round(before - this.origin) : 0;
  }
}
