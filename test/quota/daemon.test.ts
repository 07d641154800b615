import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { startFleet } from "../support/fleet.ts";

const NOTIFY = `[notify]\ncommand = ["sh", "-c", "cat >> ~/events"]\nevents = ["quota"]\n`;
const soon = Math.floor(Date.now() / 1000) + 3600;

function noticesOf(fleet) {
  const path = join(fleet.home, "events");
  const events = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  return events
    .map((line) => JSON.parse(line))
    .flatMap(({ quota }) => (quota ? `${quota.host} ${quota.used_percent}` : []));
}

function codexSays(home, used_percent, { at = Date.now(), resets_at = soon, file = "a", limit_id = "codex" } = {}) {
  const folder = join(home, "sessions/2020/01/01");
  mkdirSync(folder, { recursive: true });
  const rate_limits = { limit_id, primary: { used_percent, window_minutes: 300, resets_at }, secondary: null };
  const record = { timestamp: new Date(at).toISOString(), payload: { type: "token_count", rate_limits } };
  appendFileSync(join(folder, `rollout-${file}.jsonl`), `${JSON.stringify(record)}\n`);
}

function claudeSays(fleet, session, used_percentage, apiMs) {
  const rate_limits = { five_hour: { used_percentage, resets_at: soon } };
  const status = JSON.stringify({ cost: { total_api_duration_ms: apiMs }, rate_limits });
  writeFileSync(join(fleet.state, "status", `${session}.claude`), `${fleet.home}/.claude/\n${status}\n`);
}

const used = async (fleet, options) => (await fleet.ok(["quota"], options)).quotas.map((one) => one.used_percent);

test("Codex's rollouts give each account's quota with no Codex running, and it outlasts them", async () => {
  const fleet = startFleet();
  expect(await used(fleet)).toEqual([]);
  const [usual, work] = [join(fleet.home, ".codex"), join(fleet.home, "work")];
  const at = Date.now() - 600_000;
  codexSays(usual, 42, { at });
  codexSays(usual, 42);
  codexSays(usual, 900);
  codexSays(usual, 30, { at: at - 1000, file: "older" });
  codexSays(usual, 99, { at, resets_at: soon - 3700, limit_id: "over" });
  codexSays(work, 7);
  expect(await used(fleet, { env: { CODEX_HOME: work } })).toEqual([42, 7]);
  await fleet.killDaemon();
  expect((await fleet.ok(["quota"])).quotas).toMatchObject([
    {
      kind: "codex",
      account: usual,
      window_minutes: 300,
      resets_at: new Date(soon * 1000).toISOString(),
      seen_at: new Date(at).toISOString(),
    },
    { account: work, used_percent: 7 },
  ]);
  expect((await fleet.radar(["quota"])).stdout).toMatch(/codex +~\/\.codex +5h +42% +in \d+m +10m ago/);
});

test("a window has one notice, across a crash and on a machine that follows this one", async () => {
  const [here, there] = startFleets();
  for (const fleet of [here, there]) fleet.configure(NOTIFY);
  await addByCommand(here, "box", there);
  claudeSays(there, "a", 91, 1);
  await expect.poll(() => [noticesOf(here), noticesOf(there)]).toEqual([["box 91"], ["local 91"]]);
  // Another conversation repeats what it heard long ago.
  claudeSays(there, "b", 12, 0);
  expect(await used(there)).toEqual([91]);
  await Promise.all([here.killDaemon(), there.killDaemon()]);
  claudeSays(there, "a", 95, 2);
  await expect.poll(() => used(here)).toEqual([95]);
  codexSays(join(there.home, ".codex"), 93);
  expect(await used(there)).toEqual([95, 93]);
  await expect.poll(() => noticesOf(here)).toEqual(["box 91", "box 93"]);
  await expect.poll(() => noticesOf(there)).toEqual(["local 91", "local 93"]);
  await here.ok(["host", "remove", "box"]);
  expect(await used(here)).toEqual([]);
});

test("an agent is continued once, across a crash, and only if that was asked for and it has not gone on", async () => {
  const fleet = startFleet();
  const names = ["asked", "unasked", "cancelled", "ahead", "drafting"];
  const agents = await Promise.all(names.map((name) => fleet.launch(name)));
  const [asked, , , ahead, drafting] = agents;
  const goOn = (name, ...flags) => fleet.json(["agent", "continue", name, ...flags]);
  expect((await goOn("asked")).error.code).toBe("not_limited");
  for (const agent of agents) await agent.order({ prompt: "[limit in 3 seconds]" });
  await expect.poll(async () => (await fleet.agents()).map(({ turn }) => turn)).toEqual([1, 1, 1, 1, 1]);
  await drafting.becomes({ reason: "usage-limit" });
  await fleet.call("radar.agent.send_keys", { agent: "drafting", keys: ["x"] });
  await fleet.call("radar.quota.continue", { agent: "drafting", text: "go on", after_ms: 0 });
  for (const agent of ["cancelled", "ahead", "asked"])
    await fleet.call("radar.quota.continue", { agent, text: "go on" });
  expect(await asked.get()).toMatchObject({ continuation: { by: "radar" } });
  expect((await goOn("cancelled", "--cancel")).agent).not.toHaveProperty("continuation");
  await fleet.killDaemon();
  await ahead.order({ prompt: "by hand" });
  await fleet.startDaemon();

  await expect.poll(() => asked.prompts(), { timeout: 20_000 }).toContain("go on");
  await asked.becomes("done");
  await fleet.killDaemon();
  await fleet.startDaemon();
  expect(await drafting.prompts()).toHaveLength(1);
  await fleet.call("radar.agent.send_keys", { agent: "drafting", keys: ["BSpace"] });
  await expect.poll(() => drafting.prompts(), { timeout: 20_000 }).toContain("go on");
  await expect.poll(async () => (await fleet.agents()).filter(({ continuation }) => continuation)).toEqual([]);
  const later = await Promise.all(agents.map(async (agent) => (await agent.prompts()).slice(1)));
  expect(later).toEqual([["go on"], [], [], ["by hand"], ["go on"]]);
});
