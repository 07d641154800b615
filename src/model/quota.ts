// A subscription's quota windows, in words that all kinds share.

/** How much of one window was used, as an agent last heard. */
export interface QuotaWindow {
  /** Tells apart the windows of one account that have the same length: a provider, or a model's own limit. */
  scope: string | null;
  minutes: number;
  percent: number;
  resetsAt: number | null;
}

/** The windows that came with one reply. */
export interface QuotaReading {
  at: number;
  windows: QuotaWindow[];
  /** They may be older than `at`: an agent repeats its last figures when anything else changes. */
  maybeOld?: boolean;
}

export const MINUTE_MS = 60_000;
const MAX_MINUTES = 366 * 24 * 60;
/** The request that spends a window can take it a little past its end. */
const MAX_PERCENT = 120;
/** How far a vendor's clock and this machine's may disagree. */
const SKEW_MS = 60 * MINUTE_MS;
const SCOPE = /^\w[\w .:-]{0,63}$/;

const within = (value: unknown, least: number, most: number): value is number =>
  typeof value === "number" && value >= least && value <= most;

/** No window at all from absurd figures, and no reset time from one that the window cannot have. */
export function windowFrom(
  given: { scope?: unknown; minutes: unknown; percent: unknown; resetsAtSeconds: unknown },
  at: number,
): QuotaWindow[] {
  const { scope = null, minutes, percent, resetsAtSeconds } = given;
  if (!within(minutes, 1, MAX_MINUTES) || !Number.isInteger(minutes) || !within(percent, 0, MAX_PERCENT)) return [];
  if (scope !== null && !(typeof scope === "string" && SCOPE.test(scope))) return [];
  const resetsAt = typeof resetsAtSeconds === "number" ? Math.round(resetsAtSeconds * 1000) : null;
  const isLikely = within(resetsAt, at - MAX_MINUTES * MINUTE_MS, at + minutes * MINUTE_MS + SKEW_MS);
  const rounded = Math.min(100, Math.round(percent * 100) / 100);
  return [{ scope, minutes, percent: rounded, resetsAt: isLikely ? resetsAt : null }];
}
