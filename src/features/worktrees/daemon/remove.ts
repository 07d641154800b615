// Removes a worktree that Radar made, and its branch where that holds nothing more.
import { existsSync } from "node:fs";
import { messageOf, RadarError } from "../../../model/errors.ts";
import { Git, SLOW } from "../../../system/git/git.ts";
import { type Leftovers, leftoversIn, readable } from "../../../system/git/leftovers.ts";
import {
  commitOf,
  hasCheckout,
  listWorktrees,
  shortRef,
  treeOf,
  worktreeFolderOf,
} from "../../../system/git/repository.ts";
import { Scratch, tryMerge } from "../../../system/git/scratch.ts";
import { pathsOf, readStatus } from "../../../system/git/status.ts";
import { unfinishedIn } from "../../../system/git/unfinished.ts";
import { afterMerge, planRemoval, type RemovalFacts } from "../model/removal.ts";
import type { WorktreeRecord } from "../model/types.ts";
import type { RemovalTrial } from "../protocol.ts";
import { keepIgnored } from "./keep.ts";
import type { Owned } from "./names.ts";
import type { WorktreeSetup } from "./setup.ts";
import { baseOf, mergedUpTo } from "./survey.ts";

const MAX_KEPT_NAMED = 100;

/** One line for each commit that the base has neither itself, nor in effect through a squash or a rebase. */
async function unmerged(git: Git, record: WorktreeRecord, commit: string | null, scratches: string): Promise<string[]> {
  if (!commit) return [];
  const base = await baseOf(git, record.common, record);
  const local =
    record.baseRef?.startsWith("refs/remotes/") &&
    (await commitOf(git, record.baseRef.replace(/^refs\/remotes\/[^/]+/, "refs/heads")));
  // Once the branch that it started from is gone, or if there was none, this may be all that holds its start.
  const others = [`--exclude=${record.branch}`, "--branches", "--remotes", "--tags"];
  const startIsSafe =
    base?.ref === record.baseRef || !(await git.text(["rev-list", "-1", record.baseCommit, "--not", ...others]));
  const held = [startIsSafe && record.baseCommit, base?.tip, local, await mergedUpTo(git, record)].filter(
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

/** Commits that a detached head was moved away from. Only the worktree's own log of its head still names them. */
async function stranded(git: Git, record: WorktreeRecord, scratches: string): Promise<string[]> {
  const { stdout } = await git.try(["log", "--no-show-signature", "--walk-reflogs", "--format=%gs", "HEAD", "--"]);
  const left = new Set(
    [...stdout.toString().matchAll(/^checkout: moving from ([0-9a-f]{40,64}) to /gm)].map(([, id]) => id as string),
  );
  if (left.size === 0) return [];
  const held = ["--not", "HEAD", "--branches", "--remotes", "--tags", "--"];
  const loose = await git.text(["rev-list", "--ignore-missing", ...left, ...held]);
  const lines = new Set<string>();
  for (const commit of [...left].filter((one) => loose.includes(one))) {
    // The agent may have picked them onto its branch.
    if (!/^\+/m.test(await git.text(["cherry", "HEAD", commit]))) continue;
    for (const line of await unmerged(git, record, commit, scratches))
      if (loose.includes(line.split(" ")[0] as string)) lines.add(line);
  }
  return [...lines];
}

export interface RemovalPlan {
  trial: RemovalTrial;
  /** The commit of the branch that was judged, if the branch is to go. */
  doomed: string | null;
  /** Git has it among its worktrees, and its folder is a checkout or gone. */
  registered: boolean;
  ignored: Pick<Leftovers, "own" | "output">;
}

/** With `onceMerged`, it is the plan as it will be after a merge that is still to come. */
export async function planFor(
  { name, record }: Owned,
  keepBranch: boolean,
  scratches: string,
  onceMerged = false,
): Promise<RemovalPlan> {
  const { path, branch, common } = record;
  const trial: RemovalTrial = { name, path, branch, losses: [], branch_deleted: false, kept: [], notes: [] };
  const git = Git.at(common).quiet();
  const worktrees = existsSync(common) ? await listWorktrees(git) : [];
  const listed = worktrees.find((one) => one.path === path);
  const present = existsSync(path);
  if (!existsSync(common) || (present && !(listed && hasCheckout(path)))) {
    const left = present ? `Its files were left in ${path}.` : `Its repository, ${common}, is gone.`;
    const losses = present
      ? [`track of ${path}, which git no longer knows as a worktree (try "git worktree repair")`]
      : [];
    return {
      trial: { ...trial, losses, notes: [left] },
      doomed: null,
      registered: false,
      ignored: { own: [], output: [] },
    };
  }
  if (listed?.locked && record.ready)
    throw new RadarError("worktree_locked", `${path} is locked. Unlock it first, with "git worktree unlock".`);

  const tip = await commitOf(git, `refs/heads/${branch}`);
  const { dirty } = present ? await readStatus(git.in(path)) : { dirty: [] };
  const base = await baseOf(git, common, record);
  const leftovers = await Scratch.during(scratches, (scratch) =>
    leftoversIn(git.in(path), worktreeFolderOf(common, path), record.source, scratch),
  );
  const found: RemovalFacts = {
    branch,
    base: base ? shortRef(base.ref) : "its base",
    uncommitted: pathsOf(dirty.filter(({ how }) => how !== "untracked")),
    untracked: pathsOf(dirty.filter(({ how }) => how === "untracked")),
    unpushedSubmodules: leftovers.submodules,
    repositories: leftovers.repositories,
    hiddenEdits: leftovers.hiddenEdits,
    unfinished: (await unfinishedIn(git.in(path)))?.command ?? null,
    stranded: present ? await stranded(git.in(path), record, scratches) : [],
    headBranch: listed ? listed.branch && shortRef(listed.branch) : branch,
    unmergedAtHead: await unmerged(git, record, listed ? listed.head : tip, scratches),
    unmergedOnBranch: tip ? await unmerged(git, record, tip, scratches) : null,
    missing: !present,
  };
  const facts = onceMerged ? afterMerge(found) : found;
  const elsewhere = worktrees.some((one) => one !== listed && one.branch === `refs/heads/${branch}`);
  const { losses, deletesBranch, kept } = planRemoval(facts, keepBranch || elsewhere);
  const wayBack =
    deletesBranch && facts.unmergedOnBranch?.length
      ? [`Until git collects them, this brings its commits back: git branch ${branch} ${tip?.slice(0, 12)}`]
      : [];
  return {
    trial: {
      ...trial,
      losses,
      branch_deleted: deletesBranch,
      kept: leftovers.own.slice(0, MAX_KEPT_NAMED).map(readable),
      notes: [...kept, ...wayBack],
    },
    doomed: deletesBranch ? tip : null,
    registered: !!listed,
    ignored: leftovers,
  };
}

export function refuseLosses({ name, losses }: RemovalTrial, givenUp: readonly string[]): void {
  if (losses.every((loss) => givenUp.includes(loss))) return;
  const ways = `Merge or save that first, ${losses.some((loss) => loss.includes("unmerged commit")) ? "keep the commits with --keep-branch, " : ""}or pass --force`;
  throw new RadarError(
    "would_lose_work",
    `Removing ${name} would lose ${losses.join("; ")}. Nothing was removed. ${ways}.`,
  );
}

/** Returns notes that say where its ignored files went. */
export async function carryOut(
  record: WorktreeRecord,
  { doomed, registered, ignored }: RemovalPlan,
  setup: WorktreeSetup,
): Promise<string[]> {
  const { common, path, branch } = record;
  // The teardown comes first, since it may need ignored files.
  const notes = [...(await setup.tearDown(record)), ...(await keepIgnored(record, ignored))];
  const git = Git.at(common);
  // The plan has judged all that git would, and git refuses any worktree with a submodule.
  if (registered)
    await git.run(["worktree", "remove", "--force", "--force", path], SLOW).catch((error) => {
      throw new RadarError("git_failed", [messageOf(error), ...notes].join("\n"));
    });
  if (doomed && (await commitOf(git, `refs/heads/${branch}`)) === doomed)
    await git.run(["branch", "--quiet", "-D", branch]);
  return notes;
}
