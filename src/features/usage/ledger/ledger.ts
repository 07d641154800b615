// The ledger: one row for every request that Radar has seen, kept after its transcript has gone. It holds no text of a
// conversation. The daemon and readers write to it side by side, and writing the same thing twice changes nothing.

import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import type Database from "libsql";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import { isDamage } from "../../../store/damage.ts";
import { type Db, migrate } from "../../../store/database.ts";
import { loadDriver } from "../../../store/driver.ts";
import { LEDGER_MIGRATIONS } from "./schema.ts";

export const ledgerPath = (stateDir: string): string => join(stateDir, "usage.db");

export function ledgerError(path: string, error: unknown): unknown {
  if (codeOf(error) === "store_too_new") return new RadarError("store_too_new", `${path}: ${messageOf(error)}`);
  if (!/^SQLITE_/.test(codeOf(error) ?? "")) return error;
  const way = isDamage(error)
    ? "Repair it, or move it aside to count again from the transcripts that are left"
    : "Check that its disk has room, and try again";
  return new RadarError("store_unreadable", `Cannot use ${path}: ${messageOf(error)}. ${way}.`);
}

export class Ledger {
  private readonly db: Db;
  private readonly statements = new Map<string, Database.Statement>();

  /** `waitMs`: how long to wait for another writer. */
  constructor(path: string, { waitMs, cacheKb }: { waitMs: number; cacheKb: number }) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      closeSync(openSync(path, "wx", 0o600));
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
    this.db = new (loadDriver())(path);
    this.db.exec(
      `PRAGMA busy_timeout = ${waitMs}; PRAGMA cache_size = -${cacheKb}; PRAGMA journal_size_limit = 4194304`,
    );
    migrate(this.db, LEDGER_MIGRATIONS);
    this.db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY");
    // Keys fall all over their index, so each large write touches most of it. It is folded in only now and then.
    this.db.exec(`PRAGMA wal_autocheckpoint = ${Math.max(1000, cacheKb / 2)}`);
  }

  private statement(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  run(sql: string, ...values: unknown[]): void {
    this.statement(sql).run(values);
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.statement(sql).all(values) as Row[];
  }

  /** Rows as lists of these columns. They come as one JSON text, which is several times faster than the driver's rows. */
  lists<Row extends unknown[]>(columns: string, from: string, ...values: unknown[]): Row[] {
    const [row] = this.all<{ json: string }>(
      `SELECT json_group_array(json_array(${columns})) AS json FROM ${from}`,
      ...values,
    );
    return JSON.parse(row?.json ?? "[]") as Row[];
  }

  /** All of it, or after a crash none. */
  write<T>(change: () => T): T {
    this.db.exec("BEGIN IMMEDIATE");
    try {
      const result = change();
      this.db.exec("COMMIT");
      return result;
    } finally {
      if (this.db.inTransaction) this.db.exec("ROLLBACK");
    }
  }

  note<T>(key: string): T | undefined {
    const [row] = this.all<{ value: string }>("SELECT value FROM notes WHERE key = ?", key);
    return row && (JSON.parse(row.value) as T);
  }

  setNote(key: string, value: unknown): void {
    this.run("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, JSON.stringify(value));
  }

  /** Made if it is new. */
  conversationId(kind: string, name: string): number {
    return this.idOf("conversations", "kind", "name", kind, name);
  }

  modelId(name: string, provider: string): number {
    return this.idOf("models", "name", "provider", name, provider);
  }

  private idOf(table: string, first: string, second: string, ...values: string[]): number {
    const find = (): number | undefined =>
      this.all<{ id: number }>(`SELECT id FROM ${table} WHERE ${first} = ? AND ${second} = ?`, ...values)[0]?.id;
    const known = find();
    if (known === undefined) this.run(`INSERT INTO ${table} (${first}, ${second}) VALUES (?, ?)`, ...values);
    return known ?? find() ?? 0;
  }
}
