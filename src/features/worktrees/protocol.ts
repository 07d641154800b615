import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import type { Diff } from "../../model/diff.ts";
import { env, flag, none, text, word } from "../../protocol/fields.ts";
import type { GitFacts, Merge, MergeTrial } from "./model/types.ts";

/** An agent's name or id, or the name of a worktree whose agent is gone. */
const name = { name: word };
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

export const WORKTREE_PARAMS = {
  "radar.worktree.list": none,
  "radar.worktree.get": object(name),
  "radar.worktree.diff": object(name),
  "radar.worktree.review": object({ ...name, comments: z.array(comment).check(z.minLength(1), z.maxLength(500)) }),
  "radar.worktree.commit": object({ ...name, message, ...hooks }),
  /** Checks the branch as a merge would. With `message`, it first commits what is uncommitted. */
  "radar.worktree.prepare_push": object({ ...name, message, ...hooks }),
  "radar.worktree.try_merge": object({ ...name, into: optional(word) }),
  "radar.worktree.merge": object({
    ...name,
    into: optional(word),
    squash: flag,
    message,
    ...hooks,
    /** That of a trial. Work that has changed since is refused. */
    revision: optional(word),
  }),
  "radar.worktree.send_conflicts": object({ ...name, into: optional(word) }),
  "radar.worktree.try_remove": object({ ...name, keep_branch: flag }),
  "radar.worktree.remove": object({
    ...name,
    force: flag,
    keep_branch: flag,
    /** In place of `force`: the `losses` of a trial. Any other loss is still refused. */
    give_up: optional(z.array(z.string())),
  }),
  "radar.worktree.trust": object({ cwd: word, revoke: flag }),
};

export interface Worktree extends GitFacts {
  name: string;
  path: string;
  source: string;
  agents: string[];
  created_at: string;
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

/** A prompt's `Delivery`, whose own file imports this one. */
interface Receipt {
  id: string;
  status: "queued" | "accepted" | "observed" | "unconfirmed" | "refused" | "cancelled";
  reason: string | null;
  message: string | null;
  agent: string;
  turn: number | null;
}

export interface WorktreeResults {
  "radar.worktree.list": { worktrees: Worktree[] };
  "radar.worktree.get": { worktree: Worktree };
  "radar.worktree.diff": { diff: Diff };
  "radar.worktree.review": { delivery: Receipt };
  /** Null if there was nothing to commit. */
  "radar.worktree.commit": { commit: string | null };
  /** `from` is where the diff starts, and `left_out` is as in a diff. */
  "radar.worktree.prepare_push": {
    push: { branch: string; from: string; head: string; uncommitted: number; left_out: string[] };
  };
  "radar.worktree.try_merge": { merge: MergeTrial };
  "radar.worktree.merge": { merge: Merge };
  "radar.worktree.send_conflicts": { merge: MergeTrial; delivery: Receipt };
  "radar.worktree.try_remove": { worktree: RemovalTrial };
  "radar.worktree.remove": { worktree: RemovalTrial };
  "radar.worktree.trust": { project: { file: string; setup: string | null; copy: string[]; trusted: boolean } };
}

export interface AgentGit extends GitFacts {
  /** Up to five of the other running agents in the same checkout. */
  shared_with: string[];
}

/** Its fields of an agent's row. */
export interface WorktreeRow {
  /** Null outside a git checkout, and until git has first been read. */
  git?: AgentGit | null;
}

export type WorktreeSections = Record<never, never>;
