// Moves each item on, one step at a time. Every step can be cut off and taken again.

import { randomUUID } from "node:crypto";
import { iso } from "../../../daemon/fleet/handles.ts";
import type { Variables } from "../../../daemon/lifecycle/launch-plan.ts";
import { log } from "../../../daemon/log.ts";
import { Lanes } from "../../../daemon/operations/lanes.ts";
import { asRadar } from "../../../daemon/operations/operations.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { messageOf, RadarError } from "../../../model/errors.ts";
import { listing, oneLine, plural } from "../../../model/words.ts";
import { changedAmong } from "../../../system/git/compare.ts";
import { Git } from "../../../system/git/git.ts";
import { isAncestor, shortRef, treeOf } from "../../../system/git/repository.ts";
import type { Env } from "../../../system/paths.ts";
import { noteShortage } from "../../../system/shortage.ts";
import { ANNOUNCER } from "../../attention/api.ts";
import { LANDING, type Landing, type LandingService } from "../../landing/api.ts";
import { RUNS, type RunOrder, type RunsService } from "../../runs/api.ts";
import { USAGE } from "../../usage/api.ts";
import { type Snapshot, WORKTREES, type Worktrees } from "../../worktrees/api.ts";
import { reviewReasons } from "../model/schedule.ts";
import { afterLanding, hasDied, nextStep, type Step } from "../model/step.ts";
import type { BacklogRecord, ItemRecord, ItemState, LandingWish, Tally, Work } from "../model/types.ts";
import type { Book } from "./book.ts";

const AS_BACKLOG = { principal: asRadar("backlog") };
const MAX_MESSAGE = 500;
const MAX_SUBJECT = 72;
/** It only explains a failure, and keeps the item's place meanwhile. */
const BASE_CHECK_MS = 60_000;
const REVIVE_AGAIN_MS = 3000;

function commitMessage({ text, issue }: ItemRecord): string {
  const subject = oneLine(text.split("\n", 1)[0] ?? "", MAX_SUBJECT);
  const body = issue ? `For ${issue.url}` : subject === text ? "" : text.replace(`${subject}\n`, "").trim();
  return body ? `${subject}\n\n${body}` : subject;
}

export class Steps {
  /** One thing at a time is done to an item, by a step or by a method. */
  readonly lanes = new Lanes();
  private readonly runs: RunsService;
  private readonly landings: LandingService;
  private readonly worktrees: Worktrees;
  /** The merges that were looked at, and are not all of an item's work on its branch. */
  private readonly partialMerges = new Set<string>();

  /** Those whose Runs are about to be started. */
  private readonly beginning = new Set<Work>();

  constructor(
    private readonly services: Services,
    private readonly book: Book,
    private readonly environmentOf: (backlog: BacklogRecord) => Promise<Variables>,
  ) {
    this.runs = services.use(RUNS);
    this.landings = services.use(LANDING);
    this.worktrees = services.use(WORKTREES);
  }

  agentOf({ work }: ItemRecord): AgentRecord | undefined {
    return work && this.runs.leadOf(work.run);
  }

  /** It waits for a person or for a reset. An agent that is on its way up, or back, is not blocked. */
  isBlocked(item: ItemRecord): boolean {
    const { work } = item;
    if (!work || this.runs.waitingFor(work.run) === null) return false;
    return this.agentOf(item)?.state !== "unknown" && this.stepOf(item) !== "revive";
  }

  landsByItself(item: ItemRecord): boolean {
    const { started, land } = this.book.backlogOf(item);
    return started && land && reviewReasons(item).length === 0;
  }

  stepOf(item: ItemRecord): Step | null {
    const { work } = item;
    if (!work || !this.book.has(item) || (this.beginning.has(work) && !work.owed)) return null;
    const record = this.worktrees.records.at(work.worktree ?? "");
    return nextStep(item, {
      run: this.runs.get(work.run),
      agent: this.agentOf(item),
      landing: this.landings.get(work.landing?.id ?? ""),
      hasWorktree: !!record,
      isMerged: !!record?.merged && !this.partialMerges.has(record.merged.result),
      landsByItself: this.landsByItself(item),
    });
  }

  /** The caller holds its lane. */
  async settle(item: ItemRecord): Promise<void> {
    for (let step = this.stepOf(item); step; step = this.stepOf(item)) await this.take(step, item, item.work as Work);
  }

