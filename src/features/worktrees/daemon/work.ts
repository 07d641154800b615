// A worktree's work on its way out, by a merge or a push: it is whole, it is what the diff shows, and the hooks pass it.

import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { isHold } from "../../../model/state.ts";
import { listing } from "../../../model/words.ts";
import type { Params, Results } from "../../../protocol/methods.ts";
import { pathsBetween } from "../../../system/git/compare.ts";
import { copiesBetween, copiesCommitted, copiesIn } from "../../../system/git/copies.ts";
import { Git, gitFailure, SLOW } from "../../../system/git/git.ts";
import { Hooks, type Stage } from "../../../system/git/hooks.ts";
import { commitOf, committing, hasCheckout, treeOf, worktreeFolderOf } from "../../../system/git/repository.ts";
import { stage, unstage } from "../../../system/git/scratch.ts";
import { pathsOf, type Status } from "../../../system/git/status.ts";
import { unfinishedIn, wayToEnd } from "../../../system/git/unfinished.ts";
import type { Env } from "../../../system/paths.ts";
import type { Owned } from "./names.ts";
import { baseOf, boundsOf, startOf, statusOf } from "./survey.ts";

export interface Work extends Status {
  head: string;
  /** Where the diff starts. */
  from: string;
}

type CommitRequest = Omit<Params<"radar.worktree.commit">, "name">;

export const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg"];

export const gitFor = ({ record }: Owned, env?: Env): Git =>
  Git.at(hasCheckout(record.path) ? record.path : record.common, env);

export const messageFor = ({ title, name }: Owned): string => title ?? `Work of ${name}`;

export async function hooksFor(owned: Owned, { env, no_verify }: CommitRequest): Promise<Hooks> {
  const git = gitFor(owned, env);
  return no_verify ? Hooks.none(git) : Hooks.find(git, owned.record.source);
}

/** A question about trust comes before an agent's first turn, so nothing is half done behind it. */
const isHeldUp = ({ state, reason, observation }: AgentRecord): boolean =>
  state === "blocked" && !isHold(reason) && (reason !== "trust" || observation.turnStartedAt !== null);

/** `stake` says why a working agent matters. Without one, only a blocked agent is refused. */
export function refuseMidTurn(agents: readonly AgentRecord[], stake: string | null, otherWay = ""): void {
  const blocked = agents.find(isHeldUp)?.name;
  const working = agents.find(({ state }) => state === "working" || state === "settling")?.name;
  if (blocked)
    throw new RadarError(
      "agent_working",
      `${blocked} is blocked, so its work may be half done. Answer or interrupt it first${otherWay}: radar attach ${blocked}`,
    );
  if (working && stake !== null)
    throw new RadarError(
      "agent_working",
      `${working} is working${stake}. Wait for its turn to end${otherWay}: radar agent wait ${working}`,
    );
}

function checkCommittable(name: string, { dirty }: Status): void {
  const inside = pathsOf(dirty.filter(({ how }) => how === "inside"));
  const nested = pathsOf(dirty).filter((path) => path.endsWith("/"));
  if (inside.length > 0)
    throw new RadarError(
      "dirty_submodule",
      `${name} has uncommitted work in the submodule ${listing(inside)}. Commit it there first.`,
    );
  if (nested.length > 0)
    throw new RadarError(
      "nested_repository",
      `${name} holds a repository of its own in ${listing(nested)}. Ignore it, or add it as a submodule.`,
    );
}

/** Refuses work that git has half done. `whole`: what is uncommitted is to go too. */
export async function readWork(owned: Owned, whole = true): Promise<Work> {
  const { record, name } = owned;
  const git = gitFor(owned).quiet();
  const status = await statusOf(git, record.path, record);
  const unmerged = pathsOf(status.dirty.filter(({ how }) => how === "unmerged"));
  const unfinished = await unfinishedIn(git);
  const way = unfinished ? `${wayToEnd(unfinished)} in ${record.path}.` : "Have it resolve them first.";
  const middle = unfinished ? ` is in the middle of a git ${unfinished.command}` : "";
  if (unmerged.length > 0)
    throw new RadarError(
      "unresolved_conflicts",
      `${name}${middle && `${middle}, and`} has conflicts in ${listing(unmerged)}. ${way}`,
    );
  if (unfinished) throw new RadarError("unfinished_operation", `${name}${middle}, so its work is incomplete. ${way}`);
  const { head } = status;
  if (!head) throw new RadarError("no_commits", `${name} is on a branch with no history, which cannot be merged.`);
  if (whole) checkCommittable(name, status);
  const base = await baseOf(git, record.common, record);
  return { ...status, head, from: await startOf(git, head, await boundsOf(git, record, base?.tip)) };
}

/** Refuses a copy that the agent has committed: in the end result, or with `history` in any commit. */
export async function refuseCopies(owned: Owned, git: Git, from: string, to: string, history: boolean): Promise<void> {
  const { common, path } = owned.record;
  const copies = await copiesIn(worktreeFolderOf(common, path));
  const found = await (history ? copiesCommitted : copiesBetween)(git, copies, from, to);
  if (found.length === 0) return;
  throw new RadarError(
    "copied_file",
    `${owned.name} has committed ${listing(found)}, which Radar copied from your checkout and which may hold secrets. To undo its commits and keep its files, run "git reset ${from.slice(0, 12)}" in ${path}. Radar then commits the rest.`,
  );
}

