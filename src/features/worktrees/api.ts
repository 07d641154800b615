// What other features may use of worktrees.

import type { Dashboard, Step } from "../../dashboard/state.ts";
import type { AgentRecord } from "../../model/agent.ts";
import type { Diff } from "../../model/diff.ts";
import type { ServiceKey } from "../../model/service-key.ts";
import type { Params } from "../../protocol/methods.ts";
import type { Base, Repository } from "../../system/git/repository.ts";
import type { Env } from "../../system/paths.ts";
import type { Project } from "./config/project.ts";
import type {
  CheckVerdict,
  GitFacts,
  MergeTrial,
  Move,
  PreparedMerge,
  Snapshot,
  WorktreeRecord,
} from "./model/types.ts";

export { loadProject, PROJECT_FILE, type Project, parseProject } from "./config/project.ts";
export { portVariables } from "./model/ports.ts";
export type { CheckVerdict, PreparedMerge, Snapshot, WorktreeRecord } from "./model/types.ts";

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

export interface Named {
  name: string;
  /** Absent when a worktree was named, and no agent is left in it. */
  agent: AgentRecord | undefined;
  root: string;
  /** Absent for a checkout that Radar did not make. */
  record: WorktreeRecord | undefined;
}

export interface Owned extends Named {
  record: WorktreeRecord;
  /** Of its agent's conversation. */
  title: string | null;
}

/** A worktree, or a checkout that is only for checks. */
export type Place = Pick<WorktreeRecord, "path" | "source" | "common" | "baseCommit" | "port">;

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
    around(directory: string): WorktreeRecord | undefined;
    on(event: "changed", hear: (path: string) => void): unknown;
  };
  maker: {
    make(order: Order): Promise<{ record: WorktreeRecord; notes: string[] }>;
    discard(record: WorktreeRecord): Promise<void>;
  };
  setup: {
    /** Copies files in and runs the project's set-up command. Returns notes for the user. */
    prepare(record: WorktreeRecord, project: Project | null, env: Env, signal?: AbortSignal): Promise<string[]>;
    /** Sets up a checkout that is only for checks, with ports of its own, and tears it down after `work`. */
    during<T>(
      checkout: Place,
      project: Project | null,
      given: { env: Env; signal: AbortSignal; outside: readonly string[] },
      work: (env: Env) => Promise<T>,
    ): Promise<{ result?: T; hasSetup?: boolean; setupFailure?: string }>;
    trusts(common: string, project: Project): boolean;
  };
  /** `prepare` and `land` need the repository's lane. */
  merger: {
    /** Sees out, or undoes, a move of a checked-out branch that a crash has cut off. The caller holds the lane. */
    mend(owned: Owned, env?: Env): Promise<void>;
    targetOf(owned: Owned, into?: string): Promise<{ ref: string; tip: string }>;
    snapshot(owned: Owned): Promise<Snapshot>;
    stack(
      onto: string,
      work: Pick<Snapshot, "record" | "commit" | "from">,
    ): Promise<{ commit: string; tree: string; conflicts: string[] }>;
    conflictsOf(owned: Owned, into?: string): Promise<{ trial: MergeTrial; prompt: string | null }>;
    prepare(
      owned: Owned,
      /** `justSeen`: a snapshot made a moment ago, which saves reading every file again. */
      request: Omit<Params<"radar.worktree.merge">, "name"> & { justSeen?: Snapshot | undefined },
      agents: readonly AgentRecord[],
    ): Promise<PreparedMerge>;
    land(owned: Owned, prepared: Move, env?: Env): Promise<boolean>;
  };
  refuseMidTurn(agents: readonly AgentRecord[], stake: string | null): void;
  checkouts: {
    scratches: string;
    reread(common: string): void;
    factsOf(roots: readonly string[]): Promise<(GitFacts | null)[]>;
    lastFactsOf(root: string): GitFacts | null;
    showVerdict(root: string, checked: { tree: string; verdict: CheckVerdict } | null): Promise<void>;
  };
  names: {
    nameOf(record: WorktreeRecord, agents: readonly { name: string }[]): string;
    owned(given: string): Owned;
    occupants(): Map<WorktreeRecord, AgentRecord[]>;
    worktreeOf(agent: AgentRecord): WorktreeRecord | undefined;
  };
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
    /** The `git.revision` of the diff that the Changes page shows, if that is on show. */
    revisionOnShow?(state: Dashboard): string | undefined;
  }
}
