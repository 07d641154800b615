// Keeps each budget's count, and the holds that follow from it.
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord, Hold } from "../../../model/agent.ts";
import { Collection } from "../../../store/collection.ts";
import { ANNOUNCER } from "../../attention/api.ts";
import type { UsageService } from "../../usage/api.ts";
import { type Entry, Tree } from "../model/tree.ts";
import { budgetWords, holdMessage } from "../model/words.ts";
import type { Budget } from "../protocol.ts";

/** An agent's own figure for a reply can come a moment after the reply. Until then prompts wait, and nobody is called. */
const PRICE_LAG_MS = 3000;
/** A turn that ends this soon after passing its budget is announced by its end alone. */
const OVERRUN_MS = 5000;

export class Ledger {
  readonly tree: Tree;
  private readonly stored: Collection<Entry>;
  /** What the rows show. */
  private readonly shown = new Map<string, Budget>();
  private readonly unpricedSince = new Map<string, number>();

  constructor(
    private readonly services: Services,
    private readonly usage: () => UsageService,
  ) {
    this.stored = new Collection(services.db, "budgets");
    this.tree = new Tree(this.stored.all());
  }

  budgetOf({ id }: AgentRecord): Budget | null {
    return this.shown.get(id) ?? null;
  }

  /** Makes the entry if there is none. */
  edit({ id, name }: Pick<Entry, "id" | "name">, change: Partial<Entry> = {}): void {
    const old = this.tree.get(id);
    const entry: Entry = { id, parent: null, usd: null, spent: 0, unpriced: [], ...old, name, ...change };
    if (JSON.stringify({ ...old, ...entry }) === JSON.stringify(old)) return;
    // A count can be made again from the transcripts, and an amount cannot.
    if (entry.usd === (old?.usd ?? null)) this.stored.put(id, entry);
    else this.stored.putDurably(id, entry);
    this.tree.put(entry);
  }

  /** Takes in what is known of an agent's spending. */
  count(record: AgentRecord): void {
    if (!this.tree.get(record.id)) return;
    const used = this.usage().of(record);
    const isUnseen = !used && record.endings.some(({ outcome }) => outcome === "finished");
    const unknown = used?.cost_usd === null || isUnseen ? [record.model ?? record.kind] : [];
    this.edit(record, { spent: used?.cost_usd ?? used?.priced_usd ?? 0, unpriced: used?.unpriced ?? unknown });
  }

  /** Reads the transcripts of these agents up to their last reply. */
  async catchUp(entries: readonly Entry[]): Promise<void> {
    const records = entries.flatMap(({ id }) => this.services.fleet.byId(id) ?? []);
    await Promise.allSettled(records.map((record) => this.usage().current(record)));
    for (const record of records) this.count(record);
    if (entries[0]) this.enforce(entries[0].id);
  }

  /** Brings the rows and the holds of the whole tree around this entry up to date. */
  enforce(id: string): void {
    const { fleet, prompts } = this.services;
    const root = this.tree.line(id).at(-1);
    if (!root) return;
    const members = this.tree.members(root);
    if (!members.some((member) => fleet.byId(member.id))) return void this.drop(members);
    const judged = new Map(
      members.flatMap((entry) => (entry.usd === null ? [] : [[entry, this.judge(entry)] as const])),
    );
    for (const record of members.flatMap((member) => fleet.byId(member.id) ?? [])) {
      const covering = this.tree.covering(record.id).flatMap((entry) => judged.get(entry) ?? []);
      const [tightest] = covering.toSorted((a, b) => a.left - b.left);
      const budget = tightest && { ...tightest.budget, ...(tightest.id === record.id && { owner: null }) };
      const isNews = JSON.stringify(budget) !== JSON.stringify(this.shown.get(record.id));
      if (budget) this.shown.set(record.id, budget);
      else this.shown.delete(record.id);
      const holds = covering.flatMap(({ holdFor }) => holdFor(record) ?? []);
      const wasHeld = !!record.holds?.budget;
      prompts.hold(record, "budget", holds.find(({ quiet }) => !quiet) ?? holds[0]);
      if (!wasHeld && budget?.exceeded && record.state === "working") this.watchOverrun(record);
      if (isNews) fleet.refresh(record);
    }
  }

  forgotten(record: AgentRecord): void {
    this.shown.delete(record.id);
    this.enforce(record.id);
  }

  /** No turn is cut off, and a long one can spend many times its budget before the agent comes to rest. */
  private watchOverrun(record: AgentRecord): void {
    const { clock, rows, use } = this.services;
    const { turn } = record.observation;
    clock.after(OVERRUN_MS, () => {
      const [budget, agent] = [this.budgetOf(record), rows.of(record)];
      if (!budget?.exceeded || record.state !== "working" || record.observation.turn !== turn || agent.muted) return;
      const words = {
        title: `${record.name} is past its budget, and still working`,
        body: `${budgetWords(budget)}. "radar agent interrupt ${record.name}" ends its turn.`,
      };
      use(ANNOUNCER).notice(words, { type: "budget", agent });
    });
  }

  private judge(entry: Entry): {
    id: string;
    budget: Budget;
    left: number;
    holdFor(record: AgentRecord): Omit<Hold, "since"> | undefined;
  } {
    const { fleet } = this.services;
    const { usd, spent, unpriced } = this.tree.standing(entry);
    const exceeded = spent >= usd;
    const budget = { usd, spent_usd: unpriced.length > 0 ? null : spent, exceeded, unpriced, owner: entry.name };
    const isSure = this.hasLackedPrice(entry.id, unpriced.length > 0) || exceeded;
    // One agent calls the user for them all: its owner, or the first of the others that has not ended.
    const caller = this.tree.members(entry).find(({ id }) => fleet.byId(id)?.end === null)?.id;
    return {
      id: entry.id,
      budget,
      left: usd - spent,
      holdFor: ({ id, name }) =>
        exceeded || unpriced.length > 0
          ? {
              message: holdMessage(budget, entry.name, fleet.byId(entry.id)?.name ?? name),
              quiet: id !== caller || !isSure,
            }
          : undefined,
    };
  }

  private hasLackedPrice(id: string, lacksNow: boolean): boolean {
    const { clock, fleet } = this.services;
    if (!lacksNow) this.unpricedSince.delete(id);
    else if (!this.unpricedSince.has(id)) {
      // The last daemon may have waited already.
      const entry = this.tree.get(id);
      const hasCalled = entry && this.tree.members(entry).some((one) => fleet.byId(one.id)?.reason === "budget");
      this.unpricedSince.set(id, clock.monotonic() - (hasCalled ? PRICE_LAG_MS : 0));
      clock.after(PRICE_LAG_MS + 10, () => this.enforce(id));
    }
    return clock.monotonic() >= (this.unpricedSince.get(id) ?? Number.POSITIVE_INFINITY) + PRICE_LAG_MS;
  }

  private drop(entries: readonly Entry[]): void {
    for (const entry of entries.toReversed()) {
      this.stored.remove(entry.id);
      this.tree.remove(entry);
      this.unpricedSince.delete(entry.id);
    }
  }
}
