// Takes each landing from its request to its end. Every step can be cut off, and taken again by the next daemon.

import { log, logFault } from "../../../daemon/log.ts";
import { Lanes } from "../../../daemon/operations/lanes.ts";
import { asRadar } from "../../../daemon/operations/operations.ts";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import { plural } from "../../../model/words.ts";
import { hash } from "../../../system/digest.ts";
import { onFirstUse } from "../../../system/first-use.ts";
import { shortRef } from "../../../system/git/repository.ts";
import type { Env } from "../../../system/paths.ts";
import { noteShortage } from "../../../system/shortage.ts";
import { until } from "../../../system/until.ts";
import type { Owned, Snapshot } from "../../worktrees/api.ts";
import type { LandingOrder } from "../api.ts";
import { type Candidate, type LandingRecord, MAX_RETURNS, type Setback } from "../model/record.ts";
import { hasEnded, type Landing } from "../model/types.ts";
import { refusalPrompt } from "../model/words.ts";
import { Lander } from "./lander.ts";
import { environmentFor, type Parts } from "./parts.ts";
import { projectOn } from "./project.ts";
import { followTurn, turnFor } from "./returns.ts";

const MAX_LIVE = 500;
/** A fault of the machine's says nothing of the work, so the step is tried again: on a full disk, until there is room. */
const RETRY = { ms: 3000, times: 5 };
/** What an agent can leave behind as it resolves a conflict. */
const HALF_DONE = /^(unresolved_conflicts|unfinished_operation)$/;

function newRecord(id: string, order: LandingOrder, common: string): LandingRecord {
  const { name, worktree, squash = false, pr = false, noVerify = false, unattended = false, message } = order;
  return {
    shown: {
      ...{ name, state: "queued", reason: null, code: null, id, worktree, into: null, commit: null, returns: 0 },
      ...{ redefined: [], notes: [], pull_request: null, created_at: new Date().toISOString(), ended_at: null },
    },
    ...{ common, ref: null, asked: { squash, pr, noVerify, unattended, message }, path: order.env?.PATH ?? null },
    ...{ tree: null, reviewed: null, candidate: null, turn: null, sent: [], failedAtTurn: {} },
  };
}

export class Queue {
  /** Both by repository. */
  private readonly admissions = new Lanes();
  private readonly slots = new Lanes();
  private readonly going = new Map<LandingRecord, AbortController>();
  readonly pullRequests = onFirstUse(async () => new (await import("./pull-request/index.ts")).PullRequests());
  private closed = false;

  constructor(private readonly parts: Parts) {}

  start(): void {
    const live = this.parts.book.live();
    const isMerging = ({ shown }: LandingRecord): number => Number(shown.state === "merging");
    for (const landing of live.sort((a, b) => isMerging(b) - isMerging(a))) this.drive(landing);
  }

  close(): void {
    this.closed = true;
    for (const control of this.going.values()) control.abort();
  }

  async enqueue(order: LandingOrder): Promise<Landing> {
    const { book, worktrees } = this.parts;
    const id = hash(order.key, 12);
    const common = worktrees.records.at(order.worktree)?.common ?? "";
    return this.admissions.run(common, async () => {
      const latest = book.latestOf(order.worktree);
      const known = book.get(id) ?? (latest && !hasEnded(latest.shown) ? latest : undefined);
      if (known) return known.shown;
      const landing = newRecord(id, order, common);
      let work: Snapshot;
      try {
        work = await this.admit(landing, order);
      } catch (error) {
        if (!(error instanceof RadarError) || noteShortage(error)) throw error;
        this.fail(landing, setbackOf(error));
        return landing.shown;
      }
      const isNext = !book.live().some((other) => other.common === common);
      book.save(landing);
      this.drive(landing, order.env, isNext ? work : undefined);
      return landing.shown;
    });
  }

