import { type Db, durably } from "./database.ts";

/** JSON records under keys, in the order in which they were first put. */
export class Collection<T> {
  private readonly db: Db;
  private readonly name: string;

  constructor(db: Db, name: string) {
    this.db = db;
    this.name = name;
  }

  all(): T[] {
    const rows = this.db.prepare("SELECT record FROM records WHERE collection = ? ORDER BY rowid").all(this.name);
    return (rows as { record: string }[]).map(({ record }) => JSON.parse(record) as T);
  }

  get(key: string): T | undefined {
    const row = this.db.prepare("SELECT record FROM records WHERE collection = ? AND key = ?").get(this.name, key);
    return row ? (JSON.parse((row as { record: string }).record) as T) : undefined;
  }

  put(key: string, record: T): void {
    this.db
      .prepare(
        "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (collection, key) DO UPDATE SET record = excluded.record",
      )
      .run(this.name, key, JSON.stringify(record));
  }

  /** For a record that must outlast a power cut. */
  putDurably(key: string, record: T): void {
    durably(this.db, () => this.put(key, record));
  }

  remove(key: string): void {
    this.db.prepare("DELETE FROM records WHERE collection = ? AND key = ?").run(this.name, key);
  }
}
