// Wires the jobs that build on the runtime.
import { createHush } from "./attention/hush.ts";
import type { Feature } from "./feature.ts";
import { createHosts } from "./hosts/index.ts";
import { createOrchestration } from "./orchestration/index.ts";
import { createRuns } from "./runs/index.ts";
import { createScreens } from "./screens/index.ts";
import type { Jobs } from "./server/handlers.ts";
import { createSupervisor } from "./supervisor/index.ts";
import { createWorktrees } from "./worktrees/index.ts";

export function createFeatures(jobs: Jobs) {
  const remote = createHosts(jobs);
  const screens = createScreens(jobs, remote.hosts);
  const hush = createHush(jobs);
  const supervisor = createSupervisor(jobs);
  const orchestration = createOrchestration(jobs, remote.hosts);
  const worktrees = createWorktrees(jobs);
  const runs = createRuns(jobs, worktrees);
  const features: Feature[] = [remote, screens, hush, supervisor, orchestration, worktrees, runs].map(
    ({ feature }) => feature,
  );
  return {
    features,
    route: remote.route,
    methods: {
      ...remote.methods,
      ...screens.methods,
      ...hush.methods,
      ...supervisor.methods,
      ...orchestration.methods,
      ...worktrees.methods,
      ...runs.methods,
    },
  };
}
