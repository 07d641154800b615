// Merges a worktree's work. The result is made aside, and the user's checkout only ever moves forward to it.

import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { listing } from "../../../model/words.ts";
import type { Params } from "../../../protocol/methods.ts";
import { advance, checkoutsCutOff, undoCutAdvance } from "../../../system/git/advance.ts";
import { pathsBetween } from "../../../system/git/compare.ts";
import { Git } from "../../../system/git/git.ts";
import { replay } from "../../../system/git/history.ts";
import type { Hooks } from "../../../system/git/hooks.ts";
import {
  commitOf,
  currentBranch,
  hasCheckout,
  isAncestor,
  listWorktrees,
  makeCommit,
  shortRef,
  treeOf,
} from "../../../system/git/repository.ts";
import { Scratch, sizeUp, standIn, tryMerge } from "../../../system/git/scratch.ts";
import { pathsOf } from "../../../system/git/status.ts";
import { unfinishedIn, wayToEnd } from "../../../system/git/unfinished.ts";
import type { Env } from "../../../system/paths.ts";
import type { Merge, MergeTrial, Move, PreparedMerge, Snapshot, WorktreeRecord } from "../model/types.ts";
import { conflictPrompt, trialWords } from "../model/words.ts";
import type { Owned } from "./names.ts";
import type { WorktreeRecords } from "./records.ts";
import { baseOf, lastShared, mergedUpTo, receiver, usualTarget } from "./survey.ts";
import { inTheWay, usersWork } from "./users-work.ts";
import {
  COMMIT_HOOKS,
  changedByHooks,
  checkMessages,
  commitWork,
  gitFor,
  hooksFor,
  readWork,
  refuseCopies,
  refuseMidTurn,
  type Work,
  withWorkStaged,
} from "./work.ts";

interface Plan {
  trial: MergeTrial;
  ref: string;
  tip: string;
  /** It starts after whatever of it the target has already. */
  work: Work;
  /** The branch stands on commits that are neither in the target nor in the diff, so its history cannot be merged. */
  adrift: boolean;
  /** Where the target is checked out, if it is. */
  checkout: string | undefined;
}

export type MergeRequest = Omit<Params<"radar.worktree.merge">, "name">;

/** For a caller that has more to do after the merge. */
interface MergeSteps {
  /** Radar has committed what the agent left. */
  onCommitted?(commit: string): void;
  /** The hooks have passed, and the target is about to move. It throws to refuse. */
  beforeLanding?(): Promise<void>;
}

async function targetOf(
  git: Git,
  { record, name }: Owned,
  into: string | undefined,
): Promise<{ ref: string; tip: string }> {
  const ref = into === undefined ? await usualTarget(git, record) : `refs/heads/${into.replace(/^refs\/heads\//, "")}`;
  const isValid = ref && (/^\w+(\/\w[\w-]*)+$/.test(ref) || (await git.ask(["check-ref-format", ref])) !== null);
  const tip = isValid && (await commitOf(git, ref));
  if (ref && tip) return { ref, tip };
  const why = ref
    ? `There is no local branch ${JSON.stringify(shortRef(ref))}`
    : `${name} did not start from a branch, and ${record.source} is on none`;
  throw new RadarError("no_target", `${why}. Name the branch to merge into with --into.`);
}

/** Where a branch is checked out, if it is. Refuses one that git is in the middle of something with. */
async function checkoutHolding(git: Git, source: string, ref: string): Promise<string | undefined> {
  // Git lists a submodule's or a separate git folder in place of its checkout.
  const own = hasCheckout(source) ? [{ path: source, branch: await currentBranch(git.in(source)) }] : [];
  const all = [...own, ...(await listWorktrees(git)).filter(({ path }) => hasCheckout(path))];
  for (const { path, branch } of all.filter((one) => one.branch === ref || one.branch === null)) {
    const unfinished = await unfinishedIn(git.in(path));
    if (unfinished && (branch === ref || unfinished.ref === ref))
      throw new RadarError(
        "checkout_busy",
        `${shortRef(ref)} is in the middle of a git ${unfinished.command}, so nothing was merged. ${wayToEnd(unfinished)} in ${path}.`,
      );
  }
  return all.find(({ branch }) => branch === ref)?.path;
}

async function squashMessage(
  git: Git,
  title: string | null,
  source: string,
  ours: string,
  head: string,
): Promise<string> {
  const args = ["log", "--no-show-signature", "--no-merges", "--reverse", "--format=%s", `${ours}..${head}`];
  const subjects = (await git.text(args)).split("\n");
  const first = title ?? ((subjects.length === 1 && subjects[0]) || `Squash ${source}`);
  const others = subjects.filter((subject) => subject && subject !== first);
  return [first, others.map((subject) => `* ${subject}`).join("\n")].filter(Boolean).join("\n\n");
}

