import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import type { Diff } from "../../model/diff.ts";
import { env, flag, named, text, word } from "../../protocol/fields.ts";
import { act, admin, read, returns } from "../../protocol/method.ts";
import { DELIVERY_NAMES, NAMES } from "../../protocol/names.ts";
import type { Agent, Delivery } from "../../protocol/views.ts";
import type { Finish, FinishTrial, GitFacts, Merge, MergeTrial } from "./model/types.ts";

/** An agent's name or id, or the name of a worktree whose agent is gone. */
const name = { name: named };
const message = optional(text.check(z.minLength(1), z.maxLength(65_536)));

/** The variables that the user's git hooks get, or else that none is to run. */
const hooks = { env: optional(env), no_verify: flag };

const comment = object({
  path: word,
  line: optional(z.int().check(z.gte(1))),
  side: optional(z.enum(["old", "new"])),
  quote: optional(z.string()),
  text: text.check(z.minLength(1)),
});

export const GIT_NAMES = {
  worktree: true,
  collisions: { agent: true },
  problem: "advice",
  checks: { fails_with: true },
} as const;
const WORKTREE_NAMES = { ...NAMES, ...GIT_NAMES };
const FINISH_NAMES = { ...NAMES, stops: true, forgets: true, merge: NAMES, refusal: NAMES } as const;

const target = { ...name, into: optional(word), squash: flag };
const merging = {
  ...target,
  message,
  ...hooks,
  /** That of a trial. Work that has changed since is refused. */
  revision: optional(word),
};

export const WORKTREE_METHODS = {
  "radar.worktree.list": read({}, returns<{ worktrees: Worktree[] }>({ worktrees: WORKTREE_NAMES })),
  "radar.worktree.get": read(name, returns<{ worktree: Worktree }>({ worktree: WORKTREE_NAMES })),
  "radar.worktree.diff": read(name, returns<{ diff: Diff }>({ diff: NAMES })),
  "radar.worktree.review": act(
    { ...name, comments: z.array(comment).check(z.minLength(1), z.maxLength(500)) },
    returns<{ delivery: Delivery }>({ delivery: DELIVERY_NAMES }),
  ),
  /** Null if there was nothing to commit. */
  "radar.worktree.commit": act({ ...name, message, ...hooks }, returns<{ commit: string | null }>()),
  /**
   * Checks the branch as a merge would. With `message`, it first commits what is uncommitted.
   * `from` is where the diff starts, and `left_out` is as in a diff.
   */
  "radar.worktree.prepare_push": act(
    { ...name, message, ...hooks },
    returns<{
      push: { branch: string; from: string; head: string; uncommitted: number; left_out: string[] };
    }>(),
  ),
  "radar.worktree.try_merge": read({ ...name, into: optional(word) }, returns<{ merge: MergeTrial }>({ merge: NAMES })),
  "radar.worktree.merge": act(merging, returns<{ merge: Merge }>({ merge: NAMES })),
  /** `seen` is the `git.revision` of the diff that the user has before them. Any other work is a refusal. */
  "radar.worktree.try_finish": read(
    { ...target, seen: optional(word) },
    returns<{ finish: FinishTrial }>({ finish: FINISH_NAMES }),
  ),
  "radar.worktree.finish": act(merging, returns<{ finish: Finish }>({ finish: FINISH_NAMES })),
  "radar.worktree.send_conflicts": act(
    { ...name, into: optional(word) },
    returns<{ merge: MergeTrial; delivery: Delivery }>({ merge: NAMES, delivery: DELIVERY_NAMES }),
  ),
  "radar.worktree.try_remove": read(
    { ...name, keep_branch: flag },
    returns<{ worktree: RemovalTrial }>({ worktree: WORKTREE_NAMES }),
  ),
  "radar.worktree.remove": act(
    {
      ...name,
      force: flag,
      keep_branch: flag,
      /** In place of `force`: the `losses` of a trial. Any other loss is still refused. */
      give_up: optional(z.array(z.string())),
    },
    returns<{ worktree: RemovalTrial }>({ worktree: WORKTREE_NAMES }),
  ),
  "radar.worktree.trust": admin(
    { cwd: word, revoke: flag },
    returns<{
      project: {
        file: string;
        setup: string | null;
        teardown: string | null;
        checks: string[];
        copy: string[];
        trusted: boolean;
      };
    }>(),
  ),
};

export interface Worktree extends GitFacts {
  name: string;
  path: string;
  source: string;
  agents: string[];
  created_at: string;
}

/** One in which no agent is left. Its `id` is its path, which every method takes as a name. */
export interface VacantWorktree
  extends Pick<Agent, "id" | "name" | "host" | "server" | "workspace" | "created_at" | "review"> {
  /** Of its last agent's conversation. */
  title: string | null;
  git: GitFacts;
}

export interface RemovalTrial {
  name: string;
  path: string;
  branch: string;
  /** What only `force` gives up. */
  losses: string[];
  branch_deleted: boolean;
  /** The first of the ignored files that exist nowhere else. They are moved aside, and `notes` then says where. */
  kept: string[];
  notes: string[];
}

export interface AgentGit extends GitFacts {
  /** Up to five of the other running agents in the same checkout. */
  shared_with: string[];
}

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof WORKTREE_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Null outside a git checkout, and until git has first been read. */
    git?: AgentGit | null;
  }

  interface Sections {
    vacant_worktrees: VacantWorktree[];
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    // biome-ignore format: a list of words
    worktrees:
      | "bad_branch" | "bad_project_file" | "base_rewritten" | "branch_taken" | "cannot_keep" | "checkout_busy"
      | "detached" | "dirty_submodule" | "gh_failed" | "merge_conflict" | "nested_repository" | "no_agent"
      | "no_conflicts" | "no_ports" | "no_remote" | "no_target" | "not_radar_worktree" | "nothing_to_merge" | "nothing_to_push"
      | "partly_finished" | "push_failed" | "setup_failed" | "uncommitted_work" | "unfinished_operation" | "unresolved_conflicts"
      | "unshown_commits" | "work_changed" | "worktree_broken" | "worktree_in_use" | "worktree_locked"
      | "would_lose_work";
  }
}
