// One look at a checkout: what it has changed against its base, committed or not. It writes nothing to the repository.
import { existsSync } from "node:fs";
import type { ChangedFile } from "../../../model/diff.ts";
import { RadarError } from "../../../model/errors.ts";
import { changesBetween } from "../../../system/git/compare.ts";
import { Git } from "../../../system/git/git.ts";
import {
  commitOf,
  currentBranch,
  findRepository,
  hasCheckout,
  isAncestor,
  shortRef,
} from "../../../system/git/repository.ts";
import { Scratch, sizeUp, standIn, tryMerge } from "../../../system/git/scratch.ts";
import { pathsOf, readStatus, type Status } from "../../../system/git/status.ts";
import type { WorktreeRecord } from "../model/types.ts";

export interface Survey {
  /** Where git is run for it: the checkout, or the repository if that was deleted. */
  directory: string;
  common: string;
  missing: boolean;
  branch: string | null;
  base: string | null;
  /** Where it left its base. */
  from: string;
  /** Its head, with what is uncommitted on top. `scratch` holds that. */
  commit: string;
  scratch: Scratch;
  files: ChangedFile[];
  /** Changed, but not in `commit`. */
  skipped: string[];
  uncommitted: number;
  withheld: string[];
  baseConflicts: string[];
  mergedInto: string | null;
  stamp: string;
}

interface Bounds {
  target: string | undefined;
  known: (string | null | undefined)[];
}

/** The branch that a checkout is measured against: the one it started from, or else the main checkout's. */
export async function baseOf(
  git: Git,
  common: string,
  record?: WorktreeRecord,
): Promise<{ ref: string; tip: string } | null> {
  const at = async (ref: string | null | undefined): Promise<{ ref: string; tip: string } | null> => {
    const tip = ref && (await commitOf(git, ref));
    return ref && tip ? { ref, tip } : null;
  };
  return (await at(record?.baseRef)) ?? at(await currentBranch(git.in(common)));
}

/** Its commit at its last merge, unless that merge has since been undone. */
export async function mergedUpTo(git: Git, record: WorktreeRecord | undefined, tip?: string): Promise<string | null> {
  if (!record?.merged) return null;
  const { source, result, into } = record.merged;
  // Git fails for a branch that was deleted, or a commit that it has collected.
  const isHeld = await isAncestor(git, result, tip ?? into).catch(async (error) =>
    (await commitOf(git, tip ?? into)) && (await commitOf(git, result)) ? Promise.reject(error) : false,
  );
  return isHeld && (await commitOf(git, source)) ? source : null;
}