  /** It is `running` before this returns its promise. */
  begin(item: ItemRecord, order: RunOrder): Promise<void> {
    const { id: run, target } = order;
    const { kind = "", model = null } = target.agents[0] ?? {};
    const figures = { passed: null, landed: false, rounds: 0, workMs: 0, costs: {}, startedAt: Date.now() };
    const work: Work = {
      ...{ run, begun: false, rounds: target.rounds, worktree: null, tree: null, redefined: [] },
      ...{ setback: null, landing: null, commit: null, revivals: 0, owed: null },
    };
    Object.assign(item, { work, runs: [...item.runs, run] });
    this.book.tallies.set(run, { run, common: item.common, kind, model, ...figures });
    this.become(item, "running", `started on ${kind}`);
    this.beginning.add(work);
    return this.lanes.run(item.name, async () => {
      this.beginning.delete(work);
      if (item.work !== work || item.state !== "running") return;
      try {
        await this.runs.start(order);
      } catch (error) {
        if (!(error instanceof RadarError) || noteShortage(error)) throw error;
        return this.fail(item, error.message);
      }
      work.begun = true;
      this.book.save([item]);
    });
  }

  become(item: ItemRecord, state: ItemState, what: string, reason: string | null = null): void {
    const { work } = item;
    const tally = this.tallyOf(item);
    const now = Date.now();
    if (tally && item.state === "running") tally.workMs += Math.max(0, now - item.since);
    if (tally && state === "landed") tally.landed = true;
    Object.assign(item, { state, since: now, reason });
    this.book.note(item, what);
    this.book.save([item], tally);
    log("backlog item", { run: work?.run ?? null, state });
    this.show(item);
  }

  /** Brings its agent's row, and its place among the work that waits to land, up to date. */
  show(item: ItemRecord): void {
    const [agent, path] = [this.agentOf(item), item.work?.worktree];
    const mark = (env?: Env): void =>
      void (path && this.landings.markWaiting(path, item.state === "review" ? { name: item.name, env } : null));
    if (item.state === "review") this.environmentOf(this.book.backlogOf(item)).then(mark, () => mark());
    else mark();
    if (agent) this.services.fleet.refresh(agent);
  }

  /** Takes in what its Run has done so far. */
  observe(item: ItemRecord): void {
    const [{ work }, tally] = [item, this.tallyOf(item)];
    const attempt = work && this.runs.get(work.run)?.attempts[0];
    if (!work || !tally || !attempt) return;
    const before = JSON.stringify(tally);
    for (const agent of this.agentsOf(work)) {
      const usage = this.services.use(USAGE).of(agent);
      if (usage) tally.costs[agent.id] = usage.cost_usd;
    }
    const { kind, model } = attempt.spec;
    const handed = kind !== tally.kind && `${tally.kind} met a usage limit, and ${kind} took over`;
    const seen = this.agentOf(item)?.model ?? model ?? (handed ? null : tally.model);
    Object.assign(tally, { kind, model: seen, rounds: attempt.rounds.length });
    const path = item.state === "running" ? (attempt.draft?.path ?? null) : work.worktree;
    if (handed) this.book.note(item, handed);
    if (handed || path !== work.worktree) {
      Object.assign(work, { worktree: path, begun: true });
      this.book.save([item], tally);
    } else if (JSON.stringify(tally) !== before) this.book.saveTally(tally);
  }

  /** The caller holds its lane. With no `prompt`, its agent has been given one, or its files have changed. */
  async sendRound(item: ItemRecord, work: Work, what: string, prompt?: string): Promise<void> {
    const agent = this.agentOf(item);
    if (prompt !== undefined && agent?.end) await this.runs.revive(work.run);
    if (agent?.failure) this.services.fleet.apply(agent, { type: "failure", failure: undefined });
    // The Run first: after a crash here, an item whose Run goes on follows it.
    this.runs.reopen(work.run, { rounds: work.rounds, prompt });
    Object.assign(work, { tree: null, redefined: [], landing: null, revivals: 0 });
    this.become(item, "running", what);
  }

  /** The caller holds its lane. */
  async land(item: ItemRecord, work: Work, wish: LandingWish, env?: Env): Promise<Landing> {
    // A conflict has to find its agent there.
    if (item.state === "review" && hasDied(this.agentOf(item))) await this.revive(item, work);
    work.landing = { wish, id: null, from: item.state };
    this.become(item, "landing", wish.unattended ? "queued to land, with no review" : "queued to land");
    return this.enqueue(item, work, env);
  }

  /** The caller holds its lane. Its landing may turn out to have landed. */
  async withdraw(item: ItemRecord): Promise<void> {
    const { work } = item;
    if (item.state !== "landing" || !work) return;
    const id = work.landing?.id ?? (await this.enqueue(item, work)).id;
    if (this.landings.get(id)) await this.landings.cancel(id).catch(() => {});
    await this.takeLanding(item, work);
  }

