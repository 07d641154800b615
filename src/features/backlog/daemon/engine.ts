// Hears what bears on a backlog, and has its items and its starter look again. Nothing here runs while nothing happens.
import type { Call } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { attempt } from "../../../model/values.ts";
import { joined } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { Debouncer } from "../../../system/clock.ts";
import { LANDING, type Landing, type LandingRequest } from "../../landing/api.ts";
import { RUNS } from "../../runs/api.ts";
import { USAGE } from "../../usage/api.ts";
import { WORKTREES } from "../../worktrees/api.ts";
import { type BacklogRecord, hasEnded, type ItemRecord } from "../model/types.ts";
import type { Backlog } from "../protocol.ts";
import { Book } from "./book.ts";
import { Starter } from "./starter.ts";
import { Steps } from "./steps.ts";
import { Views } from "./views.ts";

/** After a fault of the machine's, such as a full disk. */
const RETRY_MS = 3000;
const PROMPTING = /^radar\.(agent\.(prompt|send_keys)|tool\.prompt_agent|worktree\.review)$/;

export class Engine {
  readonly book: Book;
  readonly steps: Steps;
  readonly starter: Starter;
  readonly views: Views;
  private revision = Date.now();
  private open = false;
  /** What has to be looked at: items, and backlogs by their repositories. */
  private readonly touched = new Set<ItemRecord>();
  private readonly due = new Set<string>();
  private readonly stepping = new Set<ItemRecord>();
  private readonly passes = new Map<string, Promise<void>>();
  private readonly shown = new WeakMap<ItemRecord, { view: string; blocked: boolean }>();
  private readonly looking: Debouncer;

  constructor(private readonly services: Services) {
    this.looking = new Debouncer(services.clock, 0, () => this.look());
    this.book = new Book(services.db, (common) => {
      this.revision++;
      this.due.add(common);
      this.looking.soon();
    });
    this.steps = new Steps(services, this.book, (backlog) => this.starter.environmentOf(backlog));
    this.starter = new Starter(services, this.book, this.steps);
    this.views = new Views(services, this.book, this.starter);
  }

  start(): void {
    const { services, book } = this;
    services.use(RUNS).follow(({ id }) => this.touch(book.ofRun(id)));
    services.use(USAGE).onChange((record) => this.touch(this.itemOf(record)));
    services.use(WORKTREES).records.on("changed", (path) => this.touch(book.ofWorktree(path)));
    services.use(LANDING).follow(({ worktree }) => this.touch(book.ofWorktree(worktree)));
    services.use(LANDING).veto(({ worktree }, work) => this.steps.objection(book.ofWorktree(worktree), work));
    this.open = true;
    for (const item of book.items.values()) {
      if (item.state === "review") this.steps.show(item);
      if (item.work && (item.work.owed || item.state === "failed" || !hasEnded(item.state))) this.touch(item);
    }
    for (const common of book.backlogs.keys()) this.due.add(common);
    this.publish();
    this.looking.soon();
  }

  close(): void {
    this.open = false;
    this.looking.cancel();
  }

  tick(): void {
    for (const backlog of this.book.backlogs.values())
      if (this.services.clock.now() >= this.starter.outlookOf(backlog).lookAgainAt) void this.pass(backlog);
  }

  touch(item: ItemRecord | undefined): void {
    if (!item) return;
    this.touched.add(item);
    this.looking.soon();
  }

  viewOf(backlog: BacklogRecord): Backlog {
    return this.views.backlog(backlog, this.revision);
  }

  row(record: AgentRecord): Partial<Agent> {
    const item = this.itemOf(record);
    if (!item || this.steps.agentOf(item) !== record) return {};
    const { name, state, work } = item;
    const isResting = record.state === "done" || record.state === "idle";
    const detail = joined(`Item ${name} passed its checks, and waits for your review`, work?.setback);
    return { item: { name, state }, ...(state === "review" && isResting && { detail }) };
  }

  /** An item's name, its worktree's name and its agent's all land the item. */
  claim(given: string): ((request: LandingRequest) => Promise<Landing>) | undefined {
    const agent = this.services.fleet.lookUp(given);
    const named = this.book.items.get(given.normalize("NFC"));
    const isCurrent = named && !(agent && (hasEnded(named.state) || named.state === "queued"));
    const item = isCurrent
      ? named
      : this.book.ofWorktree(attempt(() => this.services.use(WORKTREES).names.owned(given).root) ?? "");
    return item && ((request) => this.change(item, () => this.land(item, request)));
  }

