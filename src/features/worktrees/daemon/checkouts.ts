// The checkouts that agents work in, and what git last said of each. Git runs only after an agent there has been active.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Lanes } from "../../../daemon/operations/lanes.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { lineCounts } from "../../../model/diff.ts";
import { messageOf } from "../../../model/errors.ts";
import { Git } from "../../../system/git/git.ts";
import { checkoutOf, hasCheckout, treeOf } from "../../../system/git/repository.ts";
import type { CheckVerdict, Collision, GitFacts } from "../model/types.ts";
import type { AgentGit } from "../protocol.ts";
import { type Overlap, overlapOf } from "./overlap.ts";
import type { WorktreeRecords } from "./records.ts";
import { type Survey, survey } from "./survey.ts";

interface Checkout {
  root: string;
  /** Those running in it; in a worktree of Radar's, those that have ended too. */
  agents: Set<AgentRecord>;
  survey: Survey | null;
  problem: string | null;
  overlaps: Map<Checkout, Overlap>;
  /** Null until it has been looked at. */
  facts: GitFacts | null;
  /** The names of the first few that are running. */
  running: string[];
  /** It holds for as long as the survey has this commit. */
  checked?: { commit: string; verdict: CheckVerdict } | undefined;
}

/** Lets a burst of changes settle into one look. */
const SETTLE_MS = 150;
/** While agents work, git rests this long between rounds, or this many times as long as a round took. */
const REST_MS = 4000;
const REST_FACTOR = 20;
const MAX_NAMED = 5;
const MAX_COLLISIONS = 10;
const MAX_FILES = 20;

export class Checkouts {
  readonly scratches: string;
  /** What is known of a checkout has changed. */
  onFacts = (): unknown => null;
  private readonly byRoot = new Map<string, Checkout>();
  private readonly seats = new Map<AgentRecord, { checkout: Checkout | null; place: string; activity: string }>();
  private readonly due = new Set<Checkout>();
  /** One look at a time, so that git never takes more than a core from the agents. */
  private readonly lane = new Lanes();
  private draining = false;
  private restUntil = 0;
  private roundAt = Date.now();

  constructor(
    private readonly services: Services,
    private readonly records: WorktreeRecords,
  ) {
    this.scratches = join(services.paths.stateDir, "git");
  }

  start(): void {
    const { fleet } = this.services;
    rmSync(this.scratches, { recursive: true, force: true, maxRetries: 3 });
    fleet.follow(
      (record) => this.follow(record),
      (record) => this.unseat(record),
    );
    this.records.on("changed", (path) => {
      const checkout = this.byRoot.get(path);
      if (!checkout || this.records.at(path)) return;
      for (const agent of [...checkout.agents]) this.unseat(agent);
      this.dropIfUnused(checkout);
    });
    for (const record of fleet.all()) this.follow(record);
  }

  row(record: AgentRecord): AgentGit | null {
    const checkout = this.seats.get(record)?.checkout;
    if (!checkout?.facts) return null;
    const others = record.run ? checkout.running.filter((name) => name !== record.name) : [];
    return { ...checkout.facts, shared_with: others.slice(0, MAX_NAMED) };
  }

  tick(): void {
    const now = this.services.clock.now();
    if (this.byRoot.size === 0 || this.draining || now < this.restUntil) return;
    for (const checkout of this.byRoot.values()) {
      const gone = checkout.survey && !checkout.problem && checkout.survey.missing === hasCheckout(checkout.root);
      if (gone || [...checkout.agents].some((agent) => this.isActive(agent))) this.soon(checkout);
    }
    this.roundAt = now;
  }

  /** Looks now. What `use` is given lasts until it returns. */
  look<T>(root: string, use: (survey: Survey) => Promise<T>): Promise<T> {
    return this.lane.run("", async () => {
      const checkout = this.checkoutAt(root);
      return this.refresh(checkout)
        .then(use)
        .finally(() => this.dropIfUnused(checkout));
    });
  }

  /** The same with what git last saw there. It looks only if it never has. */
  lastLook<T>(root: string, use: (survey: Survey) => Promise<T>): Promise<T> {
    return this.lane.run("", async () => {
      const checkout = this.checkoutAt(root);
      return Promise.resolve(checkout.survey ?? this.refresh(checkout))
        .then(use)
        .finally(() => this.dropIfUnused(checkout));
    });
  }

