import { RadarError } from "../../model/errors.ts";

/** Allows `burst` at once, and `perSecond` over time. */
export class Rate {
  private left: number;
  private at = performance.now();

  constructor(
    private readonly burst: number,
    private readonly perSecond: number,
  ) {
    this.left = burst;
  }

  take(): void {
    const now = performance.now();
    this.left = Math.min(this.burst, this.left + ((now - this.at) / 1000) * this.perSecond);
    this.at = now;
    if (this.left < 1) throw new RadarError("too_fast", "Too many requests. Wait a moment, and try again.");
    this.left--;
  }
}
