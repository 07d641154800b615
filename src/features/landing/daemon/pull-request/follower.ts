// Pushes one commit, opens its pull request, and follows that until it ends or has something for the agent.
// Each step first looks at what is already so, and so any of them can be taken again after a crash.
import { messageOf } from "../../../../model/errors.ts";
import { listing, oneLine, plural } from "../../../../model/words.ts";
import type { Clock } from "../../../../system/clock.ts";
import { hash } from "../../../../system/digest.ts";
import type { Env } from "../../../../system/paths.ts";
import { type CiCheck, checksOf, ciOf, ciPrompt, commentsPrompt, essenceOf } from "../../model/ci.ts";
import type { PullEnd, PullJob, PullRequest } from "../../model/pull-request.ts";
import type { Gh, View } from "./gh.ts";
import type { RemoteBranches } from "./remote.ts";

export interface PullTools {
  /** It must be stored by the time this returns. */
  save(state: PullRequest): void;
  /** Ends the following, which then throws. The pull request stays open. */
  signal: AbortSignal;
  clock: Pick<Clock, "after">;
  /** For git and gh. */
  env: Env;
}

/** The wait between looks grows from the one to the other while nothing changes. */
const [SOONEST_MS, LATEST_MS] = [1000, 60_000];
/** A mirror may show a merge a little after GitHub does. */
const LOOKS_FOR_A_MERGE = 5;
/** A log may come a little after its job ends. Without it an old failure would look new. */
const LOOKS_FOR_A_LOG = 5;
const MAX_FAILURES_SENT = 5;

const failed = (reason: string): PullEnd => ({ state: "failed", reason });
const namesOf = (checks: readonly CiCheck[]): string =>
  listing(
    checks.map(({ name }) => name),
    3,
  );

export class Follower {
  private state: PullRequest;
  /** The first is never skipped, since the landing has said other things since the last. */
  private hasSaved = false;
  private wait = SOONEST_MS;
  private wake = (): void => {};
  private commentsAsOf: string | undefined;
  private missedMerges = 0;
  private missedLogs = 0;
  /** By commit, name and address, so that a log is read once. */
  private readonly outputs = new Map<string, string>();

  constructor(
    private readonly job: PullJob,
    private readonly tools: PullTools,
    private readonly gh: Gh,
    private readonly branches: RemoteBranches,
  ) {
    const blank = { url: null, pushed: null, pushing: null, ci: null, waiting_for: "its push", comments: [] };
    this.state = job.saved ?? { remote: branches.remote, ...blank };
  }

  private save(change: Partial<PullRequest>): void {
    this.tools.signal.throwIfAborted();
    const next = { ...this.state, ...change };
    if (this.hasSaved && JSON.stringify(next) === JSON.stringify(this.state)) return;
    this.hasSaved = true;
    this.state = next;
    this.wait = SOONEST_MS;
    this.tools.save(next);
  }

  /** Gives the ids that are not those of an unsent comment. If there are any, none is sent. */
  sendComments(ids: readonly string[]): string[] {
    const { comments } = this.state;
    const unknown = ids.filter((id) => !comments.some((one) => one.id === id && !one.sent));
    if (unknown.length > 0) return unknown;
    this.save({ comments: comments.map((one) => (ids.includes(one.id) ? { ...one, sent: true } : one)) });
    this.wake();
    return [];
  }

  async run(): Promise<PullEnd> {
    for (;;) {
      this.tools.signal.throwIfAborted();
      const end =
        this.chosenComments() ??
        (await this.step().catch((error) => {
          this.tools.signal.throwIfAborted();
          // Once it is open it may be merged at any time, so only a refused push is a reason to stop looking.
          if (!this.state.url || ["push_failed", "hook_failed"].includes(error.code)) return failed(messageOf(error));
          this.save({ waiting_for: `an answer from GitHub (${oneLine(messageOf(error), 200)})` });
          return null;
        }));
      if (end?.state === "back") return this.chosenComments() ?? end;
      if (end) {
        // Comments that were chosen in its last moment go nowhere.
        this.save({ comments: this.state.comments.map((one) => ({ ...one, sent: this.job.sent.includes(one.id) })) });
        return end;
      }
      if (!this.chosenComments()) await this.pause();
    }
  }

