// What is known of checkouts and their changes. These shapes are also JSON: add keys, never change one.

export interface Collision {
  /** The other agent, or its worktree if no agent is left in it. */
  agent: string;
  /** The first of the files that both have changed, those in conflict first. */
  files: string[];
  count: number;
  /** Whether git would stop at these files. Null if the merge could not be tried. */
  conflict: boolean | null;
  conflicts: string[];
}

/** What the project's checks came to, on a trial merge of this work. */
export interface CheckVerdict {
  /** Whether it passes without other work. Null if that is not known. */
  alone: boolean | null;
  /** The other work, or the branch, with which it fails. */
  fails_with: string[];
  /** Such as "passes alone, fails with api". */
  note: string;
}

/** A checkout as git last showed it. */
export interface GitFacts {
  root: string;
  /** Null for a detached head. */
  branch: string | null;
  /** What the counts are measured against. Null: a commit, which for the main checkout is its last. */
  base: string | null;
  /** Null where git could not be read, and `problem` then says why. */
  added: number | null;
  removed: number | null;
  files: number | null;
  uncommitted: number | null;
  /** It changes whenever the diff does. */
  revision: string | null;
  /** Its name, if Radar made it. */
  worktree: string | null;
  /** The checkout that Radar made it from. */
  source: string | null;
  /** Its folder was deleted. Only what was committed is counted. */
  missing: boolean;
  collisions: Collision[];
  /** The first of the files that would conflict with the base as it is now. */
  base_conflicts: string[];
  /** The branch that Radar merged its work into, for as long as it has done nothing since. */
  merged: string | null;
  problem: string | null;
  /** Absent until the work, as it now is, has been checked. */
  checks?: CheckVerdict;
}

export interface ReviewComment {
  path: string;
  /** Absent for a comment on the whole file. */
  line?: number | undefined;
  /** `old`: a removed line, numbered as in the base. */
  side?: "old" | "new" | undefined;
  /** The line itself. */
  quote?: string | undefined;
  /** That line has since been changed or deleted, and `line` is where it was. */
  outdated?: boolean | undefined;
  text: string;
}

export interface MergeTrial {
  name: string;
  branch: string | null;
  into: string;
  conflicts: string[];
  /** The files that the merge would change. 0 if it is merged already. */
  files: number;
  /** Files that would first be committed on the agent's branch. */
  uncommitted: number;
  /** The user's own uncommitted files that the merge would have to overwrite. */
  in_the_way: string[];
  /** As in a diff. */
  left_out: string[];
  /** It stands for the work that was tried. A merge that is given it refuses any other. */
  revision: string;
}

export interface Merge extends MergeTrial {
  /** `rebase`: the target lacks commits that the work started from, so its own were copied over without those. */
  how: "fast-forward" | "merge" | "rebase" | "squash" | "already";
  commit: string;
}

/** A merge whose result is made, and on no branch yet. */
export interface PreparedMerge {
  merge: Merge;
  /** The target, and the commit that it was at. */
  ref: string;
  tip: string;
  /** The work's own last commit, and the one that it starts after. */
  head: string;
  from: string;
}

/** As much of that as moving the target takes. */
export type Move = Pick<PreparedMerge, "ref" | "tip" | "head"> & { merge: Pick<Merge, "commit"> };

/** A worktree's work at one moment. */
export interface Snapshot {
  record: WorktreeRecord;
  /** Where the work starts. */
  from: string;
  commit: string;
  tree: string;
  uncommitted: boolean;
}

/** What finishing a worktree does. */
export interface FinishSteps {
  name: string;
  branch: string;
  /** The agent that runs there, or sleeps. */
  stops: string | null;
  forgets: string[];
  branch_deleted: boolean;
  /** The first of the ignored files that exist nowhere else, and are moved aside. */
  kept: string[];
  notes: string[];
}

export interface FinishTrial extends FinishSteps {
  /** Null if it could not be tried. */
  merge: MergeTrial | null;
  /** What its commit is called, unless the user says otherwise. */
  message: string;
  refusal: { code: string; message: string } | null;
}

export interface Finish extends FinishSteps {
  /** Null if there was nothing to merge. */
  merge: Merge | null;
}

/** All that is stored of a worktree that Radar made. */
export interface WorktreeRecord {
  name: string;
  path: string;
  /** The repository's shared git folder. */
  common: string;
  /** The checkout that it was made from. */
  source: string;
  branch: string;
  baseCommit: string;
  /** Where its branch began, if that is past the base. */
  startCommit?: string | undefined;
  /** The full name of the branch that it started from, if it started from one. */
  baseRef: string | null;
  /** Its last merge through Radar: its own commit, and the one that the merge put on the branch `into`. */
  merged: { source: string; result: string; into: string } | null;
  /** It is checked out and set up. A crash can leave one that is not. */
  ready: boolean;
  /** Worktrees of one group are alternatives, of which one is merged, so they do not collide. */
  group: string | null;
  createdAt: number;
  /** The first of its block of ports. */
  port?: number | undefined;
  /** Of the last agent there to be forgotten. */
  workspace?: string | undefined;
  title?: string | undefined;
}
