// Merges a worktree's work. The result is made aside, and the user's checkout only ever moves forward to it.
import { RadarError } from "../../model/errors.ts";
import type { Merge, MergeTrial } from "../../model/worktrees/types.ts";
import { listing } from "../../model/worktrees/words.ts";
import { Git, SLOW } from "../../system/git/git.ts";
import {
  commitOf,
  committing,
  currentBranch,
  hasCheckout,
  isAncestor,
  listWorktrees,
  makeCommit,
  shortRef,
} from "../../system/git/repository.ts";
import { Scratch, standIn, tryMerge } from "../../system/git/scratch.ts";
import { pathsOf, readStatus, type Status } from "../../system/git/status.ts";
import type { Env } from "../../system/paths.ts";
import type { Owned } from "./names.ts";
import type { WorktreeRecords } from "./records.ts";
import { statusOf, withSquashed } from "./survey.ts";

interface Plan {
  trial: MergeTrial;
  ref: string;
  tip: string;
  head: string;
  /** Where the target is checked out, if it is. */
  checkout: string | undefined;
}

export interface MergeRequest {
  into?: string | undefined;
  squash?: boolean | undefined;
  message?: string | undefined;
  env?: Env | undefined;
}

const gitFor = ({ record }: Owned, env?: Env): Git =>
  Git.at(hasCheckout(record.path) ? record.path : record.common, env);

