// Wires the jobs that build on the runtime.
import type { Feature } from "./feature.ts";
import { createOrchestration } from "./orchestration/index.ts";
import { createRuns } from "./runs/index.ts";
import type { Jobs } from "./server/handlers.ts";
import { createSupervisor } from "./supervisor/index.ts";
import { createWorktrees } from "./worktrees/index.ts";

export function createFeatures(jobs: Jobs) {
  const supervisor = createSupervisor(jobs);
  const orchestration = createOrchestration(jobs);
  const worktrees = createWorktrees(jobs);
  const runs = createRuns(jobs, worktrees);
  const features: Feature[] = [supervisor, orchestration, worktrees, runs].map(({ feature }) => feature);
  return {
    features,
    methods: { ...supervisor.methods, ...orchestration.methods, ...worktrees.methods, ...runs.methods },
  };
}
