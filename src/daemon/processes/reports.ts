import type { PaneProcess } from "../../protocol/processes.ts";
import type { Core } from "../core.ts";
import type { PaneTarget } from "../lifecycle/places.ts";

export class ProcessReports {
  readonly core: Core;

  constructor(core: Core) {
    this.core = core;
  }

  async of(panes: readonly PaneTarget[], _withMetrics: boolean): Promise<PaneProcess[]> {
    return panes.map(() => ({
      holder: "inconclusive",
      reason: "it was not read",
      name: null,
      pid: null,
      birth: null,
      started_at: null,
      running_ms: null,
      terminal_mode: null,
      binary: null,
      metrics: null,
    }));
  }
}
