// Reads another program's SQLite database, which that program may be writing to.

import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type Database from "libsql";
import { messageOf, RadarError } from "../model/errors.ts";
import { loadDriver } from "./driver.ts";

/** The driver closes a connection only when its statements are collected. One that is attached is let go at once. */
let own: Database.Database | undefined;
const statements = new Map<string, Database.Statement>();

export type Query = <Row>(sql: string, ...values: unknown[]) => Row[];

const query: Query = <Row>(sql: string, ...values: unknown[]): Row[] => {
  // Loaded here, so that a command that only names the kinds loads no native code.
  own ??= new (loadDriver())(":memory:");
  const statement = statements.get(sql) ?? own.prepare(sql);
  statements.set(sql, statement);
  return statement.all(values) as Row[];
};

/** The file is open, read-only, only while `read` runs, whose queries see it as it was at one moment. */
export function readForeign<T>(path: string, read: (query: Query) => T): T {
  // With no log, nobody has it open, and even a reader would leave files beside it.
  const mode = existsSync(`${path}-wal`) ? "mode=ro" : "immutable=1&mode=ro";
  try {
    query("PRAGMA busy_timeout = 200");
    query("ATTACH ? AS foreign_file", `${pathToFileURL(path).href}?${mode}`);
    try {
      query("BEGIN");
      return read(query);
    } finally {
      if (own?.inTransaction) query("ROLLBACK");
      query("DETACH foreign_file");
    }
  } catch (error) {
    throw new RadarError("unreadable_file", `Cannot read ${path}: ${messageOf(error)}`);
  }
}
