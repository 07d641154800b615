// Enters what one running agent writes in the ledger, and adds up what it has used.

import type { Conversation } from "../../../agents/kind.ts";
import { kindNamed } from "../../../agents/kinds.ts";
import { familyOf } from "../ledger/gather.ts";
import { Ledger, ledgerPath } from "../ledger/ledger.ts";
import { Reading } from "../ledger/reading.ts";
import { Totals, type UserPrices } from "../ledger/totals.ts";
import type { Account, Named } from "../model/account.ts";

/** A reply takes a millisecond or two. Whatever takes longer than this is left to a reader. */
const READ_MS = 30;
/** Listing subagents can mean listing every conversation, so it gets only this share of the time. */
const LISTING_SHARE = 1 / 300;

export const openLedger = (stateDir: string): Ledger => new Ledger(ledgerPath(stateDir), { waitMs: 100, cacheKb: 256 });

export class Meter {
  private family: Conversation[] = [];
  private listAgainAt = 0;
  private readonly versions = new Map<string, string>();
  /** Undefined until its conversation has been read. */
  fill: Account["fill"] | undefined;

  constructor(
    private readonly ledger: Ledger,
    readonly kind: string,
    public conversation: Conversation,
  ) {}

  /** `thorough`: look for new subagents now. */
  read(thorough: boolean): "same" | "changed" | "too_long" {
    const { ledger, kind, conversation: root } = this;
    const format = kindNamed(kind).usage;
    const began = performance.now();
    if (thorough || began >= this.listAgainAt) {
      this.family = familyOf(root).slice(1);
      this.listAgainAt = began + (performance.now() - began) / LISTING_SHARE;
    }
    let outcome: "same" | "changed" = "same";
    const until = performance.now() + READ_MS;
    for (const conversation of [root, ...this.family]) {
      const version = conversation.version();
      if (!format || this.versions.get(conversation.id) === version) continue;
      const reading = new Reading(ledger, kind, format, conversation);
      const done = reading.read(until);
      ledger.write(() => reading.enter());
      if (!done) return "too_long";
      const { context } = reading.place;
      if (conversation === root) this.fill = context ? { of: root.id, ...context } : null;
      this.versions.set(conversation.id, version);
      outcome = "changed";
    }
    return outcome;
  }
}

/** Whether the ledger holds a model that a reader has yet to look up. */
export const hasNewModels = (ledger: Ledger): boolean =>
  ledger.all("SELECT 1 FROM models WHERE looked_up IS NULL LIMIT 1").length > 0;

/** `held`: the conversations that are in this agent's hands now. */
export function addUp(
  ledger: Ledger,
  account: Account,
  name: string,
  held: readonly Named[],
  prices: UserPrices,
): Account["usage"] {
  const idOf = ({ kind, id }: Named): number => ledger.conversationId(kind, id);
  return ledger.write(() => {
    for (const { conversation, run: _run, subscription, ...span } of account.spans) {
      const id = idOf(conversation);
      const changed = ledger.all(
        "INSERT INTO spans VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record WHERE record != excluded.record RETURNING 1",
        ...[id, span.from, JSON.stringify(span)],
      );
      const sql = "UPDATE conversations SET stale = max(stale, ?), subscription = max(subscription, ?) WHERE id = ?";
      ledger.run(sql, changed.length, Number(subscription), id);
    }
    for (const conversation of held)
      ledger.run(
        "UPDATE conversations SET agent_id = ?, agent_name = ? WHERE id = ?",
        account.agent,
        name,
        idOf(conversation),
      );
    const [totals, roots] = [new Totals(ledger, prices), account.conversations.map(idOf)];
    for (const root of roots) if (totals.isStale(root)) totals.update(root);
    return totals.usageOf(roots);
  });
}
