// Checks the trial merge of several worktrees, and touches none of them.
import { RadarError } from "../../../model/errors.ts";
import { listing } from "../../../model/words.ts";
import type { Params } from "../../../protocol/methods.ts";
import { shortRef } from "../../../system/git/repository.ts";
import type { Owned, Snapshot, Worktrees } from "../../worktrees/api.ts";
import type { TrialCheck } from "../model/types.ts";
import { faultOf } from "../model/words.ts";
import type { Site, Subject } from "./checker.ts";
import { environmentFor, type Parts } from "./parts.ts";
import { projectOn } from "./project.ts";
import { redefinedBy } from "./redefined.ts";

/** Merges each in turn onto `tip`. It stops `at` the first that conflicts. */
export async function stackAll(
  { merger }: Worktrees,
  tip: string,
  works: readonly Snapshot[],
): Promise<Subject & { conflicts: string[]; at: number }> {
  let top = { commit: tip, tree: "", conflicts: [] as string[], at: 0 };
  for (const [at, work] of works.entries()) {
    top = { ...(await merger.stack(top.commit, work)), at };
    if (top.conflicts.length > 0) break;
  }
  return top;
}

export async function checkTogether(
  parts: Parts,
  params: Params<"radar.land.check">,
  signal: AbortSignal,
): Promise<TrialCheck> {
  const { worktrees, checker, marks } = parts;
  const { merger } = worktrees;
  const find = (name: string): Owned => {
    const [path] = [...marks].find(([, mark]) => mark.name === name) ?? [];
    return path ? { ...worktrees.names.owned(path), name } : worktrees.names.owned(name);
  };
  const all = [...new Map(params.names.map(find).map((owned) => [owned.root, owned])).values()];
  const first = all[0] as Owned;
  const { record } = first;
  const { ref, tip } = await merger.targetOf(first, params.into);
  const works: Snapshot[] = [];
  for (const owned of all) {
    if (owned.record.common !== record.common)
      throw new RadarError(
        "no_target",
        `${first.name} and ${owned.name} are of different repositories. Check them apart.`,
      );
    if ((await merger.targetOf(owned, params.into)).ref !== ref)
      throw new RadarError(
        "no_target",
        `${first.name} and ${owned.name} started from different branches. Name one with --into.`,
      );
    works.push(await merger.snapshot(owned));
  }
  const project = await projectOn(worktrees, { common: record.common, root: record.source }, ref, tip);
  const [names, into] = [all.map(({ name }) => name), shortRef(ref)];
  const top = await stackAll(worktrees, tip, works);
  const { conflicts, at } = top;
  if (conflicts.length > 0) {
    const others = at > 0 && (await merger.stack(tip, works[at] as Snapshot)).conflicts.length === 0;
    const reason = `${names[at]} conflicts with ${others ? listing(names.slice(0, at)) : into} in ${listing(conflicts)}, so no check was run.`;
    return { names, into, passed: false, reason, conflicts, results: [], redefined: [] };
  }
  const site: Site = {
    record,
    ref,
    tip,
    project,
    env: environmentFor(record.source, params.env),
    signal,
    purpose: "trial",
  };
  const outcome = await checker.run(site, top);
  const fault = faultOf(outcome);
  const reason = outcome.setupFailure ?? (fault && `With ${listing(names)} merged into ${into}, ${fault}.`);
  const redefined = (await redefinedBy(site, top)).slice(0, 50).map(({ words }) => words);
  return { names, into, passed: fault === null, reason, conflicts, results: outcome.evidence, redefined };
}
