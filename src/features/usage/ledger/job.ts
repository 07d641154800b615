// How a reader does its job.

import { setTimeout as sleep } from "node:timers/promises";
import type { Home } from "../../conversations/api.ts";
import { Gatherer, lookUpModels, updateTotals } from "./gather.ts";
import { Ledger, ledgerError, ledgerPath } from "./ledger.ts";
import { type Job, type Outcome, runReader } from "./reader.ts";
import { report } from "./report.ts";

/** Another reader is worth its start for so many conversations. */
const READER_WORTH = 100;

const shareOf = (key: string, readers: number): number =>
  [...key].reduce((sum, character) => sum + character.charCodeAt(0), 0) % readers;

async function readHomes(gatherer: Gatherer, homes: readonly Home[], job: Job): Promise<void> {
  const changed = gatherer.changedIn(homes);
  const { share, readers: most = 1 } = job;
  const readers = share ? most : Math.min(most, Math.floor(changed.length / READER_WORTH));
  if (readers < 2) return gatherer.readAll(changed);
  const others = Array.from({ length: share ? 0 : readers - 1 }, (_, index) =>
    runReader({ ...job, readers, share: index + 1 }, {}).catch(() => {}),
  );
  // Their jobs are on their way only once this process has had a turn at its pipes.
  await sleep(10);
  gatherer.readAll(changed.filter(({ listed }) => shareOf(listed.key, readers) === (share ?? 0)));
  await Promise.all(others);
  // Whatever another could not read is tried again here, where it can be reported.
  if (!share) gatherer.readAll(gatherer.changedIn(homes));
}

export async function runJob(job: Job, edition: string): Promise<Outcome> {
  const { stateDir, prices, homes, one, model, question } = job;
  if (model !== undefined) return { isListed: (await import("./price-list.ts")).listedPrices(model, "") !== null };
  const path = ledgerPath(stateDir);
  try {
    const ledger = new Ledger(path, { waitMs: 30_000, cacheKb: 32_768 });
    const gatherer = new Gatherer(ledger);
    if (homes) await readHomes(gatherer, homes, job);
    if (job.share) return {};
    if (one) gatherer.one(one, one.id);
    await lookUpModels(ledger, edition);
    const totals = updateTotals(ledger, prices);
    const problems = [...gatherer.problems];
    return { report: question && { ...report(ledger, totals, question), ...(problems.length > 0 && { problems }) } };
  } catch (error) {
    throw ledgerError(path, error);
  }
}
