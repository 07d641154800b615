// What other features may use of worktrees.

import type { Dashboard, Step } from "../../dashboard/state.ts";
import type { AgentRecord } from "../../model/agent.ts";
import type { Diff } from "../../model/diff.ts";
import type { ServiceKey } from "../../model/service-key.ts";
import type { Base, Repository } from "../../system/git/repository.ts";
import type { Env } from "../../system/paths.ts";
import type { Project } from "./config/project.ts";
import type { WorktreeRecord } from "./model/types.ts";

export { loadProject, type Project } from "./config/project.ts";
export type { WorktreeRecord } from "./model/types.ts";

export const WORKTREES: ServiceKey<Worktrees> = { name: "worktrees" };

export interface Order {
  name: string;
  repository: Repository;
  base: Base;
  branch?: string | undefined;
  /** With no `branch`: what to name it after, in place of `name`. */
  topic?: string | null;
  /** For the copy of a checkout: its commit, which may be past the base, and its last merge. */
  start?: string;
  merged?: WorktreeRecord["merged"] | undefined;
  /** Writes to it once it is checked out, before it is set up. Returns notes for the user. */
  fill?(record: WorktreeRecord): Promise<string[]>;
  group?: string;
  env: Env;
  signal?: AbortSignal;
  /** It is stored, and git has not been asked for it yet. */
  onRecorded?(record: WorktreeRecord): void;
}

export interface Branched {
  /** The folder that stands where the given one does in its checkout. */
  cwd: string;
  notes: string[];
  undo(): Promise<void>;
}

export interface Worktrees {
  /** A new worktree with the commits and the uncommitted work of the checkout that holds `cwd`. */
  branchOff(name: string, cwd: string, env: Env): Promise<Branched>;
  records: {
    at(path: string): WorktreeRecord | undefined;
    on(event: "changed", hear: (path: string) => void): unknown;
  };
  maker: {
    make(order: Order): Promise<{ record: WorktreeRecord; notes: string[] }>;
    discard(record: WorktreeRecord): Promise<void>;
  };
  setup: {
    /** Copies files in and runs the project's set-up command. Returns notes for the user. */
    prepare(record: WorktreeRecord, project: Project | null, env: Env, signal?: AbortSignal): Promise<string[]>;
    trusts(common: string, project: Project): boolean;
  };
  checkouts: { scratches: string; reread(common: string): void };
  names: { nameOf(record: WorktreeRecord, agents: readonly { name: string }[]): string };
  /** Keyed by repository, so that Radar never races itself for one of git's locks. */
  lanes: { run<T>(common: string, job: () => Promise<T>): Promise<T> };
  /** `check` throws if a worktree must not be removed. */
  guard(check: (record: WorktreeRecord) => void): void;
  /** An agent's detail, with the step that answers a trust dialog for good. */
  detailOf(record: AgentRecord): string | null;
  diffOf(name: string, root: string, maxBytes: number): Promise<Diff>;
}

declare module "../../dashboard/state.ts" {
  interface DashboardFeature {
    /** Tries the merge of a worktree, given by its path or its agent's id, and then asks whether to make it. */
    mergeWorktree?(state: Dashboard, worktree: { id: string; name: string }): Step;
  }
}
