// Keeps each agent's usage and context current. Until an agent writes to its transcript, it loads and opens nothing.

import type { Conversation } from "../../../agents/kind.ts";
import { kindNamed } from "../../../agents/kinds.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { codeOf } from "../../../model/errors.ts";
import { Collection } from "../../../store/collection.ts";
import { Debouncer } from "../../../system/clock.ts";
import { CONVERSATIONS } from "../../conversations/api.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Job } from "../ledger/reader.ts";
import { type Account, closeSpans, newAccount, spansAfter } from "../model/account.ts";
import type { Meter } from "./meter.ts";

/** What is known of a running agent, and is not stored. */
interface Live {
  later: Debouncer;
  /** The last is of its present conversation. The others get one more read. */
  meters: Meter[];
  found: Conversation | null;
  /** Its run and its state, as last seen. */
  phase: string;
  /** Add up even if no transcript has changed. */
  isDue: boolean;
  /** When a cost that is missing was first held back. */
  heldSince: number | null;
}

/** No file that is watched changes while only a subagent works. */
const SUBAGENT_POLL_MS = 800;
/** An agent's own figure follows its reply by less than this. */
const FIGURE_WAIT_MS = 600;
const RETRY_MS = 250;

export class Accounts {
  readonly listeners: ((record: AgentRecord) => void)[] = [];
  private readonly stored: Collection<Account>;
  private readonly accounts: Map<string, Account>;
  private readonly live = new Map<string, Live>();
  private readonly running: WeakSet<AgentRecord>;
  private ledger: Ledger | undefined;
  private closed = false;

  constructor(
    private readonly services: Services,
    private readonly runReader: (job: Pick<Job, "one">) => Promise<unknown>,
  ) {
    this.stored = new Collection(services.db, "usage");
    this.accounts = new Map(this.stored.all().map((account) => [account.agent, account]));
    this.running = new WeakSet(services.fleet.all().filter(({ run }) => run));
    services.use(CONVERSATIONS).onChange((record, conversation) => {
      if (!kindNamed(record.kind).usage) return;
      this.liveOf(record).found = conversation;
      this.soon(record);
    });
    services.fleet.follow(
      (record) => this.notice(record),
      // Whoever else hears of the removal may still ask what it used.
      ({ id }) => queueMicrotask(() => this.drop(id)),
    );
    services.observer.on("heard", (record, { signal }) => {
      if (signal.type === "model" && signal.window) this.change(record, { window: signal.window });
    });
  }

  of({ id }: AgentRecord): Account | undefined {
    return this.accounts.get(id);
  }

  /** For those that ended, or were forgotten, while no daemon ran. */
  start(): void {
    for (const { agent, final } of this.accounts.values()) {
      const record = this.services.fleet.byId(agent);
      if (!record) this.drop(agent);
      else if (!record.run && !final) void this.current(record);
    }
  }

  close(): void {
    this.closed = true;
    for (const { later } of this.live.values()) later.cancel();
  }

  reportStatus(record: AgentRecord, input: unknown): void {
    const [status, { run, kind }] = [kindNamed(record.kind).usage?.decodeStatus?.(input), record];
    if (!status || !run) return;
    const before = this.of(record) ?? newAccount(record.id);
    const startedAt =
      (run.process && this.services.observer.processes.info(run.process.pid)?.startedAt) ?? run.startedAt;
    const spans = spansAfter(before.spans, status, { kind, run: run.id, startedAt, now: Date.now() });
    if (!this.change(record, { spans, window: status.window ?? before.window }) || !status.cost) return;
    this.liveOf(record).isDue = true;
    this.soon(record);
  }

  /** Resolves once all that it has written is counted. */
  async current(record: AgentRecord): Promise<void> {
    if (!kindNamed(record.kind).usage && !this.of(record)) return;
    const live = this.liveOf(record);
    live.found = this.services.use(CONVERSATIONS).of(record) ?? live.found;
    live.isDue = true;
    await this.update(record, true);
  }

  /** The prices have changed. */
  async addUpAll(): Promise<void> {
    for (const record of this.services.fleet.all()) if (this.of(record)?.usage) await this.current(record);
  }

  private notice(record: AgentRecord): void {
    // A short run can end before its transcript has been found.
    const hasJustEnded = this.running.has(record) && !record.run && !!kindNamed(record.kind).usage;
    if (record.run) this.running.add(record);
    else this.running.delete(record);
    const live = hasJustEnded ? this.liveOf(record) : this.live.get(record.id);
    const phase = `${record.run?.id} ${record.state === "working"} ${record.name}`;
    if (!live || live.phase === phase) return;
    live.phase = phase;
    if (record.state === "working") live.later.soon(SUBAGENT_POLL_MS);
    else queueMicrotask(() => void this.current(record));
  }

  private liveOf(record: AgentRecord): Live {
    const later = (): Debouncer => new Debouncer(this.services.clock, 0, () => void this.update(record, false));
    const live = this.live.get(record.id) ?? {
      later: later(),
      meters: [],
      found: null,
      phase: "",
      isDue: true,
      heldSince: null,
    };
    this.live.set(record.id, live);
    return live;
  }

