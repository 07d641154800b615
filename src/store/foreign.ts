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

// Loaded here, so that a command that only names the kinds loads no native code.
const connection = (): Database.Database => (own ??= new (loadDriver())(":memory:"));

function prepared(sql: string, rewrite = (same: string): string => same): Database.Statement {
  const statement = statements.get(sql) ?? connection().prepare(rewrite(sql));
  statements.set(sql, statement);
  return statement;
}

const run = (sql: string, ...values: unknown[]): unknown => prepared(sql).all(values);

/** The driver aborts the whole process on text that is not UTF-8, so text is fetched as bytes. */
function withTextAsBytes(sql: string): string {
  const names = connection()
    .prepare(sql)
    .columns()
    .map(({ name }) => `"${name}"`);
  const columns = names.map((name) => `iif(typeof(${name}) = 'text', CAST(${name} AS BLOB), ${name}) AS ${name}`);
  return `WITH found AS MATERIALIZED (${sql}) SELECT ${columns.join(", ")} FROM found`;
}

const query: Query = <Row>(sql: string, ...values: unknown[]): Row[] => {
  const rows = prepared(sql, withTextAsBytes).all(values) as Record<string, unknown>[];
  for (const row of rows)
    for (const [name, value] of Object.entries(row))
      if (typeof value === "object" && value) row[name] = Buffer.from(value as ArrayBuffer).toString();
  return rows as Row[];
};

/** The file is open, read-only, only while `read` runs, whose queries see it as it was at one moment. */
export function readForeign<T>(path: string, read: (query: Query) => T): T {
  // With no log, nobody has it open, and even a reader would leave files beside it.
  const mode = existsSync(`${path}-wal`) ? "mode=ro" : "immutable=1&mode=ro";
  try {
    run("PRAGMA busy_timeout = 200");
    run("ATTACH ? AS foreign_file", `${pathToFileURL(path).href}?${mode}`);
    try {
      run("BEGIN");
      return read(query);
    } finally {
      if (own?.inTransaction) run("ROLLBACK");
      run("DETACH foreign_file");
    }
  } catch (error) {
    throw new RadarError("unreadable_file", `Cannot read ${path}: ${messageOf(error)}`);
  }
}