/** The branch that it started from, or the local one of that name; failing those, the one that the user is on. */
export async function usualTarget(git: Git, { baseRef, source, common }: WorktreeRecord): Promise<string | null> {
  const own = baseRef?.replace(/^refs\/remotes\/[^/]+\//, "refs/heads/");
  return own ?? currentBranch(git.in(hasCheckout(source) ? source : common));
}

/** The last commit of `head` that is one of `known` or before one. Of two such, it is the one that `tip` holds. */
export async function lastShared(
  git: Git,
  head: string,
  known: readonly (string | null | undefined)[],
  tip?: string | null,
): Promise<string | null> {
  const others = [...new Set(known.filter((one) => typeof one === "string"))];
  if (others.includes(head)) return head;
  const found = (others.length > 0 && (await git.ask(["merge-base", "--all", head, ...others]))) || "";
  const all = found.split("\n").filter(Boolean);
  if (tip && all.length > 1) for (const one of all) if (await isAncestor(git, one, tip)) return one;
  return all[0] ?? null;
}

/** Commits that are no part of a checkout's work: where it started, its base, its usual target, and what that has taken. */
export async function boundsOf(
  git: Git,
  record: WorktreeRecord | undefined,
  baseTip: string | undefined,
): Promise<Bounds> {
  const ref = record && (await usualTarget(git, record));
  const target = (ref && ref !== record.baseRef ? await commitOf(git, ref) : null) ?? baseTip;
  return { target, known: [record?.baseCommit, baseTip, target, target && (await mergedUpTo(git, record, target))] };
}

/** Where the work starts. The diff shows what follows it, and a merge or a pull request brings only that. */
export async function startOf(git: Git, head: string, { known, target }: Bounds): Promise<string> {
  return (await lastShared(git, head, known, target)) ?? known[0] ?? head;
}

/**
 * What to merge the work into, so that only what follows `from` comes along: the files of `tip`, with a history that
 * holds `from`. Its own may not, as when it was rewritten, or took the work by a squash, which leaves no trace.
 */
export async function receiver(
  git: Git,
  tip: string,
  from: string,
  record: WorktreeRecord | undefined,
): Promise<string> {
  const source = await mergedUpTo(git, record, tip);
  const ours = source ? await standIn(git, `${tip}^{tree}`, [tip, source]) : tip;
  return (await isAncestor(git, from, ours)) ? ours : standIn(git, `${tip}^{tree}`, [from]);
}

/** For a worktree that was deleted, its branch is what is left. */
export async function statusOf(git: Git, root: string, record: WorktreeRecord | undefined): Promise<Status> {
  if (!record || hasCheckout(root)) return readStatus(git.in(root).quiet());
  if (existsSync(root))
    throw new RadarError(
      "worktree_broken",
      `${root} has lost its .git file. Run "git worktree repair" in ${record.source}.`,
    );
  const head = await commitOf(git.in(record.common), `refs/heads/${record.branch}`);
  if (!head)
    throw new RadarError(
      "worktree_gone",
      `Both the worktree of ${record.name} and its branch ${record.branch} were deleted.`,
    );
  return { head, branch: record.branch, dirty: [], withheld: [] };
}

/** Returns `previous` itself if nothing has changed. */
export async function survey(
  root: string,
  record: WorktreeRecord | undefined,
  previous: Survey | null,
  scratches: string,
): Promise<Survey> {
  const missing = !!record && !hasCheckout(root);
  const directory = missing ? record.common : root;
  const plain = Git.at(directory).quiet();
  const common = record?.common ?? previous?.common ?? (await findRepository(plain)).common;
  const status = await statusOf(plain, root, record);
  const base = await baseOf(plain, common, record);
  const bounds = await boundsOf(plain, record, base?.tip);
  const withheld = pathsOf(status.withheld);
  const { taken, skipped, stamp: sizes } = await sizeUp(root, status.dirty);
  const merged = await mergedUpTo(plain, record);
  const stamp = [missing, status.head, status.branch, base?.ref, bounds.known, merged, withheld, sizes].join("\n");
  if (previous?.stamp === stamp) return previous;

  const scratch = new Scratch(scratches);
  try {
    const git = scratch.over(plain, common);
    const head = status.head ?? (await standIn(git, await git.text(["mktree"], { input: "" }), []));
    const from = await startOf(git, head, bounds);
    const commit = taken.length > 0 ? await standIn(git, await scratch.treeWith(git, head, taken), [head]) : head;
    const files = await changesBetween(git, from, commit);
    const listed = new Set(pathsOf(files));
    const untracked = new Set(pathsOf(status.dirty.filter(({ how }) => how === "untracked")));
    for (const path of skipped.filter((one) => !listed.has(one)))
      files.push({
        path,
        old_path: null,
        change: untracked.has(path) ? "added" : "modified",
        added: null,
        removed: null,
      });
    const diverged = base && base.tip !== from && files.length > 0;
    const trial =
      diverged && (await tryMerge(git, await receiver(git, base.tip, from, record), commit).catch(() => null));
    const isMerged = merged && (files.length === 0 || (head === merged && status.dirty.length === 0));
    const label = base && shortRef(base.ref);
    return {
      directory,
      common,
      missing,
      branch: status.branch,
      base: label === status.branch ? null : label,
      from,
      commit,
      scratch,
      files,
      skipped,
      uncommitted: pathsOf(status.dirty).length,
      withheld,
      baseConflicts: trial ? trial.conflicts : [],
      mergedInto: isMerged && record?.merged ? shortRef(record.merged.into) : null,
      stamp,
    };
  } catch (error) {
    await scratch.discard();
    throw error;
  }
}