/** It changes when any uncommitted file does. Null where there are too many to tell. */
async function stampOf(
  { path }: WorktreeRecord,
  { head, dirty }: Pick<Work, "head" | "dirty">,
): Promise<string | null> {
  const { stamp, skipped } = await sizeUp(path, dirty);
  return skipped.length > 0 ? null : `${head} ${stamp}`;
}

/** No ref holds a snapshot's tree, so git may collect it later on. */
const SNAPSHOT_LASTS_MS = 10_000;

export class Merger {
  private readonly snapshots = new WeakMap<WorktreeRecord, { stamp: string | null; tree: string; at: number }>();
  private readonly works = new WeakMap<Snapshot, Work>();

  constructor(
    private readonly records: WorktreeRecords,
    private readonly scratches: string,
  ) {}

  async plan(owned: Owned, into: string | undefined, seen?: Work): Promise<Plan> {
    const { record, name } = owned;
    const plain = gitFor(owned).quiet();
    const { ref, tip } = await targetOf(plain, owned, into);
    // They run side by side. A refusal of the work comes first.
    const holding = checkoutHolding(plain, record.source, ref);
    holding.catch(() => {});
    const shown = seen ?? (await readWork(owned));
    const { head, branch, dirty } = shown;
    if (branch === shortRef(ref))
      throw new RadarError("no_target", `${name} is on ${branch} itself. Name another branch with --into.`);
    const checkout = await holding;
    const merged = await mergedUpTo(plain, record, tip);
    const from = (await lastShared(plain, head, [shown.from, tip, merged], tip)) ?? shown.from;
    const base = await baseOf(plain, record.common, record);
    const footing = (await lastShared(plain, head, [record.baseCommit])) ?? from;
    const gained = (await lastShared(plain, head, [base?.tip])) ?? from;
    const adrift = !(await isAncestor(plain, footing, tip)) || !(await isAncestor(plain, gained, tip));
    if (
      from === head &&
      dirty.length === 0 &&
      head !== merged &&
      head !== footing &&
      !(await isAncestor(plain, head, tip))
    )
      throw new RadarError(
        "nothing_to_merge",
        `A merge brings what the diff shows, and ${name} has nothing that its base lacks. To take merged work to ${shortRef(ref)}, use "git cherry-pick".`,
      );

    return Scratch.during(this.scratches, async (scratch) => {
      const git = scratch.over(plain, record.common);
      const files =
        dirty.length > 0
          ? ((await this.takeSnapshot(record, shown)) ?? (await scratch.treeWith(git, head, dirty)))
          : await treeOf(git, head);
      const ours = await receiver(git, tip, from, record);
      const { tree, conflicts } = await tryMerge(git, ours, await standIn(git, files, [head]));
      const changed = await pathsBetween(git, tip, tree);
      const { dirty: theirs, unresolved } = await usersWork(checkout ? plain.in(checkout) : null, changed);
      if (unresolved.length > 0)
        throw new RadarError(
          "checkout_busy",
          `${checkout} has conflicts in ${listing(unresolved)}, so nothing was merged. Resolve them first.`,
        );
      const trial: MergeTrial = {
        name,
        branch,
        into: shortRef(ref),
        conflicts,
        files: changed.length,
        uncommitted: pathsOf(dirty).length,
        in_the_way: inTheWay(theirs, changed),
        left_out: pathsOf(shown.withheld),
        revision: files,
      };
      return { trial, ref, tip, work: { ...shown, from }, adrift, checkout };
    });
  }

  async merge(
    owned: Owned,
    request: MergeRequest,
    agents: readonly AgentRecord[],
    steps: MergeSteps = {},
  ): Promise<Merge> {
    const prepared = await this.prepare(owned, request, agents, steps.onCommitted);
    if (prepared.merge.how === "already") return prepared.merge;
    await steps.beforeLanding?.();
    if (await this.land(owned, prepared, request.env)) return prepared.merge;
    throw new RadarError(
      "checkout_busy",
      `${prepared.merge.into} moved during the merge, so nothing was merged. Try again.`,
    );
  }

