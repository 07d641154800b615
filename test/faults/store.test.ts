import { spawnSync } from "node:child_process";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { migrate } from "../../src/store/database.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { OperationStore } from "../../src/store/operations.ts";
import { harnessFleet, shell } from "../harness/rig.ts";
import { ROOT, startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";

/** Runs SQL in a process that is then killed, so that its write-ahead log stays behind and no lock does. */
function crashAfter(store, sql) {
  const script = `new (require("libsql"))(process.argv[1]).exec(process.argv[2]); process.kill(process.pid, 9)`;
  const { signal, stderr } = spawnSync(
    process.execPath,
    ["-e", script, store, `PRAGMA locking_mode = EXCLUSIVE; ${sql}`],
    { cwd: ROOT },
  );
  expect(signal, String(stderr)).toBe("SIGKILL");
}

const storeFiles = ({ state }) =>
  Object.fromEntries(
    readdirSync(state)
      .filter((name) => name.startsWith("radar.db"))
      .map((name) => [name, [readFileSync(join(state, name)).toString("base64"), statSync(join(state, name)).mode]]),
  );

const DAMAGE = {
  "no database at all": (store) => {
    rmSync(`${store}-wal`, { force: true });
    writeFileSync(store, "not a database, but somebody's data".repeat(200));
  },
  "a page overwritten": (store) => {
    crashAfter(store, "PRAGMA wal_checkpoint(TRUNCATE)");
    const file = openSync(store, "r+");
    writeSync(file, Buffer.alloc(4096, 0xff), 0, 4096, 4096);
    closeSync(file);
  },
  "a row that is no JSON": (store) => crashAfter(store, "UPDATE agents SET record = substr(record, 1, 40)"),
  "a byte that is no UTF-8": (store) =>
    crashAfter(store, "UPDATE agents SET record = replace(record, 'project', CAST(x'70ff' AS TEXT))"),
};

test("a damaged store is set aside whole, and the live agents are found again, with no harness started twice", async () => {
  const fleet = harnessFleet(shell("web", 'echo started >> "$HOME/starts"; exec sleep 600'));
  const store = join(fleet.state, "radar.db");
  await fleet.launch("first-name");
  await fleet.ok(["agent", "rename", "first-name", "api"]);
  await fleet.agent("api").order({ prompt: "[hang]" });
  await fleet.agent("api").becomes("working");
  await fleet.reaches("web", "running");
  await expect.poll(async () => (await fleet.agent("web").get()).pid).not.toBeNull();
  const identities = async () =>
    (await fleet.agents()).map(({ id, name, pid, session_id }) => [name, id, pid, session_id]).sort();
  const before = await identities();

  for (const [how, damage] of Object.entries(DAMAGE)) {
    await fleet.killDaemon();
    damage(store);
    const damaged = storeFiles(fleet);
    // Whichever of them finds it first, it is set aside once.
    await Promise.all([fleet.ok(["ls"]), fleet.ok(["ls"])]);
    const added = Object.entries(storeFiles(fleet)).filter(([name]) => name.includes("damaged") && !(name in damaged));
    const [[aside, content], ...logs] = added.filter(([, [bytes]]) => bytes !== "");
    expect(content, how).toEqual(damaged["radar.db"]);
    expect(logs, how).toEqual(damaged["radar.db-wal"]?.[0] ? [[`${aside}-wal`, damaged["radar.db-wal"]]] : []);
    expect((await fleet.call("radar.hello")).problems, how).toEqual([expect.stringContaining(aside)]);
    await expect.poll(identities).toEqual(before);
    await fleet.agent("api").becomes("working");
    await fleet.reaches("web", { state: "running" });
  }
  expect(fleet.lines("starts")).toEqual(["started"]);

  await fleet.killDaemon();
  await fleet.startDaemon();
  expect((await fleet.call("radar.hello")).problems).toEqual([]);
  await fleet.agent("api").becomes("working");
  await fleet.ok(["restart", "api"]);
  expect((await fleet.agent("api").get()).session_id).toBe(before[0][3]);
  await fleet.ok(["stop", "web"]);
  await fleet.reaches("web", "stopped");
  expect([fleet.lines("starts"), readdirSync(join(fleet.state, "live"))]).toEqual([
    ["started"],
    [`${before[0][1]}.json`],
  ]);
});

test("damage that a running daemon meets stops it, and the next sets the store aside and finds the agents", async () => {
  const fleet = startFleet();
  const store = join(fleet.state, "radar.db");
  const { id, pid } = await (await fleet.launch("api")).get();
  await fleet.killDaemon();
  // More than the daemon's cache holds, so that it must go back to the file.
  crashAfter(
    store,
    `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
     INSERT INTO registrations SELECT i, i, 0, json_object('channels', json('{}'), 'label', hex(randomblob(1000))) FROM n;
     PRAGMA wal_checkpoint(TRUNCATE)`,
  );
  await fleet.startDaemon();
  const daemon = fleet.daemonRecord().pid;
  const file = openSync(store, "r+");
  const { size } = statSync(store);
  writeSync(file, Buffer.alloc(size - 4096, 0xff), 0, size - 4096, 4096);
  closeSync(file);

  await expect(fleet.call("agent.list", { limit: 100 })).rejects.toThrow(/malformed/);
  await expect.poll(() => isAlive(daemon)).toBe(false);
  expect((await fleet.ok(["ls"])).agents).toMatchObject([{ id, pid, name: "api" }]);
  expect((await fleet.call("radar.hello")).problems).toEqual([expect.stringContaining("radar.db.damaged-")]);
});

test.each(["WAL", "DELETE"])(
  "a store from a newer Radar is refused, and not a byte of it changes (%s)",
  async (mode) => {
    const fleet = startFleet();
    mkdirSync(fleet.state, { recursive: true });
    crashAfter(
      join(fleet.state, "radar.db"),
      `PRAGMA journal_mode = ${mode}; CREATE TABLE later (x); PRAGMA user_version = 99`,
    );
    const before = storeFiles(fleet);
    expect(await fleet.json(["ls"])).toMatchObject({ status: 1, error: { code: "store_too_new" } });
    expect((await fleet.radar(["daemon"])).stderr).toContain("Upgrade Radar");
    expect(storeFiles(fleet)).toEqual(before);
    expect(existsSync(join(fleet.state, "daemon.json"))).toBe(false);
  },
);

function operations() {
  const db = new Database(":memory:");
  migrate(db, MIGRATIONS);
  const made = (id, agent_id, done) => ({ id, agent_id, completed_at: done ? new Date().toISOString() : null });
  return { db, store: new OperationStore(db), made };
}

test("history keeps the latest operations, each known agent's last ten, and all that are unfinished", () => {
  const { db, store, made } = operations();
  db.exec("INSERT INTO agents VALUES ('known', 'api', '{}')");
  store.add(made("waiting", "forgotten", false), "text");
  for (const agent of ["known", "forgotten", null])
    for (let number = 1; number <= 30; number++) store.add(made(`${agent} ${number}`, agent, true), null);
  store.prune(0, 2);
  const lastTen = Array.from({ length: 10 }, (_, index) => `known ${30 - index}`);
  expect(store.recent(null, 100).map(({ id }) => id)).toEqual(["null 30", "null 29", ...lastTen, "waiting"]);
});

test("a full store starts nothing, and holds an outcome until there is room", () => {
  const { db, store, made } = operations();
  store.add(made("one", null, false), null);
  db.exec(`PRAGMA max_page_count = ${db.prepare("PRAGMA page_count").get().page_count}`);
  const message = "long".repeat(5000);
  expect(() => store.add({ ...made("two", null, false), message }, null)).toThrow("is full, so nothing was done");
  store.note({ ...made("one", null, true), message });
  expect([store.get("one").message, store.unfinished()]).toEqual([message, []]);
  expect(new OperationStore(db).unfinished()).toHaveLength(1);

  db.exec("PRAGMA max_page_count = 10000");
  store.flush();
  expect(new OperationStore(db).get("one").message).toBe(message);
});
