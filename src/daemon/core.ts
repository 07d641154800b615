import type { Paths } from "../system/paths.ts";
import type { Fleet } from "./fleet/fleet.ts";
import type { Lanes } from "./lifecycle/lanes.ts";
import type { Operations } from "./lifecycle/operations.ts";
import type { Observer } from "./observe/observer.ts";
import type { Settings } from "./settings.ts";

/** What every job of the daemon builds on. */
export interface Core {
  paths: Paths;
  settings: Settings;
  fleet: Fleet;
  observer: Observer;
  operations: Operations;
  /** Keyed by agent id, so that nothing acts on one agent twice at once. */
  lanes: Lanes;
  /** A private folder for files that live for a moment. */
  scratch(): string;
}
