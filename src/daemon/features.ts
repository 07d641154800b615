// Wires the jobs that build on the runtime.
import { createHush } from "../features/attention/daemon/hush.ts";
import { createSupervisor } from "../features/harnesses/daemon/index.ts";
import { createHosts } from "../features/hosts/daemon/index.ts";
import { createOrchestration } from "../features/orchestration/daemon/index.ts";
import { createRuns } from "../features/runs/daemon/index.ts";
import { createWorktrees } from "../features/worktrees/daemon/index.ts";
import type { Feature } from "./feature.ts";
import { createScreens } from "./screens/index.ts";
import type { Jobs } from "./server/handlers.ts";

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