  async cancel(landing: LandingRecord): Promise<Landing> {
    const { book, services } = this.parts;
    // It may have left that state and come back by the time that this wakes.
    while (landing.shown.state === "merging") await until(book, () => landing.shown.state !== "merging");
    const { turn, shown } = landing;
    const url = shown.pull_request?.url;
    book.save(landing, { state: "cancelled", reason: url ? `${url} stays open.` : null, notes: [] });
    this.going.get(landing)?.abort();
    // A prompt that has gone in already cannot be withdrawn.
    if (turn) await services.call("radar.op.cancel", { id: turn.prompt.id }).catch(() => {});
    return landing.shown;
  }

  /** Throws what can be refused at once, and fixes the work that is to land. */
  private async admit(landing: LandingRecord, order: LandingOrder): Promise<Snapshot> {
    const { book, worktrees } = this.parts;
    const { merger, names, checkouts } = worktrees;
    if (order.refusal) throw order.refusal;
    if (book.live().length >= MAX_LIVE)
      throw new RadarError("too_large", `${MAX_LIVE} landings are under way. Wait for some, or cancel them.`);
    const owned: Owned = { ...names.owned(order.worktree), name: order.name };
    const { record } = owned;
    const { ref, tip } = await merger.targetOf(owned, order.into);
    Object.assign(landing, { ref, shown: { ...landing.shown, into: shortRef(ref) } });
    const snapshot = merger.snapshot(owned);
    snapshot.catch(() => {});
    await projectOn(worktrees, { common: record.common, root: record.source }, ref, tip);
    const { tree, uncommitted } = await snapshot;
    worktrees.refuseMidTurn(names.occupants().get(record) ?? [], uncommitted ? ", and has uncommitted files" : null);
    // Read after the snapshot, so that what lands is no newer than this.
    const revision = order.revision && (await checkouts.factsOf([record.path]))[0]?.revision;
    if ((order.tree ?? tree) !== tree || revision !== order.revision)
      throw new RadarError("work_changed", `${order.name} has changed since it was reviewed. Look at it again.`);
    Object.assign(landing, { tree, reviewed: order.reviewed ? tree : null });
    return snapshot;
  }

  private drive(landing: LandingRecord, given?: Env, justSeen?: Snapshot): void {
    if (this.closed) return;
    const { worktrees, services } = this.parts;
    const control = new AbortController();
    const { signal } = control;
    const source = worktrees.records.at(landing.shown.worktree)?.source ?? landing.common;
    const lander = new Lander(this.parts, landing, environmentFor(source, given, landing.path), signal, justSeen);
    this.going.set(landing, control);
    void (async () => {
      for (let faults = 0; !hasEnded(landing.shown) && !signal.aborted; ) {
        try {
          await this.step(landing, lander, signal).catch(async (error) => {
            if (signal.aborted || noteShortage(error) || (!(error instanceof RadarError) && ++faults < RETRY.times))
              throw error;
            if (!(await lander.settle().catch(() => false))) this.sendBack(landing, setbackOf(error));
          });
        } catch (error) {
          if (signal.aborted) break;
          logFault("a step of a landing failed", error);
          await services.clock.sleep(RETRY.ms);
        }
      }
      this.going.delete(landing);
      if (!this.closed) await this.afterEnd(landing);
    })();
  }

  private async step(landing: LandingRecord, lander: Lander, signal: AbortSignal): Promise<void> {
    const { state } = landing.shown;
    if (state === "returned") return this.awaitFix(landing, lander, signal);
    if (state === "pull_request") return this.followPull(landing, lander, signal);
    const failure = await this.slots.run(landing.common, () => lander.run());
    if (failure) this.sendBack(landing, await failure());
  }

  /** Fails it where no agent can fix it, or one has had its tries. A person's own comments use up none. */
  private sendBack(landing: LandingRecord, setback: Setback, keys: string[] = [], byPerson = false): void {
    const { book } = this.parts;
    const { prompt, reason } = setback;
    const { returns } = landing.shown;
    const turn = prompt ? turnFor(this.parts, landing, prompt) : null;
    if (turn && (byPerson || returns < MAX_RETURNS)) {
      const shown = {
        state: "returned",
        reason,
        returns: returns + Number(!byPerson),
        notes: [],
      } satisfies Partial<Landing>;
      book.save(landing, shown, { turn, sent: [...landing.sent, ...keys] });
      return;
    }
    const why = turn ? `Its agent has had ${plural(returns, "turn")} to fix it.` : "No agent is there to fix it.";
    this.fail(landing, { ...setback, reason: prompt ? `${reason} ${why}` : reason });
  }

