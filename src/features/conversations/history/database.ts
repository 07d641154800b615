// The index's file. It is a cache, so whatever is wrong with it is put right by deleting it.

import { closeSync, openSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type Database from "libsql";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import { attempt } from "../../../model/values.ts";
import { loadDriver } from "../../../store/driver.ts";
import { ensurePrivateFolder } from "../../../system/files.ts";
import { stateOf } from "../../../system/lines.ts";

/** Raise it when the tables or the tokens change, or a reader gives other entries for the same records. */
const FORMAT = 2;
const MAX_REOPENS = 20;
const JOURNAL_TRIES = 4;

// A source is a transcript. Its `root` names the conversation of the user's that it is, or is a subagent of.
// A chunk is a stretch of its entries, up to the position `last`. It is one row of `texts` and one of `words`.
// `words` keeps no text and no positions, which makes it a fraction of the usual size.
const TABLES = `
  CREATE TABLE sources (number INTEGER PRIMARY KEY, key TEXT UNIQUE, version TEXT, home TEXT, kind TEXT, id TEXT, root TEXT,
    is_subagent INTEGER, cwd TEXT, title TEXT, began_at INTEGER, updated_at INTEGER,
    damaged INTEGER, too_long INTEGER, unknown INTEGER);
  CREATE INDEX sources_by_root ON sources (root);
  CREATE INDEX sources_by_id ON sources (id);
  CREATE TABLE bookmarks (source INTEGER PRIMARY KEY, packed BLOB);
  CREATE TABLE chunks (id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER, last INTEGER);
  CREATE INDEX chunks_by_source ON chunks (source, last);
  CREATE TABLE texts (chunk INTEGER PRIMARY KEY, packed BLOB);
  CREATE VIRTUAL TABLE words USING fts5 (tokens, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
  CREATE TABLE chores (name TEXT PRIMARY KEY);
  PRAGMA user_version = ${FORMAT}`;

export const isLocked = (error: unknown): boolean => /^SQLITE_(BUSY|LOCKED)/.test(codeOf(error) ?? "");
const isDiskTrouble = (error: unknown): boolean =>
  /^(SQLITE_(FULL|IOERR|CANTOPEN|READONLY|PERM|NOMEM)|E[A-Z]+$)/.test(codeOf(error) ?? "");

/** It has a rollback journal and no write-ahead log, so no old page outlasts its transaction. */
export class Index {
  readonly db: Database.Database;
  private readonly inode: number | undefined;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(private readonly path: string) {
    ensurePrivateFolder(dirname(path));
    closeSync(openSync(path, "a", 0o600));
    this.inode = stateOf(path)?.inode;
    this.db = new (loadDriver())(path);
  }

  prepare(patienceMs: number): void {
    this.db.exec(`PRAGMA busy_timeout = ${patienceMs}; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -4000`);
    const format = (): unknown => this.value("PRAGMA user_version");
    if (format() === 0) this.transaction("IMMEDIATE", () => format() === 0 && this.db.exec(TABLES));
    if (format() !== FORMAT) throw new Error("it is of another format");
  }

  private statement(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.statement(sql).all(values) as Row[];
  }

  /** The first column of the first row. */
  value<T>(sql: string, ...values: unknown[]): T | undefined {
    return Object.values(this.all<Record<string, T>>(sql, ...values)[0] ?? {})[0];
  }

  /** For many rows gathered into one JSON value, which the driver hands over many times sooner. */
  json<T>(sql: string, ...values: unknown[]): T {
    return JSON.parse(this.value<string>(sql, ...values) ?? "null") as T;
  }

  /** Returns the id of the row that it inserted. */
  run(sql: string, ...values: unknown[]): number {
    return Number(this.statement(sql).run(values).lastInsertRowid);
  }

  transaction<T>(mode: "IMMEDIATE" | "DEFERRED", work: () => T): T {
    if (this.isDeleted) throw new Error("it keeps being deleted");
    this.db.exec(`BEGIN ${mode}`);
    try {
      const result = work();
      this.db.exec("COMMIT");
      return result;
    } catch (error) {
      // A full disk has rolled it back already.
      attempt(() => this.db.exec("ROLLBACK"));
      throw error;
    }
  }

  get isDeleted(): boolean {
    return stateOf(this.path)?.inode !== this.inode;
  }
}

/** Runs `work`, and again on a new index if this one is deleted meanwhile or proves damaged. */
export async function withIndex<T>(
  path: string,
  patienceMs: number,
  work: (index: Index) => T | Promise<T>,
): Promise<T> {
  let rebuilt = false;
  for (let tries = 1; ; tries++) {
    let index: Index | undefined;
    try {
      index = new Index(path);
      index.prepare(patienceMs);
      return await work(index);
    } catch (error) {
      if (error instanceof RadarError || isLocked(error)) throw error;
      // A process that still has the deleted file shares the new one's journal name, and can remove that journal.
      const mayBeJournal = codeOf(error)?.startsWith("SQLITE_IOERR") && tries <= JOURNAL_TRIES;
      if (mayBeJournal || (index?.isDeleted && tries < MAX_REOPENS)) continue;
      if (rebuilt || isDiskTrouble(error)) {
        const way = "Check that its disk has room, or delete it: it is built again";
        throw new RadarError("index_failed", `Cannot use the index ${path}: ${messageOf(error)}. ${way}.`);
      }
      rebuilt = true;
      for (const part of ["-journal", "-wal", "-shm", ""]) rmSync(path + part, { force: true });
    }
  }
}
