import type { AgentRecord } from "../model/agent.ts";
import type { Clock } from "../system/clock.ts";
import type { Paths } from "../system/paths.ts";
import { type Feature, firstOf, type Keeper, type StartOptions } from "./feature.ts";
import type { Fleet } from "./fleet/fleet.ts";
import type { Observer } from "./observe/observer.ts";
import type { Lanes } from "./operations/lanes.ts";
import type { Operations } from "./operations/operations.ts";
import type { Settings } from "./settings.ts";

/** What every part of the daemon builds on. */
export interface Core {
  paths: Paths;
  settings: Settings;
  clock: Clock;
  features: readonly Feature[];
  fleet: Fleet;
  observer: Observer;
  operations: Operations;
  /** Keyed by agent id, so that nothing acts on one agent twice at once. */
  lanes: Lanes;
  /** A private folder for files that live for a moment. */
  scratch(): string;
}

export const keeperOf = ({ features }: Core, record: AgentRecord): Keeper | undefined =>
  firstOf(features, (feature) => feature.keeperOf?.(record));

export async function wake({ features }: Core, record: AgentRecord, asked?: StartOptions): Promise<string[]> {
  return (record.sleep && firstOf(features, (feature) => feature.wakeAgent?.(record, asked))) || [];
}

/** Brings its state up to date after a change to what that is made from. An agent that is asleep has no tracker to do so. */
export function resettle({ fleet, observer, clock }: Core, record: AgentRecord): void {
  const { observation, sleep, run } = record;
  if (sleep && !run) fleet.apply(record, { type: "settled", observation, derived: undefined, now: clock.now() });
  else observer.trackerOf(record)?.settleIfSeen();
  fleet.refresh(record);
}

/** The agent of that name, unless a feature refuses that it be acted on. */
export function controllable({ fleet, features }: Core, name: string, method?: string): AgentRecord {
  const record = fleet.find(name);
  for (const feature of features) feature.checkControl?.(record, method);
  return record;
}
