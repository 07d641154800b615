// Runs a Target's criteria in a Draft, and ties the results to the exact tree that they saw.
import { RadarError } from "../../model/errors.ts";
import type { Attempt, Check, Evidence, Round, RunRecord } from "../../model/runs/types.ts";
import { lineCounts } from "../../model/worktrees/words.ts";
import { changedAmong, changesBetween } from "../../system/git/compare.ts";
import { Git, withoutRepository } from "../../system/git/git.ts";
import { hasCheckout } from "../../system/git/repository.ts";
import { Scratch, standIn } from "../../system/git/scratch.ts";
import { pathsOf, readStatus } from "../../system/git/status.ts";
import type { Env } from "../../system/paths.ts";
import { runShell } from "../../system/shell-command.ts";

const KEPT_BYTES = 16 * 1024;
const MAX_PATHS = 50;

/** The tree of all that a Draft holds, written to the repository. */
export function treeOfDraft(path: string, scratches: string): Promise<string> {
  return Scratch.during(scratches, (scratch) => scratch.wholeTree(Git.at(path).quiet()));
}

/** It keeps git from collecting the tree that an attempt was last checked on. */
export const checkedRef = ({ id }: RunRecord, { number }: Attempt): string => `refs/radar/runs/${id}/${number}`;

async function runCheck(
  { name, run, timeoutMs }: Check,
  cwd: string,
  tree: string,
  env: Env,
  signal: AbortSignal,
): Promise<Evidence> {
  const started_at = new Date().toISOString();
  const result = await runShell({
    command: run,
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
    command: run,
    output: result.output,
    output_bytes: result.bytes,
    truncated: result.truncated,
    started_at,
    tree,
  };
}

export async function checkDraft(
  run: RunRecord,
  attempt: Attempt,
  env: Env,
  scratches: string,
  signal: AbortSignal,
): Promise<{ round: Round; evidence: Evidence[] }> {
  const { checks, protect } = run.target;
  const path = attempt.draft?.path ?? "";
  const git = Git.at(path).quiet();
  const treeNow = (): Promise<string> => {
    if (!attempt.draft || !hasCheckout(path)) throw new RadarError("worktree_gone", `its Draft, ${path}, was deleted`);
    return treeOfDraft(path, scratches);
  };
  const execute = async (
    tree: string,
  ): Promise<{ tree: string; violated: string[]; evidence: Evidence[]; after: string }> => {
    const violated = await changedAmong(git, run.base.commit, tree, protect);
    if (violated.length > 0) return { tree, violated, evidence: [], after: tree };
    const evidence: Evidence[] = [];
    for (const check of checks) evidence.push(await runCheck(check, path, tree, env, signal));
    return { tree, violated, evidence, after: await treeNow() };
  };

  const first = await execute(await treeNow());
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
    results: evidence.map(({ name, outcome, exit_status, duration_ms }) => ({
      name,
      outcome,
      exit_status,
      duration_ms,
    })),
    violated: violated.slice(0, MAX_PATHS),
    unsettled: unsettled.slice(0, MAX_PATHS),
    files: files.length,
    ...lineCounts(files),
  };
  return { round, evidence };
}
