// Says whose fault a failed trial merge is: the target's, the work's, or only that of the two together.
import { listing } from "../../../model/words.ts";
import { Git } from "../../../system/git/git.ts";
import { shortRef, treeOf } from "../../../system/git/repository.ts";
import type { CheckVerdict } from "../../worktrees/api.ts";
import { collisionNote, failsAlike, faultOf, type Outcome } from "../model/words.ts";
import type { Site } from "./checker.ts";
import type { Parts } from "./parts.ts";

export interface Explanation {
  verdict: CheckVerdict;
  /** What is wrong with the target by itself, if the work fails for that too. */
  baseFault: string | null;
}

/** `work` is the worktree's own commit, which starts after `from`. */
export async function explain(
  { checker, book, worktrees }: Parts,
  site: Site,
  work: { commit: string; from: string },
  outcome: Outcome,
): Promise<Explanation> {
  const { record, ref, tip } = site;
  const git = Git.at(record.common).quiet();
  const into = shortRef(ref);
  const check = async (commit: string): Promise<Outcome> =>
    checker.recall(site, { commit, tree: await treeOf(git, commit) });
  const base = await check(tip);
  if (failsAlike(outcome, base))
    return { baseFault: faultOf(base), verdict: { alone: null, fails_with: [], note: `${into} fails its own checks` } };
  if (work.from === tip || faultOf(await check(work.commit)) !== null)
    return { baseFault: null, verdict: { alone: false, fails_with: [], note: "fails its checks" } };

  const gained = new Set((await git.text(["rev-list", "--max-count=10000", tip, `^${work.from}`, "--"])).split("\n"));
  const landed = book.all().filter((one) => one.common === record.common && gained.has(one.shown.commit ?? ""));
  const names = landed.map(({ shown }) => shown.name);
  // The last landing is blamed only if the work passes on the target as it was just before that.
  const last = landed.find(({ candidate }) => candidate?.commit === tip);
  const before = last?.candidate && (await worktrees.merger.stack(last.candidate.tip, { ...work, record }));
  const isOnly = !!before && before.conflicts.length === 0 && faultOf(await checker.recall(site, before)) === null;
  const fails_with = last && isOnly ? [last.shown.name] : [into];
  const since = !isOnly && names.length > 0 ? `, which has gained ${listing(names, 3)}` : "";
  return { baseFault: null, verdict: { alone: true, fails_with, note: collisionNote(fails_with) + since } };
}