  private pause(): Promise<void> {
    const { clock, signal } = this.tools;
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        signal.removeEventListener("abort", wake);
        resolve();
      };
      const cancel = clock.after(this.wait, wake);
      this.wait = Math.min(LATEST_MS, this.wait * 1.5);
      this.wake = wake;
      signal.addEventListener("abort", wake);
      if (signal.aborted) wake();
    });
  }

  private chosenComments(): PullEnd | null {
    const due = this.state.comments.filter(({ id, sent }) => sent && !this.job.sent.includes(id));
    if (due.length === 0) return null;
    const reason = `You sent it ${plural(due.length, "comment")}.`;
    return { state: "back", reason, prompt: commentsPrompt(due), keys: due.map(({ id }) => id), byPerson: true };
  }

  private once(key: string, reason: string, task: string): PullEnd | null {
    if (this.job.sent.includes(key)) return null;
    const prompt = `${reason} ${task} Do not push: Radar checks and pushes your work when your turn ends.`;
    return { state: "back", reason, prompt, keys: [key], byPerson: false };
  }

  private async step(): Promise<PullEnd | null> {
    const { url, pushed } = this.state;
    if (!url) return (await this.open()) ?? this.step();
    const view = await this.gh.view(url);
    if (view.state === "MERGED") return this.merged(url, view);
    if (view.state === "CLOSED") return this.closed(url);
    if (view.baseRefName !== this.job.target)
      return failed(`${url} now goes to ${oneLine(view.baseRefName, 80)}, and no longer to ${this.job.target}.`);
    if (pushed !== this.job.commit) return this.push();
    if (view.headRefOid !== pushed) {
      const tip = await this.branches.headTip();
      // Just after a push, GitHub still shows the last commit and its checks. A merge may have deleted the branch.
      if (!tip && (await this.gh.view(url)).state === "OPEN") return this.deleted();
      if (tip && !(await this.branches.holds(tip, pushed))) return this.forcePushed();
      if (tip !== view.headRefOid) return null;
    }
    return this.opened(url, view);
  }

  private deleted(): PullEnd {
    const { branch, name } = this.job;
    return failed(`${branch} was deleted from ${this.state.remote}. The work is still in ${name}.`);
  }

  private forcePushed(): PullEnd {
    const { branch, name } = this.job;
    return failed(
      `${branch} was force-pushed on ${this.state.remote}, and no longer holds the work that was checked. That is still in ${name}.`,
    );
  }

  private noTarget(): PullEnd {
    const { target, name } = this.job;
    return failed(`${this.branches.upstream} has no branch ${target}. The work is still in ${name}.`);
  }

  /** It replaces nothing on the remote but what Radar itself pushed. */
  private async push(): Promise<PullEnd | null> {
    const { branches, job } = this;
    const { commit, branch, target } = job;
    const { remote, pushed, pushing } = this.state;
    const targetTip = await branches.targetTip();
    if (!targetTip) return this.noTarget();
    const unpushed = await branches.unpushed(targetTip);
    if (unpushed.length > 0)
      return failed(
        `The pull request would also bring ${plural(unpushed.length, "commit")} of your own ${target} that ${branches.upstream} lacks (${listing(unpushed, 3)}). Push ${target} first.`,
      );
    const tip = await branches.headTip();
    if (!tip && pushed) return this.deleted();
    if (tip && tip !== pushed && tip !== pushing && !(await branches.holds(commit, tip))) {
      const reason = `${remote}/${branch} has commits that the work lacks.`;
      if (!pushed) return failed(`${reason} Merge them in ${job.path}, or delete that branch.`);
      if (!(await branches.holds(tip, pushed))) return this.forcePushed();
      return this.once(`behind ${tip}`, reason, `Run "git merge ${tip}".`) ?? failed(reason);
    }
    this.save({ pushing: commit, waiting_for: "its push" });
    if (tip !== commit) await branches.push(tip);
    this.save({ pushed: commit, pushing: null, ci: null, waiting_for: "GitHub to show its push" });
    return null;
  }

  private async open(): Promise<PullEnd | null> {
    const { gh, branches, job } = this;
    const { name, branch, target, commit } = job;
    // Asked before the push, so that nothing is pushed for a gh that cannot go on. After a crash it may be merged already.
    const known = [commit, this.state.pushed, await branches.headTip()].filter((one) => one !== null);
    const found = await gh.find(branch, target, this.state.pushed ? "all" : "open", known);
    if (!found || !this.state.pushed) {
      const targetTip = await branches.targetTip();
      if (await branches.holds(targetTip, commit)) return { state: "landed", commit, tracking: branches.tracking };
      const refusal = await this.push();
      if (refusal) return refusal;
    }
    const create = async (): Promise<string> => {
      const messages = await branches.log("%B", commit, branches.tracking, "--no-merges");
      const [subject = "", ...rest] = (messages[0] ?? name).split("\n");
      const body = messages.length > 1 ? messages.map((one) => `- ${one.split("\n")[0]}`) : rest;
      return gh.create(branches.head, target, oneLine(subject, 200) || name, body.join("\n").trim().slice(0, 20_000));
    };
    this.save({ url: found ?? (await create()) });
    return null;
  }

  private async opened(url: string, view: View): Promise<PullEnd | null> {
    const asOf = JSON.stringify([view.updatedAt, view.comments, view.reviews]);
    if (asOf !== this.commentsAsOf) {
      const fresh = await this.gh.comments(url, view);
      const sent = this.state.comments.filter((one) => one.sent);
      const due = sent.filter(({ id }) => !this.job.sent.includes(id) && !fresh.some((one) => one.id === id));
      const marked = fresh.map((one) => ({ ...one, sent: sent.some(({ id }) => id === one.id) }));
      this.save({ comments: [...marked, ...due] });
      this.commentsAsOf = asOf;
    }
    const checks = checksOf(view.statusCheckRollup);
    const having = (wanted: CiCheck["outcome"]): CiCheck[] => checks.filter(({ outcome }) => outcome === wanted);
    const conflicts = view.mergeable === "CONFLICTING";
    const waits = [
      conflicts && `its conflicts with ${this.job.target} to be resolved`,
      having("failed").length > 0 && `a fix for CI (${namesOf(having("failed"))})`,
      having("stuck").length > 0 && `CI to be approved or run again (${namesOf(having("stuck"))})`,
      having("pending").length > 0 && "CI",
      view.reviewDecision === "CHANGES_REQUESTED" && "the changes that a reviewer asked for",
      view.reviewDecision === "REVIEW_REQUIRED" && "a review",
    ];
    this.save({ ci: ciOf(checks), waiting_for: waits.find(Boolean) || "someone to merge it" });
    return (conflicts ? await this.conflict() : null) ?? this.newFailures(url, view.headRefOid, having("failed"));
  }

  private async conflict(): Promise<PullEnd | null> {
    const key = `conflict ${this.job.commit}`;
    const tip = this.job.sent.includes(key) ? null : await this.branches.targetTip();
    // GitHub's word may be of the commit before.
    if (!tip || (await this.branches.holds(this.job.commit, tip))) return null;
    const reason = `The pull request conflicts with ${this.branches.upstream}/${this.job.target}.`;
    return this.once(key, reason, `Run "git merge ${tip}", and resolve the conflicts.`);
  }

  /** A failure is the same if its check and its output are. With no output to go by, each commit's is new. */
  private async newFailures(url: string, head: string, checks: readonly CiCheck[]): Promise<PullEnd | null> {
    const failures = [];
    for (const check of checks) {
      const [run, here] = [`${head} ${check.name} ${check.url}`, `ci ${hash(`${head} ${check.name}`, 16)}`];
      const output = this.outputs.get(run) ?? (await this.gh.outputOf(url, check.url));
      if (output === null && ++this.missedLogs < LOOKS_FOR_A_LOG) return null;
      this.outputs.set(run, output ?? "");
      const key = output ? `ci ${hash(`${check.name} ${essenceOf(output)}`, 16)}` : here;
      if (!this.job.sent.includes(key)) failures.push({ ...check, output: output ?? "", keys: [key, here] });
    }
    if (failures.length === 0) return null;
    const keys = [...new Set(failures.flatMap((failure) => failure.keys))];
    const prompt = ciPrompt(failures.slice(0, MAX_FAILURES_SENT));
    return { state: "back", reason: `CI failed: ${namesOf(failures)}.`, prompt, keys, byPerson: false };
  }

  private async closed(url: string): Promise<PullEnd> {
    const { branches, job } = this;
    const targetTip = await branches.targetTip();
    if (!targetTip) return this.noTarget();
    if (await branches.holds(targetTip, job.commit))
      return { state: "landed", commit: job.commit, tracking: branches.tracking };
    if (!(await branches.headTip())) return this.deleted();
    return { state: "cancelled", reason: `${url} was closed, and not merged. The work is still in ${job.name}.` };
  }

  private async merged(url: string, { headRefOid, mergeCommit }: View): Promise<PullEnd | null> {
    const { branches, job } = this;
    if ((await branches.holds(headRefOid, job.commit)) === null) await branches.fetchPullHead(url);
    if (!(await branches.holds(headRefOid, job.commit)))
      return failed(`${url} was merged without the work that was last checked. That is still in ${job.name}.`);
    const targetTip = await branches.targetTip();
    if (!targetTip) return this.noTarget();
    const commit = mergeCommit?.oid ?? headRefOid;
    if (await branches.holds(targetTip, commit)) return { state: "landed", commit, tracking: branches.tracking };
    const where = `${branches.upstream}/${job.target}`;
    this.save({ waiting_for: `its merge to show on ${where}` });
    if (++this.missedMerges < LOOKS_FOR_A_MERGE) return null;
    return failed(
      `${url} was merged, and ${where} lacks that merge: it may have been force-pushed. The work is still in ${job.name}.`,
    );
  }
}