  /** A task that an agent has rewritten, added to or brought back is no longer a person's alone. */
  noteHand({ principal }: Call, item: ItemRecord | undefined): void {
    const { type, name } = principal.who();
    if (type !== "agent" || item?.source !== "person") return;
    this.book.save([Object.assign(item, { source: "agent", addedBy: name ?? "an agent" })]);
    this.touch(item);
  }

  /** The same holds for what an agent says to an item's agent. */
  overhear(call: Call): void {
    if (!PROMPTING.test(call.method) || call.principal.who().type !== "agent") return;
    const { agent, agent_id, name } = call.params as Record<string, string | undefined>;
    const root = attempt(() => this.services.use(WORKTREES).names.owned(agent ?? agent_id ?? name ?? "").root);
    this.noteHand(call, this.book.ofWorktree(root ?? ""));
  }

  /** Does something to an item between its steps. */
  change<T>(item: ItemRecord, act: () => Promise<T> | T): Promise<T> {
    return this.steps.lanes
      .run(item.name, async () => {
        this.book.mustHave(item);
        await this.steps.settle(item);
        return act();
      })
      .finally(() => this.touch(item));
  }

  /** Starts what can start. Resolves once a pass that began after this call has ended. */
  pass(backlog: BacklogRecord): Promise<void> {
    const { common } = backlog;
    const earlier = this.passes.get(common);
    if (earlier) return earlier.then(() => this.passes.get(common) ?? this.pass(backlog));
    if (!this.open) return Promise.resolve();
    this.due.delete(common);
    const outlook = this.starter.outlookOf(backlog);
    const waits = (): string => [outlook.halt, ...new Set(outlook.waits.values())].join();
    const before = waits();
    outlook.lookAgainAt = Infinity;
    const pass = this.starter
      .pass(backlog)
      .catch((error) => {
        logFault("a backlog could not start its items", error);
        outlook.lookAgainAt = this.services.clock.now() + RETRY_MS;
        for (const item of this.book.itemsOf(common)) if (item.state === "running") this.touch(item);
      })
      .then(() => {
        this.passes.delete(common);
        if (waits() !== before) this.revision++;
        this.looking.soon();
      });
    this.passes.set(common, pass);
    return pass;
  }

  private itemOf(record: AgentRecord): ItemRecord | undefined {
    return this.book.ofRun(this.services.use(RUNS).runOf(record) ?? "");
  }

  private async land(item: ItemRecord, { name: _name, env, ...wish }: LandingRequest): Promise<Landing> {
    const { name, state, work } = item;
    const underWay = this.services.use(LANDING).get(work?.landing?.id ?? "");
    if (underWay) return underWay;
    if (!work?.worktree || (state !== "review" && state !== "failed")) {
      const message =
        state === "landed"
          ? `${name} has landed already.`
          : `${name} is ${state}, and has no finished work to land. See "radar backlog get ${name}".`;
      return this.services
        .use(LANDING)
        .enqueue({ key: wish.key, name, worktree: "", refusal: new RadarError("item_state", message) });
    }
    // A person who lands a failed item has put it right by hand. The queue's own checks judge that.
    const tree = wish.tree ?? (state === "review" ? (work.tree ?? undefined) : undefined);
    return this.steps.land(item, work, { ...wish, tree }, env);
  }

  private look(): void {
    if (!this.open) return;
    for (const item of [...this.touched]) {
      this.touched.delete(item);
      if (this.book.has(item)) this.advance(item);
    }
    for (const common of [...this.due]) {
      const backlog = this.book.backlogs.get(common);
      if (backlog && !this.passes.has(common)) void this.pass(backlog);
    }
    this.publish();
  }

  private advance(item: ItemRecord): void {
    const { steps, services } = this;
    const retry = (error: unknown): void => {
      logFault("a step of an item failed", error);
      services.clock.after(RETRY_MS, () => this.touch(item));
    };
    try {
      steps.observe(item);
    } catch (error) {
      retry(error);
    }
    const [before, now] = [
      this.shown.get(item),
      { view: JSON.stringify(this.views.brief(item)), blocked: steps.isBlocked(item) },
    ];
    this.shown.set(item, now);
    if (before?.view !== now.view) this.revision++;
    if (before?.blocked !== now.blocked) this.due.add(item.common);
    if (this.stepping.has(item) || !steps.stepOf(item)) return;
    this.stepping.add(item);
    void steps.lanes
      .run(item.name, () => steps.settle(item))
      .then(() => this.touch(item), retry)
      .finally(() => this.stepping.delete(item));
  }

  private publish(): void {
    const backlogs = [...this.book.backlogs.values()].map((backlog) => this.viewOf(backlog));
    if (backlogs.length > 0) this.services.rows.setSection("backlogs", backlogs);
  }
}
