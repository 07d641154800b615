// What removing a worktree would lose, and what becomes of its branch.
import { listing, plural } from "../../../model/words.ts";

export interface RemovalFacts {
  branch: string;
  /** What unmerged commits are missing from. */
  base: string;
  uncommitted: string[];
  untracked: string[];
  /** Submodules with commits that exist only here. */
  unpushedSubmodules: string[];
  /** Repositories in ignored folders with work that exists only here. */
  repositories: string[];
  /** Edits that `skip-worktree` or `assume-unchanged` hides. */
  hiddenEdits: string[];
  /** The git command that stopped halfway. */
  unfinished: string | null;
  /** One line for each commit that was made on a detached head, and left on no branch. */
  stranded: string[];
  /** The branch that is checked out; null for a detached head. */
  headBranch: string | null;
  /** One line for each commit of the head that is not merged. */
  unmergedAtHead: string[];
  /** The same for the worktree's own branch. Null if that is gone. */
  unmergedOnBranch: string[] | null;
  /** Its folder is gone already, so a branch is all there is to keep. */
  missing: boolean;
}

export interface Removal {
  /** Empty if it can go without force. */
  losses: string[];
  deletesBranch: boolean;
  /** What is said of the commits that stay. */
  kept: string[];
}

/** A merge takes all that is checked out, committed or not. */
export function afterMerge(facts: RemovalFacts): RemovalFacts {
  const unmergedOnBranch = facts.unmergedOnBranch?.filter((commit) => !facts.unmergedAtHead.includes(commit)) ?? null;
  return { ...facts, uncommitted: [], untracked: [], unmergedAtHead: [], unmergedOnBranch };
}

export function planRemoval(facts: RemovalFacts, keepBranch: boolean): Removal {
  const { branch, base, headBranch, unmergedAtHead, unmergedOnBranch } = facts;
  const counted = (items: readonly string[], noun: string, most?: number): string[] =>
    items.length > 0 ? [`${plural(items.length, noun)} (${listing(items, most)})`] : [];
  const holds = (name: string, commits: readonly string[]): string[] =>
    counted(commits, "unmerged commit", 3).map(
      (words) => `The branch ${name} is kept: it still holds ${words}, missing from ${base}.`,
    );
  // Only what a refusal would have listed is ever deleted, so a branch that is not checked out stays.
  const headStays = headBranch !== null && (headBranch !== branch || keepBranch || facts.missing);
  const branchStays = keepBranch || (!!unmergedOnBranch?.length && (headBranch !== branch || headStays));
  return {
    losses: [
      ...counted(facts.uncommitted, "uncommitted file"),
      ...counted(facts.untracked, "untracked file"),
      ...counted(facts.unpushedSubmodules, "submodule").map((words) => `the unpushed commits of ${words}`),
      ...facts.repositories.map((path) => `the work in the ignored repository ${path}`),
      ...counted(facts.hiddenEdits, "edit").map((words) => `${words} hidden by skip-worktree or assume-unchanged`),
      ...(facts.unfinished ? [`an unfinished git ${facts.unfinished}`] : []),
      ...counted(facts.stranded, "commit", 5).map((words) => `${words} left behind on a detached head`),
      ...(headStays ? [] : counted(unmergedAtHead, "unmerged commit", 5)),
    ],
    deletesBranch: unmergedOnBranch !== null && !branchStays,
    kept: [
      ...(branchStays ? holds(branch, unmergedOnBranch ?? []) : []),
      ...(headBranch !== null && headBranch !== branch ? holds(headBranch, unmergedAtHead) : []),
    ],
  };
}
