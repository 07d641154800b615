// Adding usage up, so that what lacks a price is never taken for free.

import { NO_COUNTS, type Usage } from "../../../model/usage.ts";

export const GROUPINGS = ["day", "project", "agent", "model", "kind"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface UsageRow extends Usage {
  /** The day, project, agent, model or kind. Null for requests of which that is not known. */
  key: string | null;
}

export interface UsageReport {
  total: Usage;
  rows: UsageRow[];
  /** What could not be read, and so is missing from the total. */
  problems?: string[];
}

const rounded = (usd: number): number => Math.round(usd * 1e9) / 1e9;
export const pricedPart = ({ cost_usd, priced_usd }: Usage): number => cost_usd ?? priced_usd ?? 0;

export function totalOf(parts: readonly Usage[]): Usage {
  const counts = { ...NO_COUNTS };
  const unpriced = new Set<string>();
  let [cost, unreadable] = [0, 0];
  for (const part of parts) {
    counts.input += part.input;
    counts.cache_read += part.cache_read;
    counts.cache_write += part.cache_write;
    counts.output += part.output;
    cost += pricedPart(part);
    unreadable += part.unreadable ?? 0;
    for (const model of part.unpriced ?? []) unpriced.add(model);
  }
  return {
    ...counts,
    ...(unpriced.size > 0
      ? { cost_usd: null, unpriced: [...unpriced].sort(), priced_usd: rounded(cost) }
      : { cost_usd: rounded(cost) }),
    ...(unreadable > 0 && { unreadable }),
    ...(parts.some((part) => part.subscription) && { subscription: true }),
  };
}

/** One row for each key: days in order, and anything else with the costliest first. The row with no key is last. */
export function reportOf(parts: readonly UsageRow[], by: Grouping): UsageReport {
  const groups = new Map<string | null, Usage[]>();
  for (const part of parts) if (!groups.get(part.key)?.push(part)) groups.set(part.key, [part]);
  const rows = [...groups].map(([key, group]): UsageRow => ({ key, [by]: key, ...totalOf(group) }));
  rows.sort(
    (a, b) =>
      Number(a.key === null) - Number(b.key === null) ||
      (by === "day" ? 0 : pricedPart(b) - pricedPart(a) || b.output - a.output) ||
      ((a.key ?? "") < (b.key ?? "") ? -1 : 1),
  );
  return { total: totalOf(parts), rows };
}

/** The reports by day of several machines, as one. */
export function addUp(reports: readonly (readonly [host: string, report: UsageReport])[]): UsageReport {
  const problems = reports.flatMap(([host, { problems = [] }]) =>
    problems.map((problem) => (host === "local" ? problem : `${host}: ${problem}`)),
  );
  return {
    ...reportOf(
      reports.flatMap(([, { rows }]) => rows),
      "day",
    ),
    problems,
  };
}

export function daysAgo(now: number, days: number): Date {
  const today = new Date(now);
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - days);
}

/** In this process's time zone. */
export function dayOf(at: number): string {
  const date = new Date(at);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, "0"))
    .join("-");
}