  /** What its agent does about a conflict or a failure is under no Run. This says why it has to go round again. */
  async objection(item: ItemRecord | undefined, { record, from, tree }: Snapshot): Promise<string | null> {
    // Otherwise a task could fail its landing on purpose, and add what it likes as the fix.
    if (item && item.source !== "person") return "Its agent has changed it since your review. Look at it again.";
    const protect = this.runs.get(item?.work?.run ?? "")?.target.protect ?? [];
    const violated = await changedAmong(Git.at(record.common).quiet(), from, tree, protect);
    return violated.length > 0 ? `Its agent's fix changed protected paths: ${listing(violated)}.` : null;
  }

  private tallyOf({ work }: ItemRecord): Tally | undefined {
    return work && this.book.tallies.get(work.run);
  }

  private agentsOf({ run }: Work): AgentRecord[] {
    const sessions = this.runs.get(run)?.attempts[0]?.sessions ?? [];
    return sessions.flatMap(({ agent }) => this.services.fleet.byId(agent ?? "") ?? []);
  }

  private async take(step: Step, item: ItemRecord, work: Work): Promise<unknown> {
    switch (step) {
      case "requeue":
        Object.assign(item, { work: undefined, runs: item.runs.slice(0, -1) });
        return this.become(item, "queued", "queued again, since its Run had not begun");
      case "lose-run":
        return this.fail(item, "its Run was forgotten");
      case "conclude":
        return this.conclude(item, work);
      case "revive":
        return this.revive(item, work);
      case "reopen":
        return this.sendRound(item, work, "sent round again");
      case "land":
        return this.land(item, work, {
          key: `backlog.${randomUUID()}`,
          tree: work.tree ?? undefined,
          unattended: true,
        });
      case "enqueue":
        return this.enqueue(item, work);
      case "withdraw":
        await this.withdraw(item);
        work.setback = null;
        return this.book.save([item]);
      case "take-landing":
        return this.takeLanding(item, work);
      case "take-merge":
        return this.takeMerge(item, work);
      case "lose-worktree":
        work.owed = "clear";
        return this.become(item, "cancelled", "cancelled: its worktree was removed", "its worktree was removed");
      case "tidy":
        return this.tidy(item, work);
    }
  }

  private async count(item: ItemRecord, work: Work): Promise<void> {
    await Promise.allSettled(this.agentsOf(work).map((agent) => this.services.use(USAGE).current(agent)));
    this.observe(item);
  }

  private async conclude(item: ItemRecord, work: Work): Promise<void> {
    await this.count(item, work);
    const [run, tally] = [this.runs.get(work.run), this.tallyOf(item)];
    const attempt = run?.attempts[0];
    const round = attempt?.rounds.at(-1);
    if (!run?.verdict || !attempt) return;
    if (run.verdict === "cancelled") {
      work.owed = "clear";
      return this.become(item, "cancelled", "cancelled with its Run", "its Run was cancelled");
    }
    if (tally) tally.passed = run.verdict !== "failed";
    if (run.verdict === "failed" || !round) {
      const already = await this.runs.failingOnBase(run.id, BASE_CHECK_MS).catch(() => []);
      const base = `. Failing already on ${shortRef(run.base.ref ?? "its base")}, without its work: ${listing(already, 3)}`;
      return this.fail(item, `${attempt.reason ?? "its Run failed"}${already.length > 0 ? base : ""}`);
    }
    Object.assign(work, { tree: round.tree, redefined: round.redefined ?? [] });
    this.countFailure(item, false);
    this.become(item, "review", `passed its checks in ${plural(round.number, "round")}`);
  }

  private fail(item: ItemRecord, reason: string): void {
    if (item.work) item.work.owed = "stop";
    if (item.state === "running") this.countFailure(item, true);
    this.become(item, "failed", `failed: ${oneLine(reason, MAX_MESSAGE)}`, reason);
  }

  private countFailure(item: ItemRecord, hasFailed: boolean): void {
    const backlog = this.book.backlogOf(item);
    backlog.failuresInARow = hasFailed ? backlog.failuresInARow + 1 : 0;
    this.book.saveBacklog(backlog);
  }

