// Catches up once a shortage of disk or of descriptors has passed.
import { Debouncer } from "../system/clock.ts";
import { noteShortage, onShortage } from "../system/shortage.ts";
import type { Core } from "./core.ts";
import { logFault } from "./log.ts";

const RETRY_MS = 300;

/** What fails again calls for another round. */
function catchUp({ operations, fleet, observer }: Core): void {
  for (const server of observer.servers.all()) void server.refresh();
  for (const tracker of observer.all()) tracker.lookSoon();
  for (const record of fleet.all()) fleet.refresh(record);
  operations.store.flush();
}

/** `andAlso` is run in each round. Any other uncaught fault still ends the daemon, and the next client starts another. */
export function recoverFromShortages(core: Core, andAlso: () => void): void {
  const round = new Debouncer(core.clock, RETRY_MS, () => {
    andAlso();
    catchUp(core);
  });
  onShortage(() => round.soon());
  process.on("uncaughtException", (error) => {
    logFault("uncaught fault", error);
    if (!noteShortage(error)) process.exit(1);
  });
}
