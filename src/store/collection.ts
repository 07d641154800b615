import { type Db, durably, type Prepared, prepareAll, recordsIn } from "./database.ts";

const STATEMENTS = {
  all: "SELECT record FROM records WHERE collection = ? ORDER BY rowid",
  get: "SELECT record FROM records WHERE collection = ? AND key = ?",
  put: "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (collection, key) DO UPDATE SET record = excluded.record",
  remove: "DELETE FROM records WHERE collection = ? AND key = ?",
};

/** JSON records under keys, in the order in which they were first put. */
export class Collection<T> {
  private readonly statements: Prepared<typeof STATEMENTS>;

  constructor(
    private readonly db: Db,
    private readonly name: string,
  ) {
    this.statements = prepareAll(db, STATEMENTS);
  }

  all(): T[] {
    return recordsIn(this.statements.all.all(this.name));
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
