// What other features may use of worktrees.
import type { Dashboard, Step } from "../../dashboard/state.ts";

declare module "../../dashboard/state.ts" {
  interface DashboardFeature {
    /** Tries the merge of a worktree, given by its path or its agent's id, and then asks whether to make it. */
    mergeWorktree?(state: Dashboard, worktree: { id: string; name: string }): Step;
  }
}
