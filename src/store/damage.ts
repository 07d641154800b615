// Tells a damaged store from one that merely cannot be opened, and sets it aside.
import { isUtf8 } from "node:buffer";
import { existsSync, renameSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type Database from "libsql";
import { codeOf, RadarError } from "../model/errors.ts";
import { listFolder } from "../system/files.ts";
import { loadDriver } from "./driver.ts";

/** SQLite checks its pages, and not what is in a row. */
const JSON_TABLES = ["agents", "servers", "operations", "registrations", "spawns", "records"];

export function isDamage(error: unknown): boolean {
  return /^(SQLITE_CORRUPT|SQLITE_NOTADB|store_damaged)/.test(codeOf(error) ?? "");
}

/** The driver aborts the whole process when it reads such text, and would do so again at every start. */
function hasBrokenText(db: Database.Database): boolean {
  const tables = db
    .prepare(
      `SELECT t.name, group_concat('ifnull(' || c.name || ', 0)', ' || char(32) || ') AS row
       FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type = 'TEXT' GROUP BY t.name`,
    )
    .all() as { name: string; row: string }[];
  for (const { name, row } of tables) {
    const rows = db.prepare(`SELECT CAST(${row} AS BLOB) AS bytes FROM ${name}`).iterate();
    for (const { bytes } of rows as Iterable<{ bytes: ArrayBuffer }>) if (!isUtf8(bytes)) return true;
  }
  return false;
}

export function checkSound(db: Database.Database): void {
  const { quick_check } = db.prepare("PRAGMA quick_check(1)").get() as { quick_check: string };
  const isUnreadable = (table: string): boolean =>
    db.prepare(`SELECT 1 FROM ${table} WHERE NOT json_valid(record) LIMIT 1`).all().length > 0;
  if (quick_check !== "ok" || JSON_TABLES.some(isUnreadable) || hasBrokenText(db))
    throw new RadarError("store_damaged", "it is damaged");
}

export function inodeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.ino;
}

/**
 * A file that is no database takes no lock, so several daemons can find it damaged at once: the
 * lock of a second file, and the inode, keep one from moving the new store of another.
 */
export function setAside(path: string, damagedInode: number | undefined): void {
  const turn = new (loadDriver())(`${path}.lock`);
  try {
    turn.exec("PRAGMA busy_timeout = 5000; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    if (inodeOf(path) !== damagedInode) throw new RadarError("daemon_running", "Another daemon is starting.");
    const aside = `${path}.damaged-${new Date().toISOString().replace(/[-:.]/g, "")}`;
    // The log first: left behind, it would be replayed into the new store.
    for (const part of ["-wal", ""]) if (existsSync(path + part)) renameSync(path + part, aside + part);
  } finally {
    turn.close();
  }
}

export function latestSetAside(path: string): string | undefined {
  const isAside = (name: string): boolean => name.startsWith(`${basename(path)}.damaged-`) && name.endsWith("Z");
  const name = listFolder(dirname(path)).filter(isAside).sort().at(-1);
  return name && join(dirname(path), name);
}
