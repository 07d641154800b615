// Answers `radar usage` from the ledger's totals.

import { costOfRequest } from "../model/costs.ts";
import { dayOf, type Grouping, reportOf, type UsageReport, type UsageRow } from "../model/totals.ts";
import type { Ledger } from "./ledger.ts";
import { SLOT_MS, SUMS, type Sums, type Totals, usageFrom } from "./totals.ts";

export interface Question {
  by: Grouping;
  since?: number | undefined;
  kind?: string | undefined;
  /** The agents' present names, by id. One that has been forgotten keeps its last. */
  names: Record<string, string>;
}

const KEYS: Record<Grouping, string> = {
  day: "slot",
  project: "project",
  agent: "agent_id || ' ' || agent_name",
  model: "model",
  kind: "kind",
};

export function report(ledger: Ledger, totals: Totals, { by, since, kind, names }: Question): UsageReport {
  const nameOf = (key: string | number | null): string | null => {
    if (typeof key === "number") return key > 0 ? dayOf(key * SLOT_MS) : null;
    const space = by === "agent" && key ? key.indexOf(" ") : -1;
    return key && space > 0 ? (names[key.slice(0, space)] ?? key.slice(space + 1)) : key;
  };
  const source = "totals JOIN conversations ON id = conversation WHERE (?1 IS NULL OR kind = ?1)";
  const cut = since === undefined ? -1 : Math.max(0, Math.floor(since / SLOT_MS));
  const whole = `(SELECT ${KEYS[by]} AS key, ${SUMS.inner} FROM ${source} AND slot > ?2 GROUP BY 1, model, unpriced)`;
  const parts = ledger
    .lists<[string | number | null, ...Sums]>(`key, ${SUMS.outer}`, whole, kind ?? null, cut)
    .map(([key, ...sums]): UsageRow => ({ key: nameOf(key), ...usageFrom(sums) }));

  // `since` falls inside a slot, of which only the requests tell what came after it.
  const split = `(SELECT id, ${KEYS[by]} AS key, subscription FROM ${source} AND slot = ?2 GROUP BY id)`;
  const roots =
    cut > 0
      ? ledger.lists<[number, string | number | null, number]>("id, key, subscription", split, kind ?? null, cut)
      : [];
  for (const [root, key, subscription] of roots)
    for (const request of totals.requestsOf(root)) {
      const { at, model, input, cache_read, cache_write, output, unreadable } = request;
      if (at === null || at < (since ?? 0) || at >= (cut + 1) * SLOT_MS) continue;
      const cost = costOfRequest(request);
      const sums: Sums = [
        model,
        Number(cost === null),
        subscription,
        input,
        cache_read,
        cache_write,
        output,
        cost ?? 0,
        Number(unreadable),
      ];
      parts.push({ key: by === "model" ? model : nameOf(key), ...usageFrom(sums) });
    }
  return reportOf(parts, by);
}
