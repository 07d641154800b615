// What the daemon asks of a reader, and how a reader does it.

import type { Home } from "../../conversations/api.ts";
import type { UsageReport } from "../model/totals.ts";
import { Gatherer, lookUpModels, updateTotals } from "./gather.ts";
import { Ledger, ledgerError, ledgerPath } from "./ledger.ts";
import { type Question, report } from "./report.ts";
import type { UserPrices } from "./totals.ts";

export interface Job {
  stateDir: string;
  prices: UserPrices;
  /** Read everything in these. */
  homes?: Home[];
  /** Read this conversation. */
  one?: Home & { id: string };
  /** Say whether the price package lists this model. */
  model?: string;
  question?: Question;
}

export interface Outcome {
  report?: UsageReport | undefined;
  isListed?: boolean;
}

export async function runJob(
  { stateDir, prices, homes, one, model, question }: Job,
  edition: string,
): Promise<Outcome> {
  if (model !== undefined) return { isListed: (await import("./price-list.ts")).listedPrices(model, "") !== null };
  const path = ledgerPath(stateDir);
  try {
    const ledger = new Ledger(path, { waitMs: 30_000, cacheKb: 32_768 });
    const gatherer = new Gatherer(ledger);
    if (homes) gatherer.all(homes);
    if (one) gatherer.one(one, one.id);
    await lookUpModels(ledger, edition);
    const totals = updateTotals(ledger, prices);
    const { problems } = gatherer;
    return { report: question && { ...report(ledger, totals, question), ...(problems.length > 0 && { problems }) } };
  } catch (error) {
    throw ledgerError(path, error);
  }
}