  private soon(record: AgentRecord, ms = 0): void {
    const { later } = this.liveOf(record);
    later.cancel();
    if (!this.closed) later.soon(ms);
  }

  private update(record: AgentRecord, thorough: boolean): Promise<void> {
    return this.services.lanes.run(`usage ${record.id}`, async () => {
      const live = this.live.get(record.id);
      if (!live || this.closed) return;
      try {
        await this.count(record, live, thorough);
        if (!record.run) this.live.delete(record.id);
        else if (this.of(record)?.usage && /^(working|waiting)$/.test(record.state)) live.later.soon(SUBAGENT_POLL_MS);
      } catch (error) {
        live.isDue = true;
        if (codeOf(error)?.startsWith("SQLITE_BUSY")) this.soon(record, RETRY_MS);
        else if (!this.closed) logFault("usage could not be counted", error);
      }
    });
  }

  private async count(record: AgentRecord, live: Live, thorough: boolean): Promise<void> {
    const { paths, settings, clock } = this.services;
    if (!live.found && !this.of(record)?.conversations.length) return;
    const { Meter, addUp, hasNewModels, openLedger } = await import("./meter.ts");
    this.ledger ??= openLedger(paths.stateDir);
    const { ledger } = this;
    const [{ found }, last] = [live, live.meters.at(-1)];
    if (found && last?.conversation.id === found.id) last.conversation = found;
    else if (found) live.meters.push(new Meter(ledger, record.kind, found));

    const held = live.meters.map(({ kind, conversation }) => ({ kind, id: conversation.id }));
    const isNew = ({ id }: { id: string }): boolean => !this.of(record)?.conversations.some((one) => one.id === id);
    if (held.some(isNew))
      this.change(record, { conversations: [...(this.of(record)?.conversations ?? []), ...held.filter(isNew)] });
    const meters = live.meters.splice(0, live.meters.length, ...live.meters.slice(-1));
    for (const meter of meters)
      live.isDue = (await this.read(record, meter, thorough || meters.length > 1)) || live.isDue;
    if (!live.isDue) return;
    // A reader that was already running may have missed it. If none can run, the tokens are still shown.
    for (let tries = 0; tries < 2 && hasNewModels(ledger); tries++) await this.runReader({}).catch(() => {});
    if (this.closed) return;

    live.isDue = false;
    const before = this.of(record) ?? newAccount(record.id);
    const isOver = before.spans.some(({ run, until }) => until === null && run !== record.run?.id);
    const spans = isOver ? closeSpans(before.spans, Date.now()) : before.spans;
    const usage = addUp(ledger, { ...before, spans }, record.name, held, settings.config.prices);
    const open = spans.filter(({ until }) => until === null);
    const lacksFigure = open.length > 0 && usage?.cost_usd === null && before.usage?.cost_usd !== null;
    live.heldSince = lacksFigure ? (live.heldSince ?? clock.monotonic()) : null;
    const wait = live.heldSince === null ? 0 : live.heldSince + FIGURE_WAIT_MS - clock.monotonic();
    const fill = meters.at(-1)?.fill;
    this.change(record, {
      spans: open,
      final: !record.run,
      ...(fill !== undefined && { fill }),
      ...(wait <= 0 && { usage }),
    });
    if (wait <= 0) return;
    await clock.sleep(Math.min(wait, RETRY_MS / 2));
    live.isDue = true;
    await this.count(record, live, false);
  }

  /** Returns whether it had changed. */
  private async read(record: AgentRecord, meter: Meter, thorough: boolean): Promise<boolean> {
    try {
      let outcome = meter.read(thorough);
      if (outcome !== "too_long") return outcome === "changed";
      await this.runReader({ one: { ...this.services.use(CONVERSATIONS).homeOf(record), id: meter.conversation.id } });
      while (!this.closed && outcome === "too_long") {
        outcome = meter.read(false);
        await this.services.clock.sleep(1);
      }
      return true;
    } catch (error) {
      // Its file has gone. What was counted stays.
      if (codeOf(error) === "unreadable_file") return true;
      throw error;
    }
  }

  /** Returns whether anything is different. */
  private change(record: AgentRecord, change: Partial<Account>): boolean {
    const before = this.of(record) ?? newAccount(record.id);
    const account = { ...before, ...change };
    const differs = (key: keyof Account): boolean => JSON.stringify(account[key]) !== JSON.stringify(before[key]);
    if (!this.services.fleet.byId(record.id) || !(Object.keys(change) as (keyof Account)[]).some(differs)) return false;
    this.accounts.set(record.id, account);
    try {
      this.stored.put(record.id, account);
    } catch (error) {
      logFault("store write failed", error);
    }
    if (differs("usage") || differs("fill") || differs("window")) this.services.fleet.refresh(record);
    if (differs("usage")) for (const listener of this.listeners) listener(record);
    return true;
  }

  private drop(id: string): void {
    this.live.get(id)?.later.cancel();
    this.live.delete(id);
    if (this.accounts.delete(id)) this.stored.remove(id);
  }
}
