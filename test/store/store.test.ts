import Database from "libsql";
import { expect, test } from "vitest";
import { Collection } from "../../src/store/collection.ts";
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

test("a store of format 2 keeps its agents, and gains collections that keep their order", () => {
  const db = new Database(":memory:");
  migrate(db, MIGRATIONS.slice(0, 2));
  db.exec("INSERT INTO agents VALUES ('1', 'api', '{}')");
  migrate(db, MIGRATIONS);
  expect(db.prepare("SELECT name FROM agents").all()).toEqual([{ name: "api" }]);

  const [hosts, other] = [new Collection(db, "hosts"), new Collection(db, "other")];
  for (const [key, value] of Object.entries({ z: 1, a: 2, gone: 3 })) hosts.put(key, value);
  hosts.putDurably("z", "with\0nul");
  hosts.remove("gone");
  expect([hosts.all(), hosts.get("a"), other.get("a")]).toEqual([["with\0nul", 2], 2, undefined]);
});
