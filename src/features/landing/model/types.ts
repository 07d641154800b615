// What is known of a landing.
import type { Evidence } from "../../../model/checks.ts";
import type { PullRequest } from "./pull-request.ts";

/** `returned`: its agent has been sent a conflict or a failure. The last three are final. */
export type LandingState =
  "queued" | "checking" | "merging" | "returned" | "pull_request" | "landed" | "failed" | "cancelled";

export const hasEnded = ({ state }: { state: LandingState }): boolean =>
  state === "landed" || state === "failed" || state === "cancelled";

/** Also JSON: add keys, never change one. */
export interface Landing {
  name: string;
  state: LandingState;
  /** Why it failed, or what it waits for. Null where the state says it all. */
  reason: string | null;
  /** For a failure: an error code, such as `checks_failed`, `merge_conflict`, `base_fails` or `checks_changed`. */
  code: string | null;
  id: string;
  /** The worktree's path. */
  worktree: string;
  /** The branch. Null if there is none to land on. */
  into: string | null;
  /** What it put on the branch. */
  commit: string | null;
  /** How often it has gone back to its agent. */
  returns: number;
  /** Its changes to what defines a check. */
  redefined: string[];
  notes: string[];
  pull_request: PullRequest | null;
  created_at: string;
  ended_at: string | null;
}

/** The checks on a trial merge. Also JSON. */
export interface TrialCheck {
  names: string[];
  into: string;
  passed: boolean;
  /** Why not. */
  reason: string | null;
  /** The files in which a merge stopped. No check was run then. */
  conflicts: string[];
  results: Evidence[];
  redefined: string[];
}
