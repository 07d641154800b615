// Wires the jobs that build on the runtime.
import { createHush } from "./attention/hush.ts";
import type { Feature } from "./feature.ts";
import { createOrchestration } from "./orchestration/index.ts";
import { createRuns } from "./runs/index.ts";
import { createScreens } from "./screens/index.ts";
import type { Call, Jobs } from "./server/handlers.ts";
import { createSupervisor } from "./supervisor/index.ts";
import { createWorktrees } from "./worktrees/index.ts";

export function createFeatures(jobs: Jobs) {
  const screens = createScreens(jobs);
  const hush = createHush(jobs);
  const supervisor = createSupervisor(jobs);
  const orchestration = createOrchestration(jobs);
  const worktrees = createWorktrees(jobs);
  const runs = createRuns(jobs, worktrees);
  const features: Feature[] = [screens, hush, supervisor, orchestration, worktrees, runs].map(({ feature }) => feature);
  return {
    features,
    /** Answers a request that is for another machine. Null for one that is this daemon's. */
    route: (_call: Call): Promise<unknown> | null => null,
    methods: {
      ...screens.methods,
      ...hush.methods,
      ...supervisor.methods,
      ...orchestration.methods,
      ...worktrees.methods,
      ...runs.methods,
    },
  };
}
