// Runs a Target's criteria in a Draft, and ties the results to the exact tree that they saw.
import { lineCounts } from "../../../model/diff.ts";
import { RadarError } from "../../../model/errors.ts";
import { oncePerKey } from "../../../model/values.ts";
import { changedAmong, changesBetween } from "../../../system/git/compare.ts";
import { Git, withoutRepository } from "../../../system/git/git.ts";
import { hasCheckout } from "../../../system/git/repository.ts";
import { Scratch, standIn } from "../../../system/git/scratch.ts";
import { pathsOf, readStatus } from "../../../system/git/status.ts";
import type { Env } from "../../../system/paths.ts";
import { runShell } from "../../../system/shell-command.ts";
import type { Worktrees } from "../../worktrees/api.ts";
import { faultOf } from "../model/judge.ts";
import type { Attempt, Check, CheckResult, Evidence, Round, RunRecord } from "../model/types.ts";
import { inCleanCheckout, outsideTree, projectFor } from "./clean-checkout.ts";
import { redefinitions, type Trees } from "./definitions/changes.ts";
import type { Reader } from "./definitions/reach.ts";
import type { Hunk } from "./definitions/tests.ts";

const KEPT_BYTES = 16 * 1024;
const MAX_PATHS = 50;

/** The tree of all that a Draft holds, written to the repository. */
export function treeOfDraft(path: string, scratches: string): Promise<string> {
  return Scratch.during(scratches, (scratch) => scratch.wholeTree(Git.at(path).quiet()));
}

/** It keeps git from collecting the tree that an attempt was last checked on. */
export const checkedRef = ({ id }: RunRecord, { number }: Attempt): string => `refs/radar/runs/${id}/${number}`;

async function runCheck({ env, signal }: Checking, check: Check, cwd: string, tree: string): Promise<Evidence> {
  const { name, run: command, timeoutMs } = check;
  const started_at = new Date().toISOString();
  const result = await runShell({
    command,
    cwd,
    env: withoutRepository(env),
    timeoutMs,
    keptBytes: KEPT_BYTES,
    signal,
  });
  signal.throwIfAborted();
  const { status, stopped } = result;
  return {
    name,
    outcome: stopped === "timeout" ? "timed_out" : stopped ? "too_much_output" : status === 0 ? "passed" : "failed",
    exit_status: status,
    duration_ms: result.durationMs,
    command,
    output: result.output,
    output_bytes: result.bytes,
    truncated: result.truncated,
    started_at,
    tree,
  };
}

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

async function runChecks(checking: Checking, path: string, tree: string): Promise<Evidence[]> {
  const evidence: Evidence[] = [];
  for (const check of checking.run.target.checks) evidence.push(await runCheck(checking, check, path, tree));
  return evidence;
}

async function checkInPlace(checking: Checking, git: Git, scratches: string): Promise<Checked> {
  const { run, attempt, error } = checking;
  const execute = async (
    tree: string,
  ): Promise<{ tree: string; violated: string[]; evidence: Evidence[]; after: string }> => {
    const violated = await changedAmong(git, run.base.commit, tree, run.target.protect);
    if (violated.length > 0 || error !== undefined) return { tree, violated, evidence: [], after: tree };
    const evidence = await runChecks(checking, git.directory, tree);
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
  const done = await inCleanCheckout(order, worktrees, (path) => runChecks(checking, path, round.tree));
  const { result: evidence = [], hasSetup = true, setupFailure = null } = done;
  const clean = { outside: outside.slice(0, MAX_PATHS), hasSetup, setupFailure };
  return { round: { ...round, at: Date.now(), results: resultsOf(evidence), clean }, evidence };
}

// The base and a checked tree, as the search for changed checks reads them.
const MAX_FILE_BYTES = 4 << 20;

function readerOf(git: Git, tree: string): Reader {
  return oncePerKey(async (path) => {
    const { status, stdout } = await git.try(["cat-file", "blob", `${tree}:${path}`], { maxBytes: MAX_FILE_BYTES });
    return status === 0 ? stdout.toString() : null;
  });
}

function treesOf(git: Git, base: string, tree: string): Trees {
  return {
    base: readerOf(git, base),
    draft: readerOf(git, tree),
    async hunks(path) {
      const compare = ["diff-tree", "-r", "--patch", "--unified=0", "--text", "--no-ext-diff", "--no-textconv"];
      const { stdout } = await git.run([...compare, base, tree, "--", `:(top,literal)${path}`], {
        maxBytes: MAX_FILE_BYTES,
      });
      const [, ...stretches] = stdout.toString().split(/^@@ .*\n/m);
      return stretches.map((stretch): Hunk => {
        const marked = (sign: string): string[] =>
          stretch.split("\n").flatMap((line) => (line[0] === sign ? line.slice(1) : []));
        return { removed: marked("-"), added: marked("+") };
      });
    },
  };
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
  let checked = await checkInPlace(checking, git, scratches);
  // A Draft with nothing outside its tree, and no set-up to try, is a clean checkout already.
  const differs = outside.length > 0 || !!projectFor(run, git.directory)?.setup;
  if (differs && faultOf(checked.round, run.target) === null)
    checked = await checkClean(checking, checked.round, outside, worktrees);
  const { round } = checked;
  if (faultOf(round, run.target) !== null) return checked;
  round.redefined = (await redefinedIn(checking, git, round.tree)).slice(0, MAX_PATHS);
  return checked;
}
