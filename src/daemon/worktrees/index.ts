import type { WORKTREE_PARAMS, WorktreeResults } from "../../protocol/worktrees.ts";
import type { Feature } from "../feature.ts";
import type { HandlersFor, Jobs } from "../server/handlers.ts";

export function createWorktrees(_jobs: Jobs): {
  feature: Feature;
  methods: HandlersFor<typeof WORKTREE_PARAMS, WorktreeResults>;
} {
  return { feature: {}, methods: {} };
}