  /** Commits the work, runs the hooks and makes the result. The target stays where it is. */
  async prepare(
    owned: Owned,
    { justSeen, ...request }: MergeRequest & { justSeen?: Snapshot | undefined },
    agents: readonly AgentRecord[],
    onCommitted?: (commit: string) => void,
  ): Promise<PreparedMerge> {
    await this.mend(owned, request.env);
    const first = await this.checkedPlan(owned, request, justSeen && this.works.get(justSeen));
    const { uncommitted, revision } = first.trial;
    refuseMidTurn(agents, uncommitted > 0 ? ", and has uncommitted files" : null);
    const hooks = await hooksFor(owned, request);
    const made = await commitWork(owned, first.work, hooks, request.message, onCommitted);
    // Only hooks take long enough, or do enough, to call for a new plan.
    const plan =
      made && hooks.has(...COMMIT_HOOKS, "post-commit")
        ? await this.checkedPlan(owned, { ...request, revision: undefined })
        : { ...first, work: made ? { ...first.work, head: made, dirty: [] } : first.work };
    const git = gitFor(owned, request.env);
    const changed = await pathsBetween(git.quiet(), revision, plan.work.head);
    if (changed.length > 0) throw changedByHooks(owned, changed);
    const { ref, tip, work } = plan;
    const { trial } = first;
    // Where that commit is all of the work, the worktree's own hooks have just passed it.
    const passed = !!made && !hooks.foreign && first.work.head === first.work.from;
    const { how, commit } = await this.result(git, owned, { ...plan, trial }, request, hooks, passed);
    return { merge: { ...trial, how, commit }, ref, tip, head: work.head, from: work.from };
  }

  /** Moves the target to a result. False if the target is no longer where that was made from. */
  async land(owned: Owned, { merge: { commit }, ref, tip, head }: Move, env?: Env): Promise<boolean> {
    const { record } = owned;
    const git = gitFor(owned, env);
    const checkout = await checkoutHolding(git.quiet(), record.source, ref);
    // Stored first: it counts only once the target holds the result.
    const { merged: before } = record;
    this.records.put(Object.assign(record, { merged: { source: head, result: commit, into: ref } }));
    let failure: unknown;
    try {
      const message = `radar: merge ${record.branch}`;
      if (checkout) await advance(git.in(checkout), { ref, tip, commit }, message, this.scratches);
      else await git.run(["update-ref", "-m", message, ref, commit, tip]);
    } catch (error) {
      failure = error;
    }
    const now = await commitOf(git, ref);
    if (now && (now === commit || (await isAncestor(git, commit, now)))) return true;
    this.records.put(Object.assign(record, { merged: before }));
    if (failure && now === tip) throw failure;
    return false;
  }

  /** Sees out, or undoes, a move in any of the repository's checkouts that a crash has cut off. */
  async mend(owned: Owned, env?: Env): Promise<void> {
    for (const checkout of checkoutsCutOff(owned.record.common))
      await undoCutAdvance(gitFor(owned, env).in(checkout), this.scratches);
  }

  /** The branch that a worktree merges into, and its commit. */
  targetOf(owned: Owned, into?: string): Promise<{ ref: string; tip: string }> {
    return targetOf(gitFor(owned).quiet(), owned, into);
  }

  /** A commit of all the work, uncommitted files included, made without touching the worktree. No ref holds it. */
  async snapshot(owned: Owned): Promise<Snapshot> {
    const work = await readWork(owned);
    const snapshot = await this.snapshotOf(owned, work);
    this.works.set(snapshot, work);
    return snapshot;
  }

  private async snapshotOf(owned: Owned, { head, from, dirty }: Work): Promise<Snapshot> {
    const git = gitFor(owned).quiet();
    const { record } = owned;
    if (dirty.length === 0) return { record, from, commit: head, tree: await treeOf(git, head), uncommitted: false };
    const stamp = await stampOf(record, { head, dirty });
    const tree = await Scratch.during(this.scratches, (scratch) => scratch.treeWith(git, head, dirty));
    this.snapshots.set(record, { stamp, tree, at: Date.now() });
    return { record, from, commit: await standIn(git, tree, [head]), tree, uncommitted: true };
  }

  /** Tries a merge of that onto any commit, which may be the result of another such trial. */
  async stack(
    onto: string,
    { record, commit, from: start }: Pick<Snapshot, "record" | "commit" | "from">,
  ): Promise<{ commit: string; tree: string; conflicts: string[] }> {
    const git = Git.at(record.common).quiet();
    const from = (await lastShared(git, commit, [start, onto, await mergedUpTo(git, record, onto)], onto)) ?? start;
    const ours = await receiver(git, onto, from, record);
    const { tree, conflicts } = await tryMerge(git, ours, commit);
    return { commit: await standIn(git, tree, [ours, commit]), tree, conflicts };
  }

