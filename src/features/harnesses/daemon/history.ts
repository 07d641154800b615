import { iso } from "../../../daemon/fleet/handles.ts";
import { Collection } from "../../../store/collection.ts";
import type { Db } from "../../../store/database.ts";
import type { PastRun } from "../model/machine.ts";
import type { HarnessRun } from "../protocol.ts";

const KEPT_RUNS = 200;

/** How each harness's runs have ended. */
export class History {
  private readonly runs: Collection<HarnessRun[]>;

  constructor(db: Db) {
    this.runs = new Collection(db, "harness-runs");
  }

  of(name: string): HarnessRun[] {
    return this.runs.get(name) ?? [];
  }

  /** Firings that did not run for one and the same reason share a record, or they would crowd out those that did. */
  add(name: string, { trigger, outcome, startedAt, endedAt, code }: PastRun, problem: string | null): void {
    const runs = this.of(name);
    const last = runs.at(-1);
    if (last?.outcome === outcome && (outcome === "skipped" || (problem !== null && problem === last.problem)))
      Object.assign(last, { ended_at: iso(endedAt), count: last.count + 1 });
    else runs.push({ trigger, outcome, started_at: iso(startedAt), ended_at: iso(endedAt), code, problem, count: 1 });
    this.runs.put(name, runs.slice(-KEPT_RUNS));
  }

  remove(name: string): void {
    this.runs.remove(name);
  }
}
