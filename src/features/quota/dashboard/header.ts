// The quota in the header, at three lengths.
import { basename } from "node:path";
import type { Scene } from "../../../dashboard/state.ts";
import { SEPARATOR } from "../../../dashboard/widgets/shapes.ts";
import { MINUTE_MS } from "../../../model/quota.ts";
import { joinLines, type Line, span } from "../../../terminal/spans.ts";
import { clip, sanitise } from "../../../terminal/text.ts";
import { endOf, NOTICE_PERCENT } from "../model/windows.ts";
import { kindWords, percentWords, windowName } from "../model/words.ts";
import type { Quota } from "../protocol.ts";

/** From then on a figure is shown with its age. */
const OLD_MS = 15 * MINUTE_MS;
const MAX_NAME = 24;

const accountKey = ({ host, kind, account, scope }: Quota): string => JSON.stringify([host, kind, account, scope]);
const fullest = (quotas: readonly Quota[]): Quota[] =>
  quotas.toSorted((a, b) => b.used_percent - a.used_percent).slice(0, 1);

/** Its folder is named only where one kind has several. */
function nameOf(quota: Quota, all: readonly Quota[]): string {
  const { host, kind, account } = quota;
  const hasOthers = all.some((other) => other.host === host && other.kind === kind && other.account !== account);
  const name = `${host === "local" ? "" : `${host}/`}${kindWords(quota)}${hasOthers ? `:${basename(account)}` : ""}`;
  return clip(sanitise(name), MAX_NAME);
}

export function gauges({ state, theme, clock }: Scene): Line[] {
  const quotas = state.sections.quotas?.filter((quota) => !clock.hasPassed(endOf(quota))) ?? [];
  if (quotas.length === 0) return [];
  const accounts = [...new Set(quotas.map(accountKey))].map((key) => quotas.filter((one) => accountKey(one) === key));

  const accountLine = (windows: readonly Quota[]): Line => {
    const seenAt = Math.min(...windows.map(({ seen_at }) => Date.parse(seen_at)));
    const figures = windows.flatMap((quota) => {
      const used = quota.used_percent;
      const style = used >= 100 ? theme.error : used >= NOTICE_PERCENT ? theme.warning : theme.muted;
      return [span(` ${windowName(quota.window_minutes)} `, theme.subtle), span(percentWords(quota), style)];
    });
    const old = clock.hasPassed(seenAt + OLD_MS) ? [span(` (${clock.age(seenAt)} ago)`, theme.subtle)] : [];
    return [span(nameOf(windows[0] as Quota, quotas), theme.subtle), ...figures, ...old];
  };
  return [accounts, accounts.map(fullest), [fullest(quotas)]].map((shown) =>
    joinLines(shown.map(accountLine), span(SEPARATOR, theme.subtle)),
  );
}