  /** Looks now at these worktrees of Radar's. What cannot be read has its `problem`. */
  async factsOf(roots: readonly string[]): Promise<(GitFacts | null)[]> {
    for (const root of roots) await this.look(root, async () => {}).catch(() => {});
    return roots.map((root) => this.lastFactsOf(root));
  }

  lastFactsOf(root: string): GitFacts | null {
    return this.byRoot.get(root)?.facts ?? null;
  }

  /** Shows what the checks came to on `tree`, until the work is another. Null takes that away. */
  async showVerdict(root: string, checked: { tree: string; verdict: CheckVerdict } | null): Promise<void> {
    const show = (value: Checkout["checked"]): void => {
      const checkout = this.byRoot.get(root);
      if (checkout) this.publish([Object.assign(checkout, { checked: value })]);
    };
    if (!checked) return this.lane.run("", async () => show(undefined));
    await this.look(root, async ({ directory, common, scratch, commit, skipped }) => {
      // A survey leaves out very large files, and its tree then cannot be compared.
      const isSame =
        skipped.length > 0 || (await treeOf(scratch.over(Git.at(directory), common), commit)) === checked.tree;
      show(isSame ? { commit, verdict: checked.verdict } : undefined);
    }).catch(() => {});
  }

  /** A branch of this repository has moved. */
  reread(common: string): void {
    for (const checkout of this.byRoot.values()) if (checkout.survey?.common === common) this.soon(checkout);
  }

  /** A program with no states of its own is active when it draws. */
  private isActive(agent: AgentRecord): boolean {
    if (agent.state !== "unknown") return agent.state === "working";
    const drewAt = this.services.observer.servers.at(agent.socket)?.paneAt(agent.run?.pane)?.activityAt ?? 0;
    return drewAt > this.roundAt - REST_MS;
  }

  /** Called at every change to an agent, so it is quick to find nothing to do. */
  private follow(record: AgentRecord): void {
    const place = `${!!record.run} ${!!record.end} ${record.name} ${record.cwd}`;
    const { turn, turnStartedAt } = record.observation;
    // It changes as a turn ends or stops at a dialog, and not as one begins.
    const activity = `${turnStartedAt === null ? turn : turn - 1} ${record.state === "blocked"}`;
    const seat = this.seats.get(record);
    if (seat?.place === place) {
      if (seat.checkout && seat.activity !== activity) this.soon(seat.checkout);
      seat.activity = activity;
      return;
    }
    const isLive = !!(record.run ?? record.sleep);
    const root = this.records.around(record.cwd)?.path ?? (isLive && checkoutOf(record.cwd));
    const checkout = root && (isLive || this.records.at(root)) ? this.checkoutAt(root) : null;
    if (seat?.checkout !== checkout) this.unseat(record);
    this.seats.set(record, { checkout, place, activity });
    if (!checkout) return;
    checkout.agents.add(record);
    this.soon(checkout);
    this.publish([checkout, ...checkout.overlaps.keys()]);
    this.show(record);
  }

  private unseat(record: AgentRecord): void {
    const checkout = this.seats.get(record)?.checkout;
    this.seats.delete(record);
    if (!checkout) return;
    checkout.agents.delete(record);
    this.show(record);
    this.publish([checkout, ...checkout.overlaps.keys()]);
    this.dropIfUnused(checkout);
  }

  private checkoutAt(root: string): Checkout {
    const checkout = this.byRoot.get(root) ?? {
      root,
      agents: new Set(),
      survey: null,
      problem: null,
      overlaps: new Map(),
      facts: null,
      running: [],
    };
    this.byRoot.set(root, checkout);
    return checkout;
  }

  private dropIfUnused(checkout: Checkout): void {
    if (checkout.agents.size > 0 || this.records.at(checkout.root) || this.byRoot.get(checkout.root) !== checkout)
      return;
    this.byRoot.delete(checkout.root);
    this.due.delete(checkout);
    void this.lane.run("", () => this.replace(checkout, null));
  }

  private soon(checkout: Checkout): void {
    this.due.add(checkout);
    if (this.draining) return;
    this.draining = true;
    setTimeout(() => void this.drain(), SETTLE_MS);
  }

