// What each release wrote, which every later one must open. A folder of fixtures/ is never changed once it is released.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { withHarnesses } from "../harness/rig.ts";
import { connectTools } from "../orchestration/client.ts";
import { startRuns } from "../runs/rig.ts";
import { ROOT, startFleet } from "../support/fleet.ts";

const FIXTURES = join(ROOT, "test/faults/fixtures");
const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

const pick = (object, keys) => Object.fromEntries(keys.split(" ").map((key) => [key, object[key] ?? null]));

/** What a user would miss, of the things that do not depend on what is running. */
async function contents(fleet) {
  const { harnesses, profiles, file } = await fleet.call("radar.harness.list");
  const { runs } = await fleet.call("radar.run.list");
  const { run } = await fleet.call("radar.run.get", { run: runs[0].id });
  const { operations } = await fleet.call("radar.op.list", { limit: 1000 });
  const agents = (await fleet.agents()).map((agent) => pick(agent, "id name kind session_id turn parent muted run"));
  return {
    agents: agents.sort((a, b) => a.name.localeCompare(b.name)),
    answer: (await fleet.call("radar.agent.read", { agent: "lead", source: "answer" })).text,
    operations: operations
      .filter(({ method }) => method !== "radar.message")
      .map((operation) => pick(operation, "id method target outcome requested_at")),
    harnesses: harnesses.map((harness) => pick(harness, "name schedule description")),
    history: (await fleet.call("radar.harness.get", { harness: "once" })).runs,
    profiles: profiles.map((profile) => pick(profile, "name harnesses active")),
    error: file.error,
    run: pick(run, "id name state goal checks version"),
    evidence: run.attempts[0].rounds,
    worktrees: (await fleet.call("radar.worktree.list")).worktrees.map((worktree) =>
      pick(worktree, "name path source"),
    ),
  };
}

test.runIf(process.env.RADAR_WRITE_FIXTURE)("writes this release's fixture", async () => {
  const folder = join(FIXTURES, version);
  expect(existsSync(folder), `${folder} is there already`).toBe(false);
  const { fleet, start, branchOff } = startRuns();
  withHarnesses(fleet, "# Kept as it was typed.\n");
  await fleet.ok(["harness", "add", "once", "generic", "--workdir", "~", "--restart", "no", "--", "-c", "exit 3"]);
  await fleet.ok(["harness", "add", "api", "claude", "--workdir", "~", "--description", "Answers — naïvely"]);
  await fleet.ok([
    "harness",
    "add",
    "leap",
    "claude",
    "--workdir",
    "~",
    "--prompt",
    "Tidy up",
    "--schedule",
    "CRON_TZ=UTC 0 2 29 2 *",
  ]);
  await fleet.declare(`${readFileSync(fleet.file, "utf8")}\n[profile.work]\nharnesses = ["api"]\n`);
  await fleet.ok(["profile", "use", "work", "--no-start"]);
  await fleet.json(["start", "once"]);
  await expect.poll(() => fleet.outcomes("once")).toHaveLength(1);

  await branchOff("branched");
  const run = await start('goal = "Say so"\nagent = "claude"\n[[check]]\nrun = "echo fine"\n');
  await run.becomes("passed");
  await fleet.ok(["run", "accept", run.id]);
  const lead = await fleet.launch("lead");
  await fleet.ok(["agent", "prompt", "lead", "Hello", "--wait"]);
  const worker = await (await connectTools(fleet, { as: lead })).spawn("worker", "[hang]");
  await worker.becomes({ state: "working", queued: 0 });
  await fleet.ok(["agent", "prompt", "worker", "Still queued"]);
  await fleet.ok(["stop", "branched"]);

  const expected = await contents(fleet);
  await fleet.killDaemon();
  mkdirSync(folder, { recursive: true });
  for (const file of [fleet.file, ...["radar.db", "radar.db-wal"].map((name) => join(fleet.state, name))])
    cpSync(file, join(folder, file.split("/").at(-1)));
  const db = new Database(join(folder, "radar.db"));
  db.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA wal_checkpoint(TRUNCATE)");
  db.close();
  writeFileSync(join(folder, "expected.json"), `${JSON.stringify(expected, null, 2)}\n`);
});

test.each(existsSync(FIXTURES) ? readdirSync(FIXTURES) : [])(
  "opens the store and harness.toml of %s",
  async (release) => {
    const read = (name) => readFileSync(join(FIXTURES, release, name));
    const fleet = withHarnesses(startFleet(), read("harness.toml"));
    mkdirSync(fleet.state, { recursive: true, mode: 0o700 });
    writeFileSync(join(fleet.state, "radar.db"), read("radar.db"));
    await fleet.startDaemon();
    expect((await fleet.call("radar.hello")).problems).toEqual([]);
    expect(await contents(fleet)).toMatchObject(JSON.parse(String(read("expected.json"))));
    await fleet.agent("worker").becomes({ state: "lost", recoverable: true, queued: 1 });
  },
);
