const SECOND_MS = 1000;
const UNITS = [
  ["d", 86_400 * SECOND_MS],
  ["h", 3600 * SECOND_MS],
  ["m", 60 * SECOND_MS],
  ["s", SECOND_MS],
] as const;

/** The time as one frame sees it. It notes when anything read from it will next look different. */
export class Clock {
  changesAt = Number.POSITIVE_INFINITY;
  private readonly now: number;

  constructor(now: number) {
    this.now = now;
  }

  /** `31s`, `14m`, `2h`, `3d`. Ages all tick on the whole second, so that they share a redraw. */
  age(since: string): string {
    const start = Date.parse(since);
    if (Number.isNaN(start)) return "";
    const elapsed = Math.max(0, Math.floor(this.now / SECOND_MS) * SECOND_MS - start);
    const [unit, unitMs] = UNITS.find(([, ms]) => elapsed >= ms) ?? UNITS[3];
    const count = Math.floor(elapsed / unitMs);
    this.expect(Math.ceil((start + (count + 1) * unitMs) / SECOND_MS) * SECOND_MS);
    return `${count}${unit}`;
  }

  private expect(at: number): void {
    // Never further than a day: timers overflow, and a `since` may lie far in the future.
    this.changesAt = Math.min(at, this.changesAt, this.now + UNITS[0][1]);
  }
}
