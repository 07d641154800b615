import type { RUN_PARAMS, RunResults } from "../../protocol/runs.ts";
import type { Feature } from "../feature.ts";
import type { HandlersFor, Jobs } from "../server/handlers.ts";

export function createRuns(
  _jobs: Jobs,
  _worktrees: ReturnType<typeof createWorktrees>,
): { feature: Feature; methods: HandlersFor<typeof RUN_PARAMS, RunResults> } {
  return { feature: {}, methods: {} };
}

import type { createWorktrees } from "../worktrees/index.ts";
