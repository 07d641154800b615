// Checks the quotas that another host sends.
import { windowFrom } from "../../../model/quota.ts";
import { isTable } from "../../../model/values.ts";
import type { Quota } from "../protocol.ts";
import { LOCAL } from "./book.ts";

const MAX_FROM_ONE_HOST = 100;

/** Only its own, so that machines can follow each other. */
export function quotasFrom(host: string, sent: unknown): Quota[] {
  const own = Array.isArray(sent) ? sent.filter(isTable).filter((one) => one.host === LOCAL) : [];
  return own.slice(0, MAX_FROM_ONE_HOST).flatMap((one) => {
    const { kind, account, scope, window_minutes: minutes, used_percent: percent } = one;
    const [at, resetsAt] = [Date.parse(String(one.seen_at)), Date.parse(String(one.resets_at))];
    if (typeof kind !== "string" || !/^[\w-]{1,32}$/.test(kind) || Number.isNaN(at)) return [];
    if (typeof account !== "string" || !/^\/[^\p{Cc}]{0,1024}$/u.test(account)) return [];
    return windowFrom({ scope, minutes, percent, resetsAtSeconds: resetsAt / 1000 }, at).map((window) => ({
      host,
      kind,
      account,
      scope: window.scope,
      window_minutes: window.minutes,
      used_percent: window.percent,
      resets_at: window.resetsAt === null ? null : new Date(window.resetsAt).toISOString(),
      seen_at: new Date(at).toISOString(),
    }));
  });
}
