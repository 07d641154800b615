import { type Db, durably } from "./database.ts";

type Statement = Record<"all" | "get" | "run", (...values: string[]) => unknown>;

/** JSON records under keys, in the order in which they were first put. */
export class Collection<T> {
  private readonly db: Db;
  private readonly name: string;
  /** Prepared once: each statement holds native memory that the collector does not see. */
  private readonly statements: Record<"all" | "get" | "put" | "remove", Statement>;

  constructor(db: Db, name: string) {
    this.db = db;
    this.name = name;
    this.statements = {
      all: db.prepare("SELECT record FROM records WHERE collection = ? ORDER BY rowid"),
      get: db.prepare("SELECT record FROM records WHERE collection = ? AND key = ?"),
      put: db.prepare(
        "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (collection, key) DO UPDATE SET record = excluded.record",
      ),
      remove: db.prepare("DELETE FROM records WHERE collection = ? AND key = ?"),
    };
  }

  all(): T[] {
    const rows = this.statements.all.all(this.name);
    return (rows as { record: string }[]).map(({ record }) => JSON.parse(record) as T);
  }

  get(key: string): T | undefined {
    const row = this.statements.get.get(this.name, key);
    return row ? (JSON.parse((row as { record: string }).record) as T) : undefined;
  }

  put(key: string, record: T): void {
    this.statements.put.run(this.name, key, JSON.stringify(record));
  }

  /** For a record that must outlast a power cut. */
  putDurably(key: string, record: T): void {
    durably(this.db, () => this.put(key, record));
  }

  remove(key: string): void {
    this.statements.remove.run(this.name, key);
  }
}