  private async revive(item: ItemRecord, work: Work): Promise<void> {
    work.revivals++;
    this.book.save([item]);
    const what = await this.runs.revive(work.run).then(
      () => "its agent had died, and was started again",
      (error) => `its agent had died, and could not be started: ${oneLine(messageOf(error), MAX_MESSAGE)}`,
    );
    this.book.note(item, what);
    this.book.save([item]);
    if (hasDied(this.agentOf(item))) await this.services.clock.sleep(REVIVE_AGAIN_MS);
  }

  private async enqueue(item: ItemRecord, work: Work, given?: Env): Promise<Landing> {
    const entry = work.landing as NonNullable<Work["landing"]>;
    const env = given ?? (await this.environmentOf(this.book.backlogOf(item)));
    const message = entry.wish.message ?? commitMessage(item);
    const landing = await this.landings.enqueue({
      ...entry.wish,
      name: item.name,
      worktree: work.worktree ?? "",
      message,
      env,
    });
    entry.id = landing.id;
    this.book.save([item]);
    return landing;
  }

  private async takeLanding(item: ItemRecord, work: Work): Promise<void> {
    const entry = work.landing as NonNullable<Work["landing"]>;
    const landing = this.landings.get(entry.id ?? "");
    const state = landing ? afterLanding(landing, entry) : entry.from;
    const why = landing?.reason ?? (landing ? "it was cancelled" : "its record is gone");
    work.landing = null;
    if (landing && state === "landed") return this.landed(item, work, landing.commit, landing.into ?? "its branch");
    if (state === "failed") return this.fail(item, `it could not land: ${why}`);
    work.setback = why;
    if (landing?.redefined.length) work.redefined = landing.redefined;
    if (landing?.code === "work_changed" && this.agentOf(item))
      return this.sendRound(item, work, "changed since it passed, so its checks run again");
    this.become(item, state, `did not land: ${oneLine(why, MAX_MESSAGE)}`);
  }

  /** Someone has merged its worktree by hand. */
  private async takeMerge(item: ItemRecord, work: Work): Promise<void> {
    const record = this.worktrees.records.at(work.worktree ?? "");
    // A merge is recorded before the branch moves, and holds the lane until it has, or has been taken back.
    if (record) await this.worktrees.lanes.run(record.common, async () => {});
    if (!record?.merged) return;
    const { source, result, into } = record.merged;
    const git = Git.at(record.common).quiet();
    const isWhole = async (): Promise<boolean> =>
      shortRef(into) === shortRef(record.baseRef ?? "") &&
      (await isAncestor(git, result, into)) &&
      ((await treeOf(git, source)) === work.tree ||
        (await treeOf(git, source)) ===
          (await this.worktrees.merger.snapshot(this.worktrees.names.owned(record.path))).tree);
    if (await isWhole().catch(() => false)) this.landed(item, work, result, shortRef(into));
    else this.partialMerges.add(result);
  }

  private landed(item: ItemRecord, work: Work, commit: string | null, into: string): void {
    Object.assign(work, { commit, setback: null, owed: "clear" });
    this.become(item, "landed", `landed on ${into}${commit ? ` as ${commit.slice(0, 12)}` : ""}`);
  }

  /** A night of items must not leave a night of agents running. Nothing is forced, so no work is lost. */
  private async tidy(item: ItemRecord, work: Work): Promise<void> {
    const { fleet, call } = this.services;
    await this.runs.cancel(work.run);
    const agents = this.agentsOf(work);
    for (const { id } of agents.filter(({ end }) => !end)) await call("radar.agent.stop", { agent: id }, AS_BACKLOG);
    await this.count(item, work);
    if (work.owed === "stop") {
      const [lead, message] = [this.agentOf(item), oneLine(`Item ${item.name} failed: ${item.reason}`, MAX_MESSAGE)];
      if (lead) fleet.apply(lead, { type: "failure", failure: { since: iso(Date.now()), message, seen: false } });
      else
        this.services
          .use(ANNOUNCER)
          .notice({ title: `${item.name} failed`, body: message }, { type: "backlog", item: item.name });
    } else {
      const path = this.runs.get(work.run)?.attempts[0]?.draft?.path ?? work.worktree ?? "";
      if (this.worktrees.records.at(path)?.group === work.run)
        await call("radar.worktree.remove", { name: path }, AS_BACKLOG).catch(() =>
          this.book.note(item, `its worktree holds work, or is in use, and was kept: ${path}`),
        );
      work.worktree = this.worktrees.records.at(path)?.group === work.run ? path : null;
      for (const { id } of agents) await call("radar.agent.forget", { agent: id }, AS_BACKLOG).catch(() => {});
    }
    work.owed = null;
    this.book.save([item]);
  }
}
