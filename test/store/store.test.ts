import Database from "libsql";
import { expect, test } from "vitest";
import { migrate } from "../../src/store/database.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";

const version = (db) => db.prepare("PRAGMA user_version").get().user_version;

test("a migration keeps what is stored, and one that fails changes nothing", () => {
  const db = new Database(":memory:");
  migrate(db, MIGRATIONS);
  db.exec("INSERT INTO agents VALUES ('1', 'api', '{}')");
  expect(() => migrate(db, [...MIGRATIONS, "DELETE FROM agents; nonsense"])).toThrow("syntax error");
  expect(version(db)).toBe(MIGRATIONS.length);

  migrate(db, [...MIGRATIONS, "ALTER TABLE agents ADD COLUMN colour TEXT DEFAULT 'red'"]);
  expect(db.prepare("SELECT name, colour FROM agents").all()).toEqual([{ name: "api", colour: "red" }]);
  expect(() => migrate(db, MIGRATIONS)).toThrow("Upgrade Radar");
  expect(version(db)).toBe(MIGRATIONS.length + 1);
});
