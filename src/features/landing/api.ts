// What other features may use of the landing queue.
import type { ServiceKey } from "../../model/service-key.ts";
import type { Env } from "../../system/paths.ts";
import type { Project, Snapshot } from "../worktrees/api.ts";
import type { Landing } from "./model/types.ts";

export { hasEnded, type Landing, type LandingState } from "./model/types.ts";

export const LANDING: ServiceKey<LandingService> = { name: "landing" };

/** What `radar land` was asked for one name. */
export interface LandingRequest {
  /** A key is queued once, across crashes too. Given again, it returns that landing. */
  key: string;
  name: string;
  into?: string | undefined;
  squash?: boolean | undefined;
  message?: string | undefined;
  pr?: boolean | undefined;
  noVerify?: boolean | undefined;
  /** The tree of the work that was reviewed. Any other fails with `work_changed`, until Radar itself sends it back. */
  tree?: string | undefined;
  /** The same, as the `git.revision` of the diff that was shown. */
  revision?: string | undefined;
  /** A person has read its changes to what defines a check. Without that, it must also pass with those undone. */
  reviewed?: boolean | undefined;
  /** Never stored. Without it, and after a restart, the login shell's. */
  env?: Env | undefined;
}

export interface LandingOrder extends LandingRequest {
  /** The worktree's path. */
  worktree: string;
  /** No person has seen the work, so any change to what defines a check fails with `checks_changed`. */
  unattended?: boolean | undefined;
  /** Its owner refuses it, so it fails at once, and holds up no other name of the request. */
  refusal?: Error | undefined;
}

export interface LandingService {
  /** A refusal is a landing that has `failed`. While a worktree has one under way, that one is returned. */
  enqueue(order: LandingOrder): Promise<Landing>;
  /** The last 200 that have ended are kept. */
  get(id: string): Landing | undefined;
  latestOf(worktree: string): Landing | undefined;
  /** Hears every change, once it is stored. */
  follow(hear: (landing: Landing) => void): void;
  /** Resolves once it has ended, which may be as `landed` if the branch was moving already. */
  cancel(id: string): Promise<Landing>;
  /**
   * Has a worktree checked with the others that wait, or with null no longer. The verdict is `git.checks` of its row.
   * Marks are not stored, so make them again at each start.
   */
  markWaiting(worktree: string, as: { name: string; env?: Env | undefined } | null): void;
  /**
   * The trusted `.radar.toml` that is committed on a branch, given as `refs/heads/NAME`. It has at least one check.
   * Otherwise it throws `no_checks`, `untrusted`, `bad_project_file` or `no_target`, and says what to do.
   */
  projectOf(repository: { common: string; root: string }, ref: string): Promise<Project>;
  /** Asked before work that its agent changed after a return is checked. A reason fails the landing. */
  veto(ask: (landing: Landing, work: Snapshot) => Promise<string | null>): void;
  /** Gives `radar land` more names, which come before those of agents. For one of its own, `claim` gives what lands it. */
  claimNames(claim: (name: string) => ((request: LandingRequest) => Promise<Landing>) | undefined): void;
}