  private async drain(): Promise<void> {
    const startedAt = this.services.clock.now();
    for (const checkout of this.due) {
      this.due.delete(checkout);
      const look = async (): Promise<unknown> => this.byRoot.get(checkout.root) === checkout && this.refresh(checkout);
      // The row says what went wrong.
      await this.lane.run("", look).catch(() => {});
    }
    this.draining = false;
    const now = this.services.clock.now();
    this.restUntil = now + Math.max(REST_MS, Math.min(REST_FACTOR * (now - startedAt), 120_000));
  }

  private async refresh(checkout: Checkout): Promise<Survey> {
    const { root } = checkout;
    try {
      const next = await survey(root, this.records.at(root), checkout.survey, this.scratches);
      checkout.problem = null;
      if (next !== checkout.survey) await this.replace(checkout, next);
      return next;
    } catch (error) {
      checkout.problem = messageOf(error).slice(0, 300);
      await this.replace(checkout, null);
      throw error;
    }
  }

  private async replace(checkout: Checkout, next: Survey | null): Promise<void> {
    const group = this.records.at(checkout.root)?.group;
    const overlaps = new Map<Checkout, Overlap>();
    for (const other of [...this.byRoot.values()]) {
      if (!next || other === checkout || other.survey?.common !== next.common) continue;
      if (group && group === this.records.at(other.root)?.group) continue;
      const overlap = await overlapOf(next, other.survey, this.scratches);
      if (overlap) overlaps.set(other, overlap);
    }
    const { survey: old, overlaps: before } = checkout;
    for (const other of before.keys()) other.overlaps.delete(checkout);
    for (const [other, overlap] of overlaps) other.overlaps.set(checkout, overlap);
    Object.assign(checkout, { survey: next, overlaps });
    this.publish([checkout, ...before.keys(), ...overlaps.keys()]);
    await old?.scratch.discard();
  }

  private publish(checkouts: readonly Checkout[]): void {
    for (const checkout of new Set(checkouts)) {
      const running = [...checkout.agents]
        .filter(({ run }) => run)
        .slice(0, MAX_NAMED + 1)
        .map(({ name }) => name);
      const shown = { running, facts: this.describe(checkout) };
      if (JSON.stringify(shown) === JSON.stringify({ running: checkout.running, facts: checkout.facts })) continue;
      Object.assign(checkout, shown);
      for (const agent of checkout.agents) this.show(agent);
      if (checkout.agents.size === 0) this.onFacts();
    }
  }

  private show(agent: AgentRecord): void {
    const { fleet, rows } = this.services;
    if (fleet.byId(agent.id) === agent) rows.put(rows.of(agent));
  }

  private describe({ root, survey: seen, problem, overlaps, checked }: Checkout): GitFacts | null {
    if (!seen && !problem) return null;
    const record = this.records.at(root);
    const collisions = [...overlaps].map(
      ([other, { files, conflict, conflicts }]): Collision => ({
        agent: [...other.agents][0]?.name ?? this.records.at(other.root)?.name ?? other.root,
        files: files.slice(0, MAX_FILES),
        count: files.length,
        conflict,
        conflicts: conflicts.slice(0, MAX_FILES),
      }),
    );
    collisions.sort((a, b) => Number(!!b.conflict) - Number(!!a.conflict) || (a.agent < b.agent ? -1 : 1));
    return {
      root,
      branch: seen ? seen.branch : (record?.branch ?? null),
      base: seen?.base ?? null,
      ...(seen ? lineCounts(seen.files) : { added: null, removed: null }),
      files: seen?.files.length ?? null,
      uncommitted: seen?.uncommitted ?? null,
      revision: seen && seen.from.slice(0, 8) + seen.commit.slice(0, 8),
      worktree: record?.name ?? null,
      source: record?.source ?? null,
      missing: seen?.missing ?? !existsSync(root),
      collisions: collisions.slice(0, MAX_COLLISIONS),
      base_conflicts: seen?.baseConflicts.slice(0, MAX_FILES) ?? [],
      merged: seen?.mergedInto ?? null,
      problem,
      ...(checked && checked.commit === seen?.commit && { checks: checked.verdict }),
    };
  }
}
