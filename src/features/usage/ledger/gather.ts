// Brings the ledger up to date with the transcripts, and with the prices. This is a reader's work, never the daemon's.

import type { Conversation, Listed } from "../../../agents/kind.ts";
import { kindNamed } from "../../../agents/kinds.ts";
import { codeOf, messageOf } from "../../../model/errors.ts";
import { stateOf } from "../../../system/lines.ts";
import type { Home } from "../../conversations/api.ts";
import type { Ledger } from "./ledger.ts";
import { placeKey, Reading } from "./reading.ts";
import { Totals, type UserPrices } from "./totals.ts";

/** The daemon waits for the ledger while a reader writes, so each write holds only so much work. */
const READ_MS = 300;
const WRITE_MS = 20;
const MAX_PROBLEMS = 20;

export interface Changed {
  kind: string;
  listed: Listed;
}

export class Gatherer {
  readonly problems = new Set<string>();
  private pending: (() => void)[] = [];
  private due = performance.now() + READ_MS;

  constructor(private readonly ledger: Ledger) {}

  /** The conversations that have changed. It forgets its place in those that have gone, whose requests stay. */
  changedIn(homes: readonly Home[]): Changed[] {
    const { ledger } = this;
    const known = new Map(ledger.lists<[string, string]>("key, version", "versions"));
    const gone = new Set(known.keys());
    const changed: Changed[] = [];
    for (const { kind, env } of homes) {
      const { transcripts, usage } = kindNamed(kind);
      for (const listed of (usage && this.attempt(() => transcripts?.list(env))) || []) {
        gone.delete(listed.key);
        if (known.get(listed.key) !== listed.version) changed.push({ kind, listed });
        known.set(listed.key, listed.version);
      }
    }
    for (const key of this.problems.size > 0 ? [] : gone)
      this.pending.push(() => {
        ledger.run("DELETE FROM notes WHERE key = (SELECT place FROM versions WHERE key = ?)", key);
        ledger.run("DELETE FROM versions WHERE key = ?", key);
      });
    return changed;
  }

  readAll(changed: readonly Changed[]): void {
    const { ledger } = this;
    for (const { kind, listed } of changed)
      this.attempt(() => {
        const conversation = listed.open();
        if (conversation) this.read(kind, conversation);
        else if (stateOf(listed.key)?.size) throw new Error(`${listed.key} holds no conversation that Radar can read.`);
        const row = [listed.key, listed.version, conversation && placeKey(conversation)];
        this.pending.push(() => ledger.run("INSERT OR REPLACE INTO versions VALUES (?, ?, ?)", ...row));
      });
    this.flush();
  }

  /** One conversation and its subagents. */
  one({ kind, env }: Home, id: string): void {
    const root = this.attempt(() => kindNamed(kind).transcripts?.find(id, env));
    for (const conversation of root ? familyOf(root) : []) this.attempt(() => this.read(kind, conversation));
    this.flush();
  }

  private read(kind: string, conversation: Conversation): void {
    const { usage } = kindNamed(kind);
    const reading = usage && new Reading(this.ledger, kind, usage, conversation);
    for (let done = false; reading && !done; ) {
      done = reading.read(this.due);
      this.pending.push(() => reading.enter());
      if (performance.now() > this.due) this.flush();
    }
  }

  private flush(): void {
    const writes = this.pending;
    this.pending = [];
    if (writes.length > 0) this.ledger.write(() => writes.map((write) => write()));
    this.due = performance.now() + READ_MS;
  }

  /** One file that cannot be read costs only its own requests, and is tried again the next time. */
  private attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (codeOf(error)?.startsWith("SQLITE_")) throw error;
      if (this.problems.size < MAX_PROBLEMS) this.problems.add(messageOf(error));
      return undefined;
    }
  }
}

export function familyOf(root: Conversation): Conversation[] {
  const family = new Map([[root.id, root]]);
  for (const member of family.values())
    for (const child of member.subagents()) if (!family.has(child.id)) family.set(child.id, child);
  return [...family.values()];
}

/** `edition` names the price package, so that an upgrade looks each model up again. One that it has dropped keeps its price. */
export async function lookUpModels(ledger: Ledger, edition: string): Promise<void> {
  const from = "models WHERE looked_up IS NOT ?";
  const models = ledger.lists<[number, string, string, string | null]>("id, name, provider, listed", from, edition);
  if (models.length === 0) return;
  const { listedPrices } = await import("./price-list.ts");
  for (const [id, name, provider, before] of models) {
    const found = listedPrices(name, provider);
    const listed = found ? JSON.stringify(found) : before;
    ledger.write(() => {
      ledger.run("UPDATE models SET listed = ?, looked_up = ? WHERE id = ?", listed, edition, id);
      if (listed !== before)
        ledger.run(
          "UPDATE conversations SET stale = 1 WHERE id IN (SELECT conversation FROM requests WHERE model = ?)",
          id,
        );
    });
  }
}

export function updateTotals(ledger: Ledger, prices: UserPrices): Totals {
  if (JSON.stringify(ledger.note("prices") ?? {}) !== JSON.stringify(prices))
    ledger.write(() => {
      ledger.run("UPDATE conversations SET stale = 1");
      ledger.setNote("prices", prices);
    });
  const totals = new Totals(ledger, prices);
  for (const roots = totals.staleRoots(); roots.length > 0; )
    ledger.write(() => {
      const until = performance.now() + WRITE_MS;
      while (roots.length > 0 && performance.now() < until) totals.update(roots.pop() ?? 0);
    });
  return totals;
}
