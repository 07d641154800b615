// One try at a landing: make the result, check it, and move the branch to it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import { listing } from "../../../model/words.ts";
import { pathsBetween } from "../../../system/git/compare.ts";
import { Git } from "../../../system/git/git.ts";
import { commitOf, isAncestor, treeOf } from "../../../system/git/repository.ts";
import type { Env } from "../../../system/paths.ts";
import { shellQuote } from "../../../system/programs.ts";
import { type Owned, PROJECT_FILE, type PreparedMerge, type Snapshot } from "../../worktrees/api.ts";
import type { Candidate, LandingRecord, Setback } from "../model/record.ts";
import { AGAIN, failurePrompt, faultOf, type Outcome, refusalPrompt } from "../model/words.ts";
import type { Site, Subject } from "./checker.ts";
import { explain } from "./explain.ts";
import type { Parts } from "./parts.ts";
import { projectOn } from "./project.ts";
import { redefinedBy, withoutEdits } from "./redefined.ts";

/** How often the target may move under one try. */
const MAX_MOVES = 5;
/** A git that outlived the last daemon is given this long to end, and counts as ended once it has held no lock for a while. */
const ORPHAN = { mostMs: 60_000, quietMs: 1000, pollMs: 100 };

/** It is worked out once the queue is free for the next landing, since that takes more runs of the checks. */
export type Failure = () => Promise<Setback>;

/** Git does not flush commits or refs by default, and a landing must not be on record without them after a power cut. */
function flushing(env: Env): Env {
  const at = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    ...env,
    GIT_CONFIG_COUNT: String(at + 1),
    [`GIT_CONFIG_KEY_${at}`]: "core.fsync",
    [`GIT_CONFIG_VALUE_${at}`]: "committed,reference",
  };
}

export class Lander {
  private readonly git: Git;
  private readonly ref: string;

  constructor(
    private readonly parts: Parts,
    private readonly landing: LandingRecord,
    readonly env: () => Promise<Env>,
    private readonly signal: AbortSignal,
    /** The work as it was admitted, if nothing is ahead of it. It serves the first try only. */
    private justSeen?: Snapshot,
  ) {
    this.git = Git.at(landing.common).quiet();
    this.ref = landing.ref as string;
  }

  get owned(): Owned {
    return { ...this.parts.worktrees.names.owned(this.landing.shown.worktree), name: this.landing.shown.name };
  }

  /** Null once it has landed, or is ready for its pull request. The caller holds the queue. */
  async run(): Promise<Failure | null> {
    const { book, checker, worktrees } = this.parts;
    const { landing, ref, signal } = this;
    signal.throwIfAborted();
    if (landing.shown.state === "merging") await this.awaitOrphan();
    const wasCutOff = landing.shown.state === "checking";
    for (let moves = 0; moves <= MAX_MOVES; moves++) {
      if (await this.settle()) return null;
      signal.throwIfAborted();
      book.save(landing, { state: "checking", reason: null });
      const { owned } = this;
      const { record } = owned;
      const repository = { common: record.common, root: record.source };
      const prepared = await this.prepare(owned, wasCutOff && moves === 0);
      if (typeof prepared === "function") return prepared;
      const { tip } = prepared;
      if (prepared.merge.how === "already" || prepared.merge.files === 0) return this.nothingNew(owned, prepared);

      const project = await projectOn(worktrees, repository, ref, tip);
      const site: Site = { record, ref, tip, project, env: this.env, signal, purpose: "landing" };
      const subject = { commit: prepared.merge.commit, tree: await treeOf(this.git, prepared.merge.commit) };
      const unread = await this.unreadEdits(site, subject);
      const outcome = await checker.run(site, subject);
      book.evidence.put(landing.shown.id, outcome.evidence);
      const failure =
        faultOf(outcome) === null
          ? await this.checkWithout(unread, site, subject)
          : () => this.explained(site, prepared, outcome);
      // Whatever the checks said, they said it of a target that is no longer there.
      if ((await commitOf(this.git, ref)) !== tip) continue;
      if (failure) return failure;
      // The trust may have been taken back meanwhile.
      if (!worktrees.setup.trusts(record.common, project)) continue;
      const candidate = { ...subject, tip, head: prepared.head };
      if (landing.asked.pr) return this.offer(candidate);
      if (await this.move(owned, prepared, candidate)) return null;
    }
    const { into, name } = landing.shown;
    throw new RadarError(
      "checkout_busy",
      `${into} kept moving while the checks ran. Once it is quiet: radar land ${name}`,
    );
  }

