import { Collection } from "../store/collection.ts";
import { latestSetAside } from "../store/damage.ts";
import type { Db } from "../store/database.ts";
import { log, tryToStore } from "./log.ts";

/** For the first daemon on a new store, which need not be the one that set the damaged store aside. */
export function setAsideNotices(path: string, db: Db): string[] {
  const aside = latestSetAside(path);
  const told = new Collection<string>(db, "set-aside");
  if (!aside || told.get("path") === aside) return [];
  log("store set aside", { path: aside });
  tryToStore(() => told.put("path", aside));
  return [
    `The store was damaged, and is kept as ${aside}. Running agents were found again; queued prompts and history were not.`,
  ];
}
