// Every backlog's records. Whoever changes one saves it.
import { RadarError } from "../../../model/errors.ts";
import { noSuch } from "../../../model/names.ts";
import { Collection } from "../../../store/collection.ts";
import { type Db, durably } from "../../../store/database.ts";
import type { BacklogRecord, ItemRecord, Tally } from "../model/types.ts";

const MAX_HISTORY = 50;

export class Book {
  readonly backlogs: Map<string, BacklogRecord>;
  readonly items: Map<string, ItemRecord>;
  readonly tallies: Map<string, Tally>;
  /** Those that have a Run, which are few beside those that are queued. */
  private readonly byRun = new Map<string, ItemRecord>();
  private readonly stored: {
    backlogs: Collection<BacklogRecord>;
    items: Collection<ItemRecord>;
    tallies: Collection<Tally>;
  };

  constructor(
    private readonly db: Db,
    private readonly onChange: (common: string) => void,
  ) {
    this.stored = {
      backlogs: new Collection(db, "backlogs"),
      items: new Collection(db, "backlog-items"),
      tallies: new Collection(db, "backlog-tallies"),
    };
    this.backlogs = new Map(this.stored.backlogs.all().map((one) => [one.common, one]));
    this.items = new Map(this.stored.items.all().map((one) => [one.name, one]));
    this.tallies = new Map(this.stored.tallies.all().map((one) => [one.run, one]));
    for (const item of this.items.values()) if (item.work) this.byRun.set(item.work.run, item);
  }

  /** In the order in which they start. */
  itemsOf(common: string): ItemRecord[] {
    return [...this.items.values()].filter((item) => item.common === common).sort((a, b) => a.order - b.order);
  }

  backlogOf({ common }: ItemRecord): BacklogRecord {
    return this.backlogs.get(common) as BacklogRecord;
  }

  find(given: string): ItemRecord {
    const item = this.items.get(given.normalize("NFC"));
    if (item) return item;
    throw noSuch("item", given, this.items.keys(), "radar backlog list");
  }

  ofRun(run: string): ItemRecord | undefined {
    const item = this.byRun.get(run);
    return item?.work?.run === run && this.has(item) ? item : undefined;
  }

  ofWorktree(path: string): ItemRecord | undefined {
    // A later worktree can have the path of one that was removed, and then only the later has it stored.
    return [...this.byRun.values()].find((item) => item.work?.worktree === path && this.has(item));
  }

  has(item: ItemRecord): boolean {
    return this.items.get(item.name) === item;
  }

  mustHave(item: ItemRecord): void {
    if (!this.has(item)) throw new RadarError("not_found", `${item.name} was removed meanwhile.`);
  }

  /** Adds to its history, which is stored with its next save. */
  note(item: ItemRecord, what: string): void {
    item.history = [...item.history.slice(1 - MAX_HISTORY), { at: Date.now(), what }];
  }

  /** All or none. */
  save(items: readonly ItemRecord[], tally?: Tally): void {
    const write = (): void => {
      for (const item of items) this.stored.items.put(item.name, item);
      if (tally) this.stored.tallies.put(tally.run, tally);
    };
    durably(this.db, this.db.transaction(write));
    if (tally) this.tallies.set(tally.run, tally);
    for (const item of items) {
      this.items.set(item.name, item);
      if (item.work) this.byRun.set(item.work.run, item);
    }
    if (items[0]) this.onChange(items[0].common);
  }

  saveTally(tally: Tally): void {
    this.stored.tallies.put(tally.run, tally);
  }

  saveBacklog(backlog: BacklogRecord): void {
    this.stored.backlogs.putDurably(backlog.common, backlog);
    this.backlogs.set(backlog.common, backlog);
    this.onChange(backlog.common);
  }

  remove(item: ItemRecord): void {
    this.stored.items.remove(item.name);
    this.items.delete(item.name);
    for (const run of item.runs) this.byRun.delete(run);
    this.onChange(item.common);
  }
}
