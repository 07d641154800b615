// A Version is a ref that Radar never moves. It points at a tag that holds the evidence, and through that at the commit.
import { RadarError } from "../../../model/errors.ts";
import { listing } from "../../../model/words.ts";
import { changesBetween } from "../../../system/git/compare.ts";
import { copiesBetween, copiesCommitted, copiesIn } from "../../../system/git/copies.ts";
import { Git } from "../../../system/git/git.ts";
import { commitOf, committing, gitFolderOf, hasCheckout, makeCommit, treeOf } from "../../../system/git/repository.ts";
import { pathsOf } from "../../../system/git/status.ts";
import { awaitsReview } from "../model/judge.ts";
import type { Attempt, Round, RunRecord, Version } from "../model/types.ts";
import type { RunBook } from "./book.ts";
import { treeOfDraft } from "./checker.ts";

export function chooseAttempt(
  { id, attempts, cancelled }: RunRecord,
  wanted: number | undefined,
  reviewed: boolean,
): Attempt {
  const named = cancelled ? [] : attempts.filter(({ number }) => number === (wanted ?? number));
  const passed = named.filter(({ phase }) => phase === "passed");
  const chosen = passed.length > 0 ? passed : named.filter(awaitsReview);
  if (!reviewed && chosen[0] && awaitsReview(chosen[0]))
    throw new RadarError(
      "not_passed",
      `Run ${id} needs a review: ${chosen[0].reason}. Read "radar run diff ${id}", and pass --reviewed if that is right.`,
    );
  if (chosen.length > 1) {
    const numbers = chosen.map(({ number }) => number).join(", ");
    throw new RadarError(
      "ambiguous",
      `Attempts ${numbers} of ${id} all passed their checks. Compare them with "radar run diff ${id}", and choose with --attempt.`,
    );
  }
  if (chosen[0]) return chosen[0];
  const what = wanted === undefined || cancelled ? `Run ${id}` : `Attempt ${wanted} of ${id}`;
  throw new RadarError(
    "not_passed",
    `${what} has not passed, and only what has passed can be accepted. See "radar run get ${id}".`,
  );
}

export class Versions {
  constructor(
    private readonly book: RunBook,
    private readonly scratches: string,
  ) {}

  /** The caller holds the repository's lane. */
  async accept(run: RunRecord, attempt: Attempt, asChecked: boolean): Promise<void> {
    if (run.version && run.version.attempt !== attempt.number)
      throw new RadarError(
        "already_accepted",
        `Attempt ${run.version.attempt} of ${run.id} is ${run.version.ref} already, and a Version never changes.`,
      );
    const round = attempt.rounds.at(-1) as Round;
    const git = Git.at(run.repository.common).quiet();
    const draft = attempt.draft && hasCheckout(attempt.draft.path) ? attempt.draft.path : null;
    const changed = draft
      ? pathsOf(await changesBetween(git, round.tree, await treeOfDraft(draft, this.scratches)))
      : [];
    const copies = await copiesIn(draft && gitFolderOf(draft));
    // Only an earlier release put them in a checked tree.
    const copied = run.version ? [] : await copiesBetween(git, copies, run.base.commit, round.tree);
    if (copied.length > 0)
      throw new RadarError(
        "copied_file",
        `The tree that passed holds ${listing(copied)}, which Radar copied from your checkout and which may hold secrets. Start the Run again, or take the rest with "radar worktree merge".`,
      );
    if (changed.length > 0 && !asChecked && !run.version) {
      throw new RadarError(
        "stale_evidence",
        `The Draft has changed since it passed (${listing(changed)}), so the evidence is for another tree. Undo that, or pass --as-checked to accept the tree that passed.`,
      );
    }
    // The same files may have been committed since.
    const head = (draft && changed.length === 0 && (await commitOf(git.in(draft), "HEAD"))) || round.head;
    // A file that Radar copied in is in no checked tree, and must not come along in the agent's commits either.
    const leaks = (await copiesCommitted(git, copies, run.base.commit, head)).length > 0;
    run.version ??= await this.make(git, run, attempt, leaks ? run.base.commit : head);
    this.book.save(run);
    await this.publish(run);
    // With its branch at the Version, merging the Draft merges exactly that. No file changes.
    if (
      draft &&
      changed.length === 0 &&
      run.version.commit !== head &&
      (await commitOf(git, `${run.version.commit}^`)) === head
    ) {
      const { status } = await git.in(draft).try(["reset", "--quiet", "--mixed", run.version.commit]);
      if (status !== 0)
        run.notes.push("The Draft's own branch could not be moved to the Version, so its files are still uncommitted.");
      this.book.save(run);
    }
  }

  /** Also finishes what a crash cut short. */
  async publish(run: RunRecord): Promise<void> {
    const { version } = run;
    if (!version || version.published) return;
    const git = Git.at(run.repository.common).quiet();
    // The empty old value makes git refuse a ref that exists.
    if ((await git.ask(["rev-parse", "--quiet", "--verify", version.ref])) !== version.tag)
      await git.run(["update-ref", version.ref, version.tag, ""]);
    version.published = true;
    this.book.save(run);
  }

  private async make(git: Git, run: RunRecord, attempt: Attempt, head: string): Promise<Version> {
    const { name, goal, protect } = run.target;
    const { tree, number: round, redefined = [] } = attempt.rounds.at(-1) as Round;
    const [subject = ""] = goal.split("\n", 1);
    const message = `${[...subject].slice(0, 72).join("")}${subject === goal && subject.length <= 72 ? "" : `\n\n${goal}`}`;
    const commit = (await treeOf(git, head)) === tree ? head : await makeCommit(git, tree, [head], message);

    const folder = `refs/radar/versions/${name}`;
    const made = (await git.text(["for-each-ref", "--format=%(refname:lstrip=-1)", folder])).split("\n");
    const stored = this.book
      .all()
      .flatMap(({ version, repository }) =>
        repository.common === run.repository.common && version?.ref.startsWith(`${folder}/`) ? version.number : [],
      );
    const number = Math.max(0, ...stored, ...made.map((last) => Number(last) || 0)) + 1;
    const { kind, model } = attempt.spec;
    const evidence = this.book.evidenceOf(run, attempt.number, round);
    const proof = {
      run: run.id,
      goal,
      kind,
      model,
      base: run.base.commit,
      tree,
      protect,
      reviewed: redefined,
      evidence,
    };
    const tagger = await (await committing(git)).text(["var", "GIT_COMMITTER_IDENT"]);
    const input = `object ${commit}\ntype commit\ntag ${name}/${number}\ntagger ${tagger}\n\n${JSON.stringify(proof, null, 2)}\n`;
    const tag = await git.text(["mktag"], { input });
    return {
      ref: `${folder}/${number}`,
      number,
      attempt: attempt.number,
      tag,
      commit,
      tree,
      at: Date.now(),
      published: false,
    };
  }
}
