import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { newCursor } from "../../src/model/conversation.ts";

/** Copies a recorded home. A database is recorded as the SQL that makes it, in `NAME.db.sql`. */
export function layOut(recorded, home) {
  cpSync(recorded, home, { recursive: true });
  for (const name of readdirSync(home, { recursive: true }).filter((one) => one.endsWith(".db.sql"))) {
    const db = new Database(join(home, name.slice(0, -".sql".length)));
    db.exec(`PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF; ${readFileSync(join(home, name))}`);
    db.close();
    rmSync(join(home, name));
  }
  // An index that names its files by their whole paths has `$HOME` in them.
  for (const name of readdirSync(home, { recursive: true }).filter((one) => one.endsWith(".in"))) {
    writeFileSync(
      join(home, name.slice(0, -".in".length)),
      String(readFileSync(join(home, name))).replaceAll("$HOME", home),
    );
    rmSync(join(home, name));
  }
}

/** The steps that stand after reading on from the cursor. */
export function readOn(conversation, cursor = newCursor(), steps = []) {
  for (const step of conversation.after(cursor)) {
    if (step.rewoundTo !== undefined) steps = steps.filter(({ position }) => position < step.rewoundTo);
    steps = [...steps, step];
  }
  return steps;
}

export const entriesOf = (steps) => steps.flatMap(({ entries }) => entries.map(({ role, text }) => `${role} ${text}`));
