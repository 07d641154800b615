import { chmodSync } from "node:fs";
import type Database from "libsql";
import { codeOf, messageOf, RadarError } from "../model/errors.ts";
import { noteShortage } from "../system/shortage.ts";
import { checkSound, inodeOf, isDamage, setAside } from "./damage.ts";
import { loadDriver } from "./driver.ts";
import { MIGRATIONS } from "./migrations.ts";

export type Db = Database.Database;

/** What the write-ahead log is cut back to after a large write. */
const LOG_BYTES = 5 << 20;

export type Prepared<Names> = Record<keyof Names, Record<"all" | "get" | "run", (...values: unknown[]) => unknown>>;

/** Prepare once: each statement holds native memory that the collector does not see. */
export function prepareAll<S extends Record<string, string>>(db: Db, statements: S): Prepared<S> {
  return Object.fromEntries(Object.entries(statements).map(([name, sql]) => [name, db.prepare(sql)])) as never;
}

/** From rows with a `record` column of JSON. */
export function recordsIn<T>(rows: unknown): T[] {
  return (rows as { record: string }[]).map((row) => JSON.parse(row.record) as T);
}

function checkNotNewer(db: Db, known: number): number {
  const version = (db.prepare("PRAGMA user_version").get() as { user_version: number }).user_version;
  if (version <= known) return version;
  throw new RadarError(
    "store_too_new",
    `The store has format ${version}, and this Radar reads up to ${known}. Upgrade Radar; nothing was changed.`,
  );
}

/** Each step and its version number commit together, so a crash leaves the store at one version or the next. */
export function migrate(db: Db, migrations: readonly string[]): void {
  const version = checkNotNewer(db, migrations.length);
  migrations.slice(version).forEach((step, index) => {
    db.transaction(() => db.exec(`${step}; PRAGMA user_version = ${version + index + 1}`))();
  });
}

/** Stores that were refused. Closing one would fold its log into it, so it is left open for the process to end on. */
const refused: Db[] = [];

/**
 * Opens the store and holds its lock, which makes this process the one daemon. The system drops it on any exit.
 * With `replaceDamaged`, a damaged store makes way for a new one.
 */
export function openDatabase(path: string, replaceDamaged = false): Db {
  const inode = inodeOf(path);
  let db: Db | undefined;
  try {
    db = new (loadDriver())(path);
    db.exec("PRAGMA busy_timeout = 100; PRAGMA locking_mode = EXCLUSIVE");
    checkNotNewer(db, MIGRATIONS.length);
    chmodSync(path, 0o600);
    db.exec("PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE; COMMIT");
    // Deleted prompts are overwritten, not left in free pages.
    db.exec("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -512");
    db.exec(`PRAGMA journal_size_limit = ${LOG_BYTES}`);
    migrate(db, MIGRATIONS);
    checkSound(db);
    return db;
  } catch (error) {
    if (db && (isDamage(error) || codeOf(error) === "store_too_new")) refused.push(db);
    else db?.close();
    if (replaceDamaged && isDamage(error)) {
      setAside(path, inode);
      return openDatabase(path);
    }
    if (codeOf(error) === "store_too_new") throw error;
    if (codeOf(error)?.startsWith("SQLITE_BUSY")) {
      throw new RadarError("daemon_running", 'A daemon is already running. See "radar daemon status".');
    }
    const way = noteShortage(error) ? "Make room on its disk" : "Repair it, or move it to start with an empty store";
    throw new RadarError("store_unreadable", `Cannot open ${path}: ${messageOf(error)}. ${way}.`);
  }
}

/** For a write that must outlast a power cut. Every other write outlasts a crash of the daemon. */
export function durably(db: Db, write: () => void): void {
  db.exec("PRAGMA synchronous = FULL");
  try {
    write();
  } finally {
    db.exec("PRAGMA synchronous = NORMAL");
  }
}