/** The branch that it started from, or the local one of that name; failing those, the one that the user is on. */
async function targetOf(
  git: Git,
  { record, name }: Owned,
  into: string | undefined,
): Promise<{ ref: string; tip: string }> {
  const own =
    into === undefined
      ? record.baseRef?.replace(/^refs\/remotes\/[^/]+\//, "refs/heads/")
      : `refs/heads/${into.replace(/^refs\/heads\//, "")}`;
  const source = hasCheckout(record.source) ? record.source : record.common;
  const ref = own ?? (await currentBranch(git.in(source)));
  const tip = ref && (await git.ask(["check-ref-format", ref])) !== null && (await commitOf(git, ref));
  if (ref && tip) return { ref, tip };
  const why = ref
    ? `There is no local branch ${JSON.stringify(shortRef(ref))}`
    : `${name} did not start from a branch, and ${source} is on none`;
  throw new RadarError("no_target", `${why}. Name the branch to merge into with --into.`);
}

function checkCommittable({ name }: Owned, { dirty }: Status): void {
  const [unmerged, inside] = ["unmerged", "inside"].map((kind) => pathsOf(dirty.filter(({ how }) => how === kind)));
  const nested = pathsOf(dirty).filter((path) => path.endsWith("/"));
  if (unmerged?.length)
    throw new RadarError(
      "unresolved_conflicts",
      `${name} is in the middle of a merge: ${listing(unmerged)}. Have it finish that first.`,
    );
  if (inside?.length)
    throw new RadarError(
      "dirty_submodule",
      `${name} has uncommitted work in the submodule ${listing(inside)}. Commit it there first.`,
    );
  if (nested.length)
    throw new RadarError(
      "nested_repository",
      `${name} holds a repository of its own in ${listing(nested)}. Ignore it, or add it as a submodule.`,
    );
}

/** `a` is in the way of `a/b`, and `a/b` of `a`. */
function inTheWay(dirty: readonly string[], changed: readonly string[]): string[] {
  const upwards = (path: string): string[] =>
    path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
  const [files, folders] = [new Set(changed), new Set(changed.flatMap(upwards))];
  return dirty.filter((path) => folders.has(path) || upwards(path).some((above) => files.has(above)));
}

export class Merger {
  private readonly records: WorktreeRecords;
  private readonly scratches: string;

  constructor(records: WorktreeRecords, scratches: string) {
    this.records = records;
    this.scratches = scratches;
  }

  async plan(owned: Owned, into: string | undefined): Promise<Plan> {
    const { record, name } = owned;
    const plain = gitFor(owned).quiet();
    const { ref, tip } = await targetOf(plain, owned, into);
    const status = await statusOf(plain, record.path, record);
    const { head, branch } = status;
    if (!head) throw new RadarError("no_commits", `${name} is on a branch with no history, which cannot be merged.`);
    if (branch === shortRef(ref))
      throw new RadarError("no_target", `${name} is on ${branch} itself. Name another branch with --into.`);
    checkCommittable(owned, status);
    // Git lists a submodule's or a separate git folder in place of its checkout.
    const atSource = hasCheckout(record.source) && (await currentBranch(plain.in(record.source))) === ref;
    const checkout = atSource
      ? record.source
      : (await listWorktrees(plain)).find((one) => one.branch === ref && hasCheckout(one.path))?.path;

    return Scratch.during(this.scratches, async (scratch) => {
      const git = scratch.over(plain, record.common);
      const work = status.dirty.length > 0 ? await standIn(git, await scratch.wholeTree(git), [head]) : head;
      const { tree, conflicts } = await tryMerge(git, await withSquashed(git, tip, record), work);
      const changed = await git.fields(["diff-tree", "-r", "--name-only", "--no-renames", "-z", tip, tree]);
      const dirty = checkout ? pathsOf((await readStatus(plain.in(checkout))).dirty) : [];
      const trial: MergeTrial = {
        name,
        branch,
        into: shortRef(ref),
        conflicts,
        files: changed.length,
        uncommitted: pathsOf(status.dirty).length,
        in_the_way: inTheWay(dirty, changed),
      };
      return { trial, ref, tip, head, checkout };
    });
  }

  /** Commits all that is uncommitted on the agent's own branch, as the user would, hooks and all. */
  async commit(
    owned: Owned,
    message: string | undefined,
    env: Env | undefined,
    agents: readonly { name: string; state: string }[],
  ): Promise<string | null> {
    const git = gitFor(owned, env);
    const status = await statusOf(git, owned.root, owned.record);
    if (status.dirty.length === 0) return null;
    checkCommittable(owned, status);
    const busy = agents.find(({ state }) => state === "working" || state === "settling");
    if (busy)
      throw new RadarError(
        "agent_working",
        `${busy.name} is working, and has uncommitted files. Wait for its turn to end: radar agent wait ${busy.name}`,
      );
    await git.run(["add", "--all", "--sparse"], SLOW);
    if ((await git.ask(["diff", "--cached", "--quiet"])) !== null) return null;
    await (await committing(git)).run(["commit", "--quiet", "--file=-"], {
      ...SLOW,
      input: message ?? `Work of ${owned.name}`,
    });
    return commitOf(git, "HEAD");
  }

  async merge(owned: Owned, request: MergeRequest, agents: readonly { name: string; state: string }[]): Promise<Merge> {
    const first = await this.checkedPlan(owned, request.into);
    const { uncommitted } = first.trial;
    if (uncommitted > 0) await this.commit(owned, request.message, request.env, agents);
    // A hook may have changed the files, so what was committed is tried again.
    const plan = uncommitted > 0 ? await this.checkedPlan(owned, request.into) : first;
    const { ref, tip, head, checkout } = plan;
    const trial = { ...plan.trial, uncommitted };
    const git = gitFor(owned, request.env);
    const { how, commit } = await this.result(git, owned, plan, request);
    if (how === "already") return { ...trial, how, commit: tip };

    // Stored first: it counts only once the target holds the result.
    const { merged: before } = owned.record;
    this.records.put(Object.assign(owned.record, { merged: { source: head, result: commit, into: ref } }));
    try {
      if (checkout) await this.advance(git.in(checkout), ref, commit);
      // Unlike update-ref, fetch refuses a branch that is being rebased somewhere.
      else
        await git.run([
          "fetch",
          "--quiet",
          "--no-tags",
          "--no-write-fetch-head",
          "--no-auto-gc",
          "--no-recurse-submodules",
          ".",
          `${commit}:${ref}`,
        ]);
    } catch (error) {
      this.records.put(Object.assign(owned.record, { merged: before }));
      throw error;
    }
    return { ...trial, how, commit };
  }

  private async checkedPlan(owned: Owned, into: string | undefined): Promise<Plan> {
    const plan = await this.plan(owned, into);
    const { name, conflicts, in_the_way, into: target } = plan.trial;
    if (conflicts.length > 0) {
      const way = owned.agent ? ` To have the agent resolve them: radar worktree merge ${name} --send-conflicts` : "";
      throw new RadarError(
        "merge_conflict",
        `${name} conflicts with ${target} in ${listing(conflicts, 50)}. Nothing was merged.${way}`,
      );
    }
    if (in_the_way.length > 0) {
      throw new RadarError(
        "uncommitted_work",
        `The merge would overwrite your uncommitted work in ${plan.checkout}: ${listing(in_the_way)}. Nothing was merged. Commit or stash it first.`,
      );
    }
    return plan;
  }

  private async result(
    git: Git,
    owned: Owned,
    { trial, tip, head }: Plan,
    { squash, message }: MergeRequest,
  ): Promise<Pick<Merge, "how" | "commit">> {
    const ours = await withSquashed(git, tip, owned.record);
    if ((await isAncestor(git, head, ours)) || (squash && trial.files === 0)) return { how: "already", commit: tip };
    if (!squash && (await isAncestor(git, tip, head))) return { how: "fast-forward", commit: head };
    const { tree, conflicts } = await tryMerge(git.quiet(), ours, head);
    if (conflicts.length > 0)
      throw new RadarError(
        "merge_conflict",
        `${trial.name} changed during the merge, and conflicts in ${listing(conflicts)}. Nothing was merged.`,
      );
    const source = trial.branch ?? head.slice(0, 12);
    if (!squash)
      return {
        how: "merge",
        commit: await makeCommit(git, tree, [tip, head], message ?? `Merge branch '${source}' into ${trial.into}`),
      };
    const subjects = (
      await git.text(["log", "--no-show-signature", "--no-merges", "--reverse", "--format=%s", `${ours}..${head}`])
    ).split("\n");
    const summary =
      subjects.length === 1 && subjects[0]
        ? subjects[0]
        : `Squash ${source}\n\n${subjects.map((subject) => `* ${subject}`).join("\n")}`;
    return { how: "squash", commit: await makeCommit(git, tree, [tip], message ?? summary) };
  }

  /** Git itself refuses here too: for an ignored file in the way, a merge in progress, or a commit made meanwhile. */
  private async advance(git: Git, ref: string, commit: string): Promise<void> {
    const reply =
      (await currentBranch(git)) === ref
        ? await git.try(
            ["merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit],
            SLOW,
          )
        : { status: 1, stderr: "It has moved to another branch." };
    if (reply.status !== 0)
      throw new RadarError(
        "checkout_busy",
        `${git.directory} cannot take the merge, so nothing was merged. ${reply.stderr.trim()}`,
      );
  }
}
