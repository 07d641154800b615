import { chmodSync } from "node:fs";
import Database from "libsql";
import { codeOf, messageOf, RadarError } from "../model/errors.ts";
import { MIGRATIONS } from "./migrations.ts";

export type Db = Database.Database;

function schemaVersion(db: Db): number {
  return (db.prepare("PRAGMA user_version").get() as { user_version: number }).user_version;
}

/** Each step and its version number commit together, so a crash leaves the store at one version or the next. */
export function migrate(db: Db, migrations: readonly string[]): void {
  const version = schemaVersion(db);
  if (version > migrations.length) {
    throw new RadarError(
      "store_too_new",
      `The store has format ${version}, and this Radar reads up to ${migrations.length}. Upgrade Radar; nothing was changed.`,
    );
  }
  migrations.slice(version).forEach((step, index) => {
    db.transaction(() => db.exec(`${step}; PRAGMA user_version = ${version + index + 1}`))();
  });
}

/** Opens the store and holds its lock, which makes this process the one daemon. The system drops it on any exit. */
export function openDatabase(path: string): Db {
  let db: Db | undefined;
  try {
    db = new Database(path);
    chmodSync(path, 0o600);
    db.exec("PRAGMA busy_timeout = 100; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL");
    db.exec("BEGIN EXCLUSIVE; COMMIT");
    // Deleted prompts are overwritten, not left in free pages.
    db.exec("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -512");
    migrate(db, MIGRATIONS);
    return db;
  } catch (error) {
    db?.close();
    if (error instanceof RadarError) throw error;
    if (codeOf(error)?.startsWith("SQLITE_BUSY")) {
      throw new RadarError("daemon_running", 'A daemon is already running. See "radar daemon status".');
    }
    throw new RadarError(
      "store_unreadable",
      `Cannot open ${path}: ${messageOf(error)}. Mend it, or move it aside to start afresh.`,
    );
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
