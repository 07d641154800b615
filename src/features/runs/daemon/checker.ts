// Runs a Target's criteria in a Draft, and ties the results to the exact tree that they saw.
import { lineCounts } from "../../../model/diff.ts";
import { RadarError } from "../../../model/errors.ts";
import { redefinitions } from "../../../system/checks/definitions/changes.ts";
import { runChecks } from "../../../system/checks/run.ts";
import { treesOf } from "../../../system/checks/trees.ts";
import { changedAmong, changesBetween } from "../../../system/git/compare.ts";
import { Git } from "../../../system/git/git.ts";
import { hasCheckout } from "../../../system/git/repository.ts";
import { Scratch, standIn } from "../../../system/git/scratch.ts";
import { pathsOf, readStatus } from "../../../system/git/status.ts";
import type { Env } from "../../../system/paths.ts";
import { portVariables, type Worktrees } from "../../worktrees/api.ts";
import { faultOf } from "../model/judge.ts";
import type { Attempt, CheckResult, Evidence, Round, RunRecord } from "../model/types.ts";
import { inCleanCheckout, outsideTree, projectFor } from "./clean-checkout.ts";

const MAX_PATHS = 50;

/** The tree of all that a Draft holds, written to the repository. */
export function treeOfDraft(path: string, scratches: string): Promise<string> {
  return Scratch.during(scratches, (scratch) => scratch.wholeTree(Git.at(path).quiet()));
}

/** It keeps git from collecting the tree that an attempt was last checked on. */
export const checkedRef = ({ id }: RunRecord, { number }: Attempt): string => `refs/radar/runs/${id}/${number}`;

export function draftTree({ draft }: Attempt, scratches: string): Promise<string> {
  if (draft && hasCheckout(draft.path)) return treeOfDraft(draft.path, scratches);
  throw new RadarError("worktree_gone", `its Draft, ${draft?.path ?? ""}, was deleted`);
}

export interface Checking {
  run: RunRecord;
  attempt: Attempt;
  /** The Draft's tree as the round begins. */
  tree: string;
  /** The error that ended the turn, which leaves nothing worth checking. */
  error: string | undefined;
  env: Env;
  signal: AbortSignal;
}

interface Checked {
  round: Round;
  evidence: Evidence[];
}

const resultsOf = (evidence: readonly Evidence[]): CheckResult[] =>
  evidence.map(({ name, outcome, exit_status, duration_ms }) => ({ name, outcome, exit_status, duration_ms }));

async function checkInPlace(checking: Checking, git: Git, scratches: string): Promise<Checked> {
  const { run, attempt, error } = checking;
  const execute = async (
    tree: string,
  ): Promise<{ tree: string; violated: string[]; evidence: Evidence[]; after: string }> => {
    const violated = await changedAmong(git, run.base.commit, tree, run.target.protect);
    if (violated.length > 0 || error !== undefined) return { tree, violated, evidence: [], after: tree };
    const evidence = await runChecks(run.target.checks, { ...checking, cwd: git.directory, tree });
    return { tree, violated, evidence, after: await draftTree(attempt, scratches) };
  };

  const first = await execute(checking.tree);
  // A first run often writes a lock file or a cache, and a second then leaves all as it is.
  const { tree, violated, evidence, after } = first.after === first.tree ? first : await execute(first.after);
  const status = await readStatus(git);
  const unsettled = pathsOf([
    ...(await changesBetween(git, tree, after)),
    ...status.dirty.filter(({ how, path: name }) => how === "inside" || name.endsWith("/")),
  ]);
  const head = status.head ?? run.base.commit;
  await git.run(["update-ref", checkedRef(run, attempt), await standIn(git, tree, [head])]);
  const files = await changesBetween(git, run.base.commit, tree);
  const round: Round = {
    number: attempt.rounds.length + 1,
    at: Date.now(),
    head,
    tree,
    results: resultsOf(evidence),
    violated: violated.slice(0, MAX_PATHS),
    unsettled: unsettled.slice(0, MAX_PATHS),
    error,
    unchanged: !!attempt.wasIdle || files.length === 0,
    files: files.length,
    ...lineCounts(files),
  };
  return { round, evidence };
}

async function checkClean(checking: Checking, round: Round, outside: string[], worktrees: Worktrees): Promise<Checked> {
  const { run, attempt } = checking;
  const order = { ...checking, commit: checkedRef(run, attempt), outside };
  const done = await inCleanCheckout(order, worktrees, (cwd, env) =>
    runChecks(run.target.checks, { cwd, env, signal: checking.signal, tree: round.tree }),
  );
  const { result: evidence = [], hasSetup = true, setupFailure = null } = done;
  const clean = { outside: outside.slice(0, MAX_PATHS), hasSetup, setupFailure };
  return { round: { ...round, at: Date.now(), results: resultsOf(evidence), clean }, evidence };
}

async function redefinedIn({ run, attempt }: Checking, git: Git, tree: string): Promise<string[]> {
  const base = run.base.commit;
  // What the set-up wrote is not the agent's doing. No ref holds that tree, so git may have collected it.
  const own = await changedAmong(git, attempt.idleTree ?? base, tree, ["*"]).then(
    (paths) => new Set(paths),
    () => null,
  );
  const files = (await changesBetween(git, base, tree)).filter(({ path }) => own?.has(path) ?? true);
  return redefinitions(
    run.target.checks.map((check) => check.run),
    files,
    treesOf(git, base, tree),
  );
}

/** Each step is taken only if those before it found no fault: the Draft, a clean checkout, changes to the checks. */
export async function checkDraft(checking: Checking, worktrees: Worktrees): Promise<Checked> {
  const { run, attempt } = checking;
  const { scratches } = worktrees.checkouts;
  const git = Git.at(attempt.draft?.path ?? "").quiet();
  // Before the checks, since whatever they write themselves they write in any checkout.
  const outside = await outsideTree(git, checking.tree, scratches);
  const env = { ...checking.env, ...portVariables(worktrees.records.at(git.directory)) };
  let checked = await checkInPlace({ ...checking, env }, git, scratches);
  // A Draft with nothing outside its tree, and no set-up to try, is a clean checkout already.
  const differs = outside.length > 0 || !!projectFor(run, git.directory)?.setup;
  if (differs && faultOf(checked.round, run.target) === null)
    checked = await checkClean(checking, checked.round, outside, worktrees);
  const { round } = checked;
  if (faultOf(round, run.target) !== null) return checked;
  round.redefined = (await redefinedIn(checking, git, round.tree)).slice(0, MAX_PATHS);
  return checked;
}
