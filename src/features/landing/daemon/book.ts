// Every landing's record, and the evidence of its last checks.
import { EventEmitter } from "node:events";
import type { Evidence } from "../../../model/checks.ts";
import { noSuch } from "../../../model/names.ts";
import { Collection } from "../../../store/collection.ts";
import type { Db } from "../../../store/database.ts";
import type { LandingRecord } from "../model/record.ts";
import { hasEnded, type Landing } from "../model/types.ts";

const KEPT_ENDED = 200;

export class LandingBook extends EventEmitter<{ changed: [record: LandingRecord] }> {
  readonly evidence: Collection<Evidence[]>;
  private readonly stored: Collection<LandingRecord>;
  private readonly byId = new Map<string, LandingRecord>();
  private readonly byWorktree = new Map<string, LandingRecord>();

  constructor(db: Db) {
    super();
    this.setMaxListeners(0);
    this.stored = new Collection(db, "landings");
    this.evidence = new Collection(db, "landing-evidence");
    for (const record of this.stored.all()) this.index(record);
  }

  /** The oldest first. */
  all(): LandingRecord[] {
    return [...this.byId.values()];
  }

  live(): LandingRecord[] {
    return this.all().filter(({ shown }) => !hasEnded(shown));
  }

  get(id: string): LandingRecord | undefined {
    return this.byId.get(id);
  }

  get isEmpty(): boolean {
    return this.byId.size === 0;
  }

  latestOf(worktree: string): LandingRecord | undefined {
    return this.byWorktree.get(worktree);
  }

  /** By its id, or the latest of that name or worktree. */
  find(given: string): LandingRecord {
    const all = this.all();
    const found = all.findLast(({ shown }) => [shown.id, shown.name, shown.worktree].includes(given.normalize("NFC")));
    if (found) return found;
    throw noSuch("landing", given, [...new Set(all.map(({ shown }) => shown.name))], "radar landing list");
  }

  /** Stores the change before anyone sees it. One that has ended never changes again. */
  save(record: LandingRecord, shown: Partial<Landing> = {}, rest: Partial<LandingRecord> = {}): void {
    if (hasEnded(record.shown)) return;
    const next = { ...record, ...rest, shown: { ...record.shown, ...shown } };
    const ends = hasEnded(next.shown);
    if (ends) Object.assign(next, { turn: null, shown: { ...next.shown, ended_at: new Date().toISOString() } });
    this.stored.putDurably(next.shown.id, next);
    if (!this.byId.has(next.shown.id)) this.index(record);
    this.emit("changed", Object.assign(record, next));
    if (ends) this.prune();
  }

  private index(record: LandingRecord): void {
    this.byId.set(record.shown.id, record);
    this.byWorktree.set(record.shown.worktree, record);
  }

  private prune(): void {
    const ended = this.all().filter(({ shown }) => hasEnded(shown));
    ended.sort((a, b) => Date.parse(a.shown.ended_at ?? "") - Date.parse(b.shown.ended_at ?? ""));
    for (const { shown } of ended.slice(0, -KEPT_ENDED)) {
      this.evidence.remove(shown.id);
      this.stored.remove(shown.id);
      this.byId.delete(shown.id);
      if (this.byWorktree.get(shown.worktree)?.shown === shown) this.byWorktree.delete(shown.worktree);
    }
  }
}
