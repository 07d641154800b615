// What each release wrote, which every later one must open. A folder of fixtures/ is never changed once it is released.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { withHarnesses } from "../harness/rig.ts";
import { connectTools } from "../orchestration/client.ts";
import { startRuns } from "../runs/rig.ts";
import { ROOT, startFleet } from "../support/fleet.ts";
import { startWeb } from "../support/web.ts";

const FIXTURES = join(ROOT, "test/faults/fixtures");
/** The name of the folder to write, such as the version that is being released. */
const { RADAR_WRITE_FIXTURE } = process.env;

const pick = (object, keys) => Object.fromEntries(keys.split(" ").map((key) => [key, object[key] ?? null]));

/** What a user would miss, of the things that do not depend on what is running. */
async function contents(fleet) {
  const { harnesses, profiles, file } = await fleet.call("radar.harness.list");
  const { runs } = await fleet.call("radar.run.list");
  const { run } = await fleet.call("radar.run.get", { run: runs[0].id });
  const { operations } = await fleet.call("radar.op.list", { limit: 1000 });
  const agents = (await fleet.agents()).map((agent) => ({
    ...pick(agent, "id name kind session_id turn parent muted run pinned"),
    budget: agent.budget?.usd ?? null,
  }));
  const each = async (method, key, keys, params) =>
    (await fleet.call(method, params))[key].map((one) => pick(one, keys));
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
    worktrees: await each("radar.worktree.list", "worktrees", "name path source"),
    items: await each("radar.backlog.list", "items", "name state text after"),
    landings: await each("radar.landing.list", "landings", "id name state commit"),
    devices: await each("radar.device.list", "devices", "id name read_only paired_at"),
  };
}

test.runIf(RADAR_WRITE_FIXTURE)("writes this release's fixture", async () => {
  const folder = join(FIXTURES, RADAR_WRITE_FIXTURE);
  expect(existsSync(folder), `${folder} is there already`).toBe(false);
  const { fleet, main, start, branchOff } = startRuns();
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
  const run = await start('goal = "Say so [hang]"\nagent = "claude"\n[[check]]\nrun = "echo fine"\n');
  const [coder, draft] = await run.atWork();
  draft.write({ said: "so" });
  await coder.order({ finish: {} });
  await run.becomes("passed");
  await fleet.ok(["run", "accept", run.id]);
  const lead = await fleet.launch("lead");
  await fleet.ok(["agent", "prompt", "lead", "Hello", "--wait"]);
  const worker = await (await connectTools(fleet, { as: lead })).spawn("worker", "[hang]");
  await worker.becomes({ state: "working", queued: 0 });
  await fleet.ok(["agent", "prompt", "worker", "Still queued"]);
  await fleet.ok(["stop", "branched"]);

  main.commit({ ".radar.toml": '[[check]]\nrun = "true"\n' });
  await fleet.ok(["worktree", "trust"]);
  (await branchOff("landed")).write({ landed: "" });
  await fleet.ok(["land", "landed", "--wait"]);
  await fleet.ok(["backlog", "add", "Accept leap days", "--name", "leap-days"]);
  await fleet.ok(["backlog", "add", "Document — naïvely", "--name", "document", "--after", "leap-days"]);
  await fleet.ok(["agent", "pin", "lead"]);
  await fleet.ok(["agent", "budget", "landed", "5"]);
  await (await startWeb(fleet)).pair("phone", { readOnly: true });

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