export function changedByHooks({ name }: Owned, files: readonly string[]): RadarError {
  return new RadarError(
    "work_changed",
    `${listing(files)} changed while your hooks ran, so the work is no longer what the diff showed, and Radar stopped there. See "radar worktree diff ${name}", and try again.`,
  );
}

/** Commits what the diff shows as uncommitted, on the agent's own branch. Null if that is nothing. */
export async function commitWork(
  owned: Owned,
  work: Work,
  hooks: Hooks,
  message: string | undefined,
  onCommitted?: (commit: string) => void,
): Promise<string | null> {
  const { git } = hooks;
  const quiet = git.quiet();
  await unstage(quiet, work.withheld);
  if (work.dirty.length === 0) return null;
  hooks.checkWhole(...COMMIT_HOOKS);
  await stage(quiet, work.dirty);
  const tree = await quiet.text(["write-tree"]);
  if ((await treeOf(quiet, work.head)) === tree) return null;
  const args = ["commit", "--quiet", "--file=-"];
  const reply = await (await committing(git)).try(args, { ...SLOW, input: message ?? messageFor(owned) });
  if (reply.status !== 0 && !hooks.has(...COMMIT_HOOKS)) throw gitFailure(args, reply);
  const commit = (await commitOf(quiet, "HEAD")) as string;
  if (reply.status === 0) onCommitted?.(commit);
  // A hook can stage more.
  const copies = await copiesIn(worktreeFolderOf(owned.record.common, owned.record.path));
  const added = await copiesBetween(quiet, copies, tree, commit);
  if (reply.status === 0 && added.length > 0) {
    await quiet.run(["reset", "--quiet", work.head, "--"]);
    throw new RadarError(
      "copied_file",
      `One of your hooks staged ${listing(added)}, which Radar copied from your checkout, so the commit was undone. Ignore it in ${owned.record.path}.`,
    );
  }
  Hooks.judge(`The commit of ${owned.name}'s work, with your hooks,`, reply);
  const changed = await pathsBetween(quiet, tree, commit);
  if (changed.length > 0) throw changedByHooks(owned, changed);
  return commit;
}

/** Runs hooks with all of the work staged, and refuses if they rewrite any of it. */
export function withWorkStaged<T>(
  owned: Owned,
  { from, head }: Work,
  hooks: Hooks,
  scratches: string,
  use: (stage: Stage) => Promise<T>,
): Promise<T> {
  return hooks.staged(from, head, scratches, async (staged) => {
    const result = await use(staged);
    const [git, tree] = [hooks.git.quiet(), await staged.tree()];
    const changed = await pathsBetween(git, head, tree);
    if (changed.length === 0) return result;
    // The worktree gets what they wrote, so that the diff shows it. Git overwrites no edit to do that.
    if (hasCheckout(git.directory)) {
      await git.try(["update-index", "-q", "--refresh"]);
      await git.try(["read-tree", "-m", "-u", head, tree], SLOW);
    }
    throw changedByHooks(owned, changed);
  });
}

/** The agent's own commits passed no `commit-msg` hook that its worktree lacks. */
export async function checkMessages({ from, head }: Work, hooks: Hooks, staged: Stage): Promise<void> {
  if (!hooks.foreign || !hooks.has("commit-msg")) return;
  const args = ["log", "--no-show-signature", "--no-merges", "-z", "--format=%B", head, `^${from}`, "--"];
  for (const message of await hooks.git.quiet().fields(args)) await staged.message(message.trimEnd(), ["commit-msg"]);
}

/** Readies the branch for a push. With a message, what is uncommitted is committed first. */
export async function readyToPush(
  owned: Owned,
  request: CommitRequest,
  agents: readonly AgentRecord[],
  scratches: string,
): Promise<Results["radar.worktree.prepare_push"]> {
  const commits = request.message !== undefined;
  const first = await readWork(owned, commits);
  if (first.branch === null)
    throw new RadarError("detached", `${owned.name} is on no branch, so there is none to push.`);
  await refuseCopies(owned, gitFor(owned).quiet(), first.from, first.head, true);
  const hooks = await hooksFor(owned, request);
  if (commits && first.dirty.length > 0) refuseMidTurn(agents, ", and has uncommitted files");
  const made = commits && (await commitWork(owned, first, hooks, request.message));
  const work = made ? await readWork(owned, false) : first;
  if (work.head !== work.from && hooks.foreign && hooks.has("pre-commit", "commit-msg"))
    await withWorkStaged(owned, work, hooks, scratches, async (staged) => {
      await staged.run("pre-commit");
      await checkMessages(work, hooks, staged);
    });
  const { from, head, dirty, withheld } = work;
  const branch = work.branch as string;
  return { push: { branch, from, head, uncommitted: pathsOf(dirty).length, left_out: pathsOf(withheld) } };
}
