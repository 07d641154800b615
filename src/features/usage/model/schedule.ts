// When the daemon has every transcript read unasked, so that none is deleted before it has been counted.

const EVERY_MS = 86_400_000;
/** A daemon's first minutes belong to its agents. */
const SETTLING_MS = 5 * 60_000;

/** A last time that is in the future means that the clock was set back. */
export const isGatheringDue = (lastAt: number, now: number, upMs: number): boolean =>
  upMs >= SETTLING_MS && Math.abs(now - lastAt) >= EVERY_MS;