  private fail(landing: LandingRecord, { code, reason }: Setback): void {
    const { book, worktrees } = this.parts;
    const record = worktrees.records.at(landing.shown.worktree);
    const agents = (record && worktrees.names.occupants().get(record)) || [];
    const failedAtTurn = Object.fromEntries(agents.map(({ id, observation }) => [id, observation.turn]));
    const output = /^(base_fails|checks_failed)$/.test(code)
      ? ` For the output: radar landing get ${landing.shown.name}`
      : "";
    book.save(landing, { state: "failed", code, reason: reason + output, notes: [] }, { failedAtTurn });
  }

  private async awaitFix(landing: LandingRecord, lander: Lander, signal: AbortSignal): Promise<void> {
    const { book, worktrees, vetoes } = this.parts;
    const gone = await followTurn(this.parts, landing, signal);
    if (gone !== null)
      throw new RadarError("no_agent", `It was not fixed, because ${gone.replace(/\.$/, "")}. ${landing.shown.reason}`);
    try {
      const work = await worktrees.merger.snapshot(lander.owned);
      const { tree } = work;
      for (const veto of tree === landing.tree ? [] : vetoes) {
        const reason = await veto(landing.shown, work);
        if (reason !== null) throw new RadarError("work_changed", reason);
      }
      book.save(landing, { state: "queued", reason: null, notes: [] }, { tree, turn: null });
    } catch (error) {
      if (!HALF_DONE.test(codeOf(error) ?? "")) throw error;
      this.sendBack(landing, { ...setbackOf(error), prompt: refusalPrompt(messageOf(error)) });
    }
  }

  private async followPull(landing: LandingRecord, lander: Lander, signal: AbortSignal): Promise<void> {
    const { book, services } = this.parts;
    const { name, into, pull_request: saved } = landing.shown;
    const { path, source, branch } = lander.owned.record;
    const { commit } = landing.candidate as Candidate;
    const end = await (await this.pullRequests()).follow(
      { name, path, source, branch, target: into as string, commit, saved, sent: landing.sent },
      {
        save: (pull_request) =>
          book.save(landing, { pull_request, reason: `It waits for ${pull_request.waiting_for}.` }),
        signal,
        clock: services.clock,
        env: await lander.env(),
      },
    );
    if (end.state === "back") return this.sendBack(landing, { ...end, code: "gh_failed" }, end.keys, end.byPerson);
    if (end.state === "failed") return this.fail(landing, { ...end, code: "gh_failed" });
    if (end.state !== "landed") return book.save(landing, end);
    const isLevel = await lander.catchUp(end.tracking).catch(() => false);
    const notes = isLevel ? [] : [`It is on ${shortRef(end.tracking)}. Pull that into your own ${into}.`];
    book.save(landing, { state: "landed", commit: end.commit, reason: null, notes });
  }

  private async afterEnd({ shown, common }: LandingRecord): Promise<void> {
    const { worktrees, services } = this.parts;
    log("landing ended", { landing: shown.id, state: shown.state, code: shown.code });
    worktrees.checkouts.reread(common);
    const record = worktrees.records.at(shown.worktree);
    if (shown.state !== "landed" || !record) return;
    await worktrees.checkouts.showVerdict(record.path, null);
    // As after a merge: whoever lands an agent's work has dealt with it.
    for (const { id: agent, state } of worktrees.names.occupants().get(record) ?? [])
      if (state === "done")
        await services
          .call("radar.agent.dismiss", { agent }, { principal: asRadar("the landing queue") })
          .catch(() => {});
  }
}

const setbackOf = (error: unknown): Setback => ({
  code: (error instanceof RadarError && codeOf(error)) || "internal",
  reason: messageOf(error),
});