  /** Marks it as landed if the branch holds its result. */
  async settle(): Promise<boolean> {
    const { candidate, asked } = this.landing;
    if (!candidate || asked.pr || !(await this.holds(candidate.commit))) return false;
    this.landed(candidate.commit);
    return true;
  }

  /** After a pull request was merged, the local branch follows if that brings just the tree that was checked. */
  async catchUp(tracking: string): Promise<boolean> {
    const { worktrees } = this.parts;
    const { candidate, common } = this.landing;
    const { git, ref } = this;
    const [commit, tip] = [await commitOf(git, tracking), await commitOf(git, ref)];
    if (!candidate || !commit || !tip) return false;
    if (await isAncestor(git, commit, tip)) return true;
    if ((await treeOf(git, commit)) !== candidate.tree || !(await isAncestor(git, tip, commit))) return false;
    const env = flushing(await this.env());
    return worktrees.lanes.run(common, () =>
      worktrees.merger.land(this.owned, { merge: { commit }, ref, tip, head: candidate.head }, env),
    );
  }

  private async holds(commit: string): Promise<boolean> {
    const [tip, found] = await Promise.all([commitOf(this.git, this.ref), commitOf(this.git, commit)]);
    return !!tip && !!found && isAncestor(this.git, commit, tip);
  }

  private async awaitOrphan(): Promise<void> {
    const { common, candidate } = this.landing;
    const { lanes, merger } = this.parts.worktrees;
    await lanes.run(common, async () => merger.mend(this.owned, await this.env()));
    const lock = join(common, `${this.ref}.lock`);
    for (let waited = 0, quiet = 0; waited < ORPHAN.mostMs && quiet < ORPHAN.quietMs; waited += ORPHAN.pollMs) {
      if (!candidate || (await this.holds(candidate.commit))) return;
      await this.parts.services.clock.sleep(ORPHAN.pollMs);
      this.signal.throwIfAborted();
      quiet = existsSync(lock) ? 0 : quiet + ORPHAN.pollMs;
    }
  }

  private async prepare(owned: Owned, wasCutOff: boolean): Promise<PreparedMerge | Failure> {
    const { merger, lanes, names } = this.parts.worktrees;
    const { asked, tree, common, shown } = this.landing;
    const { justSeen } = this;
    this.justSeen = undefined;
    const env = flushing(await this.env()) as Record<string, string>;
    const request = { into: this.ref, squash: asked.squash, message: asked.message, no_verify: asked.noVerify, env };
    try {
      return await lanes.run(common, () => {
        this.signal.throwIfAborted();
        return merger.prepare(
          owned,
          { ...request, revision: tree ?? undefined, justSeen },
          names.occupants().get(owned.record) ?? [],
        );
      });
    } catch (error) {
      const [code, message] = [codeOf(error), messageOf(error)];
      // A `git commit` that outlived the last daemon may have got there first, which fails this one.
      if (wasCutOff && (code === "hook_failed" || code === "git_failed")) {
        await this.parts.services.clock.sleep(ORPHAN.quietMs);
        return this.prepare(owned, false);
      }
      if (code === "hook_failed") return async () => ({ code, reason: message, prompt: refusalPrompt(message) });
      if (code === "work_changed" && message.includes("since the merge was tried"))
        throw new RadarError(code, `${shown.name} has changed since it was queued. Look at it, and land it again.`);
      if (code !== "merge_conflict") throw error;
      const { trial, prompt } = await merger.conflictsOf(owned, this.ref);
      if (prompt === null) throw error;
      const reason = `It conflicts with ${trial.into} in ${listing(trial.conflicts)}.`;
      return async () => ({ code, reason, prompt: `${prompt} ${AGAIN}` });
    }
  }

  /** An agent can end a conflict by dropping its work, so having nothing new does not mean having landed. */
  private async nothingNew({ record: { merged } }: Owned, { head }: PreparedMerge): Promise<null> {
    const { name, into } = this.landing.shown;
    if (merged?.source !== head || !(await this.holds(merged.result)))
      throw new RadarError(
        "nothing_to_merge",
        `${name} has nothing that ${into} lacks. See "radar worktree diff ${name}".`,
      );
    this.parts.book.save(this.landing, {
      state: "landed",
      commit: merged.result,
      reason: `It was on ${into} already.`,
    });
    return null;
  }