  /** What asks an agent to resolve its conflicts. Null if it has none. */
  async conflictsOf(owned: Owned, into?: string): Promise<{ trial: MergeTrial; prompt: string | null }> {
    const { trial, adrift, work } = await this.plan(owned, into);
    const { conflicts } = trial;
    return {
      trial,
      prompt: conflicts.length > 0 ? conflictPrompt(trial.into, conflicts, adrift ? work.from : undefined) : null,
    };
  }

  /** The tree of a snapshot that was just made of this very work, which saves writing it again. */
  private async takeSnapshot(record: WorktreeRecord, work: Work): Promise<string | null> {
    const last = this.snapshots.get(record);
    this.snapshots.delete(record);
    const isFresh = last?.stamp && Date.now() - last.at < SNAPSHOT_LASTS_MS;
    return isFresh && last.stamp === (await stampOf(record, work)) ? last.tree : null;
  }

  private async checkedPlan(owned: Owned, request: MergeRequest, seen?: Work): Promise<Plan> {
    return this.check(owned, await this.plan(owned, request.into, seen), request);
  }

  /** Throws what a merge would be refused for, as far as that is known before the hooks run. */
  async check(owned: Owned, plan: Plan, { squash, revision }: MergeRequest): Promise<Plan> {
    const { name, conflicts, in_the_way } = plan.trial;
    if (revision !== undefined && revision !== plan.trial.revision)
      throw new RadarError(
        "work_changed",
        `${name} has changed since the merge was tried, so nothing was merged. Look at it again.`,
      );
    if (conflicts.length > 0) {
      const way = owned.agent ? ` To have the agent resolve them: radar worktree merge ${name} --send-conflicts` : "";
      throw new RadarError("merge_conflict", `${trialWords(plan.trial)} Nothing was merged.${way}`);
    }
    if (in_the_way.length > 0) {
      throw new RadarError(
        "uncommitted_work",
        `The merge would overwrite your uncommitted work in ${plan.checkout}: ${listing(in_the_way)}. Nothing was merged. Commit or stash it first.`,
      );
    }
    // A plain merge also brings the commits of work that was squashed before.
    const since = squash || plan.adrift ? plan.work.from : plan.tip;
    await refuseCopies(owned, gitFor(owned).quiet(), since, plan.work.head, !squash);
    return plan;
  }

  private async result(
    git: Git,
    owned: Owned,
    { trial, tip, work, adrift }: Plan,
    { squash, message }: MergeRequest,
    hooks: Hooks,
    passed: boolean,
  ): Promise<Pick<Merge, "how" | "commit">> {
    const { from, head } = work;
    const ours = await receiver(git, tip, from, owned.record);
    if ((await isAncestor(git, head, ours)) || ((squash || adrift) && trial.files === 0))
      return { how: "already", commit: tip };
    const how = squash ? "squash" : adrift ? "rebase" : (await isAncestor(git, tip, head)) ? "fast-forward" : "merge";
    const { tree, conflicts } = await tryMerge(git.quiet(), ours, head);
    if (conflicts.length > 0)
      throw new RadarError(
        "merge_conflict",
        `${trial.name} changed during the merge, and conflicts in ${listing(conflicts)}. Nothing was merged.`,
      );
    const moved = how === "rebase" ? await replay(git, from, head, tip) : head;
    if (!moved || (how === "rebase" && (await treeOf(git, moved)) !== tree))
      throw new RadarError(
        "base_rewritten",
        `${trial.name} started from commits that ${trial.into} does not have, and its own cannot be moved one by one. Nothing was merged. Pass --squash, which brings only its changes.`,
      );

    const source = trial.branch ?? head.slice(0, 12);
    let text = null;
    if (how === "squash") text = message ?? (await squashMessage(git, owned.title, source, ours, head));
    // Where work was uncommitted, the commit before this one bears the title.
    const title = trial.uncommitted === 0 ? owned.title : null;
    if (how === "merge") text = message ?? title ?? `Merge branch '${source}' into ${trial.into}`;
    const checks = [...(passed ? [] : ["pre-commit"]), ...(how === "merge" ? ["pre-merge-commit"] : [])];
    const editors = ["prepare-commit-msg", "commit-msg"];
    const proposed = text;
    if (hooks.has(...checks, ...(proposed !== null || hooks.foreign ? editors : [])))
      text = await withWorkStaged(owned, work, hooks, this.scratches, async (staged) => {
        for (const name of checks) await staged.run(name);
        if (!squash) await checkMessages(work, hooks, staged);
        return proposed === null ? null : staged.message(proposed, editors);
      });
    return { how, commit: text === null ? moved : await makeCommit(git, tree, squash ? [tip] : [tip, head], text) };
  }
}
