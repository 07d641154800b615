import { age, withTilde } from "../../../model/words.ts";
import type { Continuation } from "../api.ts";
import type { Quota } from "../protocol.ts";

/** `5h`, `7d`, `90m`. */
export function windowName(minutes: number): string {
  if (minutes % 1440 === 0) return `${minutes / 1440}d`;
  return minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
}

/** Rounded down, so that 100% means spent. */
export const percentWords = ({ used_percent }: Quota): string => `${Math.floor(used_percent)}%`;

/** `1h 59m`, `2d 3h`, `40s`. */
export function timeLeft(ms: number): string {
  const [large, small] = ms >= 86_400_000 ? [86_400_000, 3_600_000] : [3_600_000, 60_000];
  return ms >= large && ms % large >= small ? `${age(ms)} ${age(ms % large)}` : age(ms);
}

export const kindWords = ({ kind, scope }: Quota): string => (scope ? `${kind} (${scope})` : kind);

export const accountWords = ({ host, account }: Quota, home: string): string =>
  host === "local" ? withTilde(account, home) : `${host}:${account}`;

export function noticeOf(quota: Quota, home: string, now: number): { title: string; body: string } {
  const { window_minutes, resets_at } = quota;
  const reset = resets_at ? `, resets in ${timeLeft(Date.parse(resets_at) - now)}` : "";
  return {
    title: `${kindWords(quota)} has used ${percentWords(quota)} of its ${windowName(window_minutes)} quota`,
    body: accountWords(quota, home) + reset,
  };
}

export function continuationWords({ by, at }: Continuation, now: number): string {
  const left = at ? Date.parse(at) - now : null;
  const when = left === null ? "at the reset" : left > 0 ? `in ${timeLeft(left)}` : "as soon as it can";
  return `continues ${by === "agent" ? "by itself " : ""}${when}`;
}
