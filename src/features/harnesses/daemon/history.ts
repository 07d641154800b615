import { iso } from "../../../daemon/fleet/handles.ts";
import { Collection } from "../../../store/collection.ts";
import type { Db } from "../../../store/database.ts";
import type { Execution } from "../model/machine.ts";
import type { HarnessExecution } from "../protocol.ts";

const KEPT_EXECUTIONS = 200;

/** How each harness's executions have ended. */
export class History {
  private readonly executions: Collection<HarnessExecution[]>;

  constructor(db: Db) {
    this.executions = new Collection(db, "harness-runs");
  }

  of(name: string): HarnessExecution[] {
    return this.executions.get(name) ?? [];
  }

  /** Firings that did not run for one and the same reason share a record, or they would crowd out those that did. */
  add(name: string, { trigger, outcome, startedAt, endedAt, code }: Execution, problem: string | null): void {
    const executions = this.of(name);
    const times = { started_at: iso(startedAt), ended_at: iso(endedAt) };
    const last = executions.at(-1);
    if (last?.outcome === outcome && (outcome === "skipped" || (problem !== null && problem === last.problem)))
      Object.assign(last, { ended_at: times.ended_at, count: last.count + 1 });
    else executions.push({ trigger, outcome, ...times, code, problem, count: 1 });
    this.executions.put(name, executions.slice(-KEPT_EXECUTIONS));
  }

  remove(name: string): void {
    this.executions.remove(name);
  }
}