  /** Records its changes to the checks, and gives the paths of those that could sway them and that nobody has read. */
  private async unreadEdits(site: Site, subject: Subject): Promise<string[]> {
    const { landing } = this;
    const { reviewed, tree, asked, shown } = landing;
    const edits = await redefinedBy(site, subject);
    const redefined = edits.slice(0, 50).map(({ words }) => words);
    if (redefined.length + shown.redefined.length > 0) this.parts.book.save(landing, { redefined });
    if (edits.length > 0 && asked.unattended)
      throw new RadarError(
        "checks_changed",
        `It changes what defines the checks: ${listing(redefined)}. Read that, and then: radar land ${shown.name}`,
      );
    const since = reviewed && tree ? new Set(await pathsBetween(this.git, reviewed, tree)) : null;
    // Its own project file is never read, and is of no effect until it has landed and been trusted.
    return edits.map(({ path }) => path).filter((path) => path !== PROJECT_FILE && (since?.has(path) ?? true));
  }

  private async checkWithout(paths: readonly string[], site: Site, subject: Subject): Promise<Failure | null> {
    const { checker, worktrees, book } = this.parts;
    const { name, into, id } = this.landing.shown;
    if (paths.length === 0) return null;
    const outcome = await checker.run(site, await withoutEdits(site, subject, paths, worktrees.checkouts.scratches));
    const fault = faultOf(outcome);
    if (fault === null) return null;
    book.evidence.put(id, outcome.evidence);
    return async () => ({
      code: "checks_changed",
      reason: `It passes only with its own edit of ${listing(paths)}. With the version on ${into}, ${fault}. Read "radar worktree diff ${name}", and if the edit is right: radar land ${name} --reviewed`,
    });
  }

  private async explained(site: Site, { head, from, merge }: PreparedMerge, outcome: Outcome): Promise<Setback> {
    const { into } = merge;
    const { verdict, baseFault } = await explain(
      this.parts,
      { ...site, purpose: "trial" },
      { commit: head, from },
      outcome,
    );
    await this.parts.worktrees.checkouts.showVerdict(site.record.path, { tree: merge.revision, verdict });
    if (baseFault !== null) {
      const hint = site.project.setup
        ? ""
        : ` If a clean checkout needs installing, add worktree.setup to ${PROJECT_FILE}.`;
      return {
        code: "base_fails",
        reason: `${into} fails without this work too: ${baseFault}. Fix ${into} first.${hint}`,
      };
    }
    const collision = verdict.alone ? verdict.note : null;
    return {
      code: "checks_failed",
      reason: `${collision ? `It ${collision}:` : `Merged with ${into},`} ${faultOf(outcome)}.`,
      prompt: failurePrompt(into, outcome, collision),
    };
  }

  private offer(candidate: Candidate): null {
    const { candidate: last } = this.landing;
    // The same result under a new commit would only be pushed, and run through CI, again.
    const isSame = last?.tree === candidate.tree && last.head === candidate.head && last.tip === candidate.tip;
    this.parts.book.save(this.landing, { state: "pull_request" }, { candidate: isSame ? last : candidate });
    return null;
  }

  private async move(owned: Owned, prepared: PreparedMerge, candidate: Candidate): Promise<boolean> {
    const { book, worktrees } = this.parts;
    const env = flushing(await this.env());
    const moved = await worktrees.lanes.run(owned.record.common, () => {
      // The last moment for a cancel.
      this.signal.throwIfAborted();
      book.save(this.landing, { state: "merging" }, { candidate });
      return worktrees.merger.land(owned, prepared, env);
    });
    if (moved) this.landed(candidate.commit, prepared.merge.left_out);
    return moved;
  }

  private landed(commit: string, leftOut: readonly string[] = []): void {
    const { book, worktrees } = this.parts;
    const { shown } = this.landing;
    const source = worktrees.records.at(shown.worktree)?.source ?? ".";
    const notes = [
      shown.redefined.length > 0 && `It changed what defines the checks: ${listing(shown.redefined)}.`,
      shown.redefined.includes(PROJECT_FILE) &&
        `Nothing more lands until you have read the new ${PROJECT_FILE}, and run: radar worktree trust ${shellQuote(source)}`,
      leftOut.length > 0 && `Left out, as copies from your checkout: ${listing(leftOut)}.`,
    ].filter((note) => note !== false);
    book.save(this.landing, { state: "landed", commit, reason: null, notes });
  }
}
