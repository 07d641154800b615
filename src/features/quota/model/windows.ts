// Which reading of a window is the right one, and when it calls for a notice.
import { MINUTE_MS } from "../../../model/quota.ts";
import type { Quota } from "../protocol.ts";

export const NOTICE_PERCENT = 90;
/** A vendor that gives the time left makes the reset wander by some seconds. */
const SAME_RESET_MS = 2 * MINUTE_MS;

export interface Kept {
  quota: Quota;
  /** The end of the window that has had its notice. */
  noticedUntil: number | null;
}

export const keyOf = ({ host, kind, account, scope, window_minutes }: Quota): string =>
  JSON.stringify([host, kind, account, scope, window_minutes]);

/** With no reset time, the latest that it can end. */
export const endOf = ({ resets_at, seen_at, window_minutes }: Quota): number =>
  resets_at ? Date.parse(resets_at) : Date.parse(seen_at) + window_minutes * MINUTE_MS;

export const isCurrent = (quota: Quota, now: number): boolean => now < endOf(quota);

function supersedes(next: Quota, known: Quota, maybeOld: boolean, now: number): boolean {
  const [at, knownAt] = [Date.parse(next.seen_at), Date.parse(known.seen_at)];
  // The second: it has just come, and the clock has been set back since the last.
  if (!maybeOld) return at >= knownAt || (knownAt > now + MINUTE_MS && at > now - MINUTE_MS);
  // Figures of unknown age are newer only if they are further on. Use only grows within a window.
  const later = next.resets_at && known.resets_at ? endOf(next) - endOf(known) : 0;
  return later > SAME_RESET_MS || (later >= -SAME_RESET_MS && next.used_percent > known.used_percent);
}

/** Null if the reading adds nothing. */
export function take(
  kept: Kept | undefined,
  quota: Quota,
  maybeOld: boolean,
  now: number,
): { kept: Kept; notice: boolean } | null {
  if (kept && JSON.stringify(kept.quota) === JSON.stringify(quota)) return null;
  if (kept && !supersedes(quota, kept.quota, maybeOld, now)) return null;
  const noticedUntil = kept?.noticedUntil ?? null;
  // With no reset time, the end moves on with each reading, so only the clock can tell that the window is another.
  const hasMovedOn = (until: number): boolean =>
    quota.resets_at
      ? endOf(quota) - until > (now < until ? (quota.window_minutes * MINUTE_MS) / 2 : SAME_RESET_MS)
      : now >= until;
  const isFull = quota.used_percent >= NOTICE_PERCENT && isCurrent(quota, now);
  const notice = isFull && (noticedUntil === null || hasMovedOn(noticedUntil));
  return { kept: { quota, noticedUntil: notice ? endOf(quota) : noticedUntil }, notice };
}
