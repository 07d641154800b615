// Removes a worktree that Radar made, and its branch where that holds nothing more.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { planRemoval, type RemovalFacts } from "../../model/worktrees/removal.ts";
import type { WorktreeRecord } from "../../model/worktrees/types.ts";
import type { RemovalTrial } from "../../protocol/worktrees.ts";
import { Git, SLOW } from "../../system/git/git.ts";
import { commitOf, hasCheckout, listWorktrees, shortRef, treeOf } from "../../system/git/repository.ts";
import { Scratch, tryMerge } from "../../system/git/scratch.ts";
import { pathsOf, readStatus } from "../../system/git/status.ts";
import type { Owned } from "./names.ts";
import { baseOf, mergedUpTo } from "./survey.ts";

/** Submodules, and repositories that were committed like one, keep their commits where the removal would take them. */
async function unpushedWithin(git: Git): Promise<string[]> {
  const links = (await git.fields(["ls-files", "-z", "--stage"])).filter((entry) => entry.startsWith("160000 "));
  const found: string[] = [];
  for (const path of links.map((entry) => entry.slice(entry.indexOf("	") + 1))) {
    const inner = git.in(join(git.directory, path));
    if (!hasCheckout(inner.directory)) continue;
    if (await inner.text(["rev-list", "-1", "--all", "--not", "--remotes", "--tags"])) found.push(path);
    found.push(...(await unpushedWithin(inner)).map((deeper) => `${path}/${deeper}`));
  }
  return found;
}

/** One line for each commit that the base has neither itself, nor in effect through a squash or a rebase. */
async function unmerged(git: Git, record: WorktreeRecord, commit: string | null, scratches: string): Promise<string[]> {
  if (!commit) return [];
  const base = await baseOf(git, record.common, record);
  const local =
    record.baseRef?.startsWith("refs/remotes/") &&
    (await commitOf(git, record.baseRef.replace(/^refs\/remotes\/[^/]+/, "refs/heads")));
  const held = [record.baseCommit, base?.tip, local, await mergedUpTo(git, record)].filter(
    (one) => typeof one === "string",
  );
  const lines = await git.text(["log", "--no-show-signature", "--format=%h %<(50,trunc)%s", commit, "--not", ...held]);
  if (lines === "") return [];
  const inEffect =
    base &&
    (await Scratch.during(scratches, async (scratch) => {
      const { tree, conflicts } = await tryMerge(scratch.over(git, record.common), base.tip, commit);
      // Commits that undo each other also change nothing, and are merged nowhere.
      const from = await git.ask(["merge-base", base.tip, commit]);
      return (
        conflicts.length === 0 &&
        tree === (await treeOf(git, base.tip)) &&
        !!from &&
        (await treeOf(git, from)) !== (await treeOf(git, commit))
      );
    }).catch(() => false));
  return inEffect ? [] : lines.split("\n").map((line) => line.trimEnd());
}

export interface RemovalPlan {
  trial: RemovalTrial;
  /** The commit of the branch that was judged, if the branch is to go. */
  doomed: string | null;
  /** Git has it among its worktrees, and its folder is a checkout or gone. */
  registered: boolean;
}

export async function planFor({ name, record }: Owned, keepBranch: boolean, scratches: string): Promise<RemovalPlan> {
  const { path, branch, common } = record;
  const trial: RemovalTrial = { name, path, branch, losses: [], branch_deleted: false, notes: [] };
  const git = Git.at(common).quiet();
  const worktrees = existsSync(common) ? await listWorktrees(git) : [];
  const listed = worktrees.find((one) => one.path === path);
  const present = existsSync(path);
  if (!existsSync(common) || (present && !(listed && hasCheckout(path)))) {
    const left = present ? `Its files were left in ${path}.` : `Its repository, ${common}, is gone.`;
    const losses = present
      ? [`track of ${path}, which git no longer knows as a worktree (try "git worktree repair")`]
      : [];
    return { trial: { ...trial, losses, notes: [left] }, doomed: null, registered: false };
  }
  if (listed?.locked && record.ready)
    throw new RadarError("worktree_locked", `${path} is locked. Unlock it first, with "git worktree unlock".`);

  const tip = await commitOf(git, `refs/heads/${branch}`);
  const { dirty } = present ? await readStatus(git.in(path)) : { dirty: [] };
  const base = await baseOf(git, common, record);
  const facts: RemovalFacts = {
    branch,
    base: base ? shortRef(base.ref) : "its base",
    uncommitted: pathsOf(dirty.filter(({ how }) => how !== "untracked")),
    untracked: pathsOf(dirty.filter(({ how }) => how === "untracked")),
    unpushedSubmodules: present ? await unpushedWithin(git.in(path)) : [],
    headBranch: listed ? listed.branch && shortRef(listed.branch) : branch,
    unmergedAtHead: await unmerged(git, record, listed ? listed.head : tip, scratches),
    unmergedOnBranch: tip ? await unmerged(git, record, tip, scratches) : null,
    missing: !present,
  };
  const elsewhere = worktrees.some((one) => one !== listed && one.branch === `refs/heads/${branch}`);
  const { losses, deletesBranch, kept } = planRemoval(facts, keepBranch || elsewhere);
  const wayBack =
    deletesBranch && facts.unmergedOnBranch?.length
      ? [`Until git collects them, this brings its commits back: git branch ${branch} ${tip?.slice(0, 12)}`]
      : [];
  return {
    trial: { ...trial, losses, branch_deleted: deletesBranch, notes: [...kept, ...wayBack] },
    doomed: deletesBranch ? tip : null,
    registered: !!listed,
  };
}

export function refuseLosses({ name, losses }: RemovalTrial, givenUp: readonly string[]): void {
  if (losses.every((loss) => givenUp.includes(loss))) return;
  const ways = `Merge it first, ${losses.some((loss) => loss.includes("unmerged commit")) ? "keep the commits with --keep-branch, " : ""}or pass --force`;
  throw new RadarError(
    "would_lose_work",
    `Removing ${name} would lose ${losses.join("; ")}. Nothing was removed. ${ways}.`,
  );
}

export async function carryOut(
  { common, path, branch }: WorktreeRecord,
  { doomed, registered }: RemovalPlan,
): Promise<void> {
  const git = Git.at(common);
  // The plan has judged all that git would, and git refuses any worktree with a submodule.
  if (registered) await git.run(["worktree", "remove", "--force", "--force", path], SLOW);
  if (doomed && (await commitOf(git, `refs/heads/${branch}`)) === doomed)
    await git.run(["branch", "--quiet", "-D", branch]);
}
