import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectFolder } from "../../src/agents/claude/transcript.ts";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { startFleet } from "../support/fleet.ts";
import { append, byKey, layOutRecordings, reply, SERVED } from "./rig.ts";

const near = (usd) => expect.closeTo(usd, 7);

/** Has the agent begin its conversation, and returns that one's path without its ending. */
async function begin(fleet, name) {
  await fleet.ok(["agent", "prompt", name, "Hello", "--wait"]);
  const { session_id } = (await fleet.ok(["agent", "get", name])).agent;
  return join(fleet.home, ".claude/projects", projectFolder(fleet.project), session_id);
}

test("an agent's usage follows its replies and its subagents', and outlasts /clear, the agent and the daemon", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("api", { witnesses: "status,messages" });
  await agent.becomes({ usage: null, context: null });
  expect(existsSync(join(fleet.state, "usage.db"))).toBe(false);
  const first = await begin(fleet, "api");
  const copied = reply(Date.now() - 60_000, {}, { requestSessionId: "parent", sessionId: "fork" });
  append(`${first}.jsonl`, copied, reply(Date.now(), { cache_read_input_tokens: 23_000 }));
  await agent.becomes({
    usage: { input: 1000, cache_read: 23_000, cache_write: 0, output: 100, cost_usd: near(0.0114) },
    context: { tokens: 24_000, window: null, percent: null },
  });
  await fleet.ok(["agent", "prompt", "api", "[hang]"]);
  append(join(first, "subagents/agent-1.jsonl"), reply(Date.now(), {}, { isSidechain: true }));
  await agent.becomes({ usage: { input: 2000 }, context: { tokens: 24_000 } });
  await fleet.ok(["agent", "interrupt", "api"]);

  await fleet.ok(["agent", "prompt", "api", "/clear", "--as-command"]);
  await agent.becomes({ usage: { input: 2000 }, context: null });
  append(
    `${await begin(fleet, "api")}.jsonl`,
    reply(Date.now(), {}, { model: "own-1", session_id: "before", sessionId: "now" }),
  );
  await agent.becomes({ usage: { input: 3000, cost_usd: null, unpriced: ["own-1"] }, context: { tokens: 1000 } });
  expect((await fleet.radar(["ls"])).stdout).toMatch(/CONTEXT +COST.*\napi .* 1k +\$0\.02\+\? /);
  expect((await fleet.radar(["agent", "get", "api"])).stdout).toMatch(/cost +\$0\.02\+\? · no price for own-1/);

  await fleet.ok(["stop", "api"]);
  await fleet.ok(["agent", "rename", "api", "web"]);
  await fleet.killDaemon();
  rmSync(join(fleet.home, ".claude"), { recursive: true });
  expect((await fleet.ok(["agent", "get", "web"])).agent.usage.input).toBe(3000);
  fleet.configure('[prices]\n"Own-1" = { input = 100, output = 1000 }\n');
  await fleet.agent("web").becomes({ usage: { cost_usd: near(0.0114 + 0.0045 + 0.2) } });
  expect(byKey((await fleet.ok(["usage", "--by", "agent"])).usage).web.input).toBe(4000);
});

test("what an agent used while no daemon ran is counted, though it has ended since", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("api", { witnesses: "status,messages" });
  const transcript = `${await begin(fleet, "api")}.jsonl`;
  const { pid } = (await fleet.ok(["agent", "get", "api"])).agent;
  await fleet.killDaemon();
  append(transcript, reply(Date.now()));
  process.kill(pid, "SIGKILL");
  await fleet.startDaemon();
  await agent.becomes({ state: "exited", usage: { input: 1000 } });
});

test("a long transcript is counted whole", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("api", { witnesses: "status,messages" });
  append(`${await begin(fleet, "api")}.jsonl`, ...Array.from({ length: 20_000 }, () => reply(Date.now())));
  await agent.becomes({ usage: { input: 20_000_000, cost_usd: near(90) } });
});

test("readers that share many conversations count each once, also after one was killed", async () => {
  const fleet = startFleet();
  const copied = reply(Date.now());
  for (let file = 0; file < 400; file++)
    append(
      join(fleet.home, `.claude/projects/-work/${file}.jsonl`),
      copied,
      ...Array.from({ length: 30 }, () => reply(Date.now())),
    );
  await fleet.startDaemon();
  const { pid } = fleet.daemonRecord();
  const first = fleet.radar(["usage"]);
  await expect.poll(() => existsSync(join(fleet.state, "usage.db-wal")), { interval: 2 }).toBe(true);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ");
  const reader = children.find((child) => readFileSync(`/proc/${child}/cmdline`, "utf8").includes("usage-reader"));
  process.kill(Number(reader), "SIGKILL");
  expect(await first).toMatchObject({ status: 1, stderr: expect.stringContaining("Try again") });
  expect((await fleet.ok(["usage"])).usage.total).toMatchObject({ input: 12_001_000, cost_usd: near(12_001 * 0.0045) });
});

test("radar usage prints a table, in the days of its caller's time zone, from its caller's homes too", async () => {
  const fleet = startFleet();
  expect((await fleet.radar(["usage"])).stdout).toBe("No usage.\n");
  const other = join(fleet.home, "account");
  // Midnight in Kathmandu is at 18:15 UTC.
  append(
    join(other, "projects/-work/a.jsonl"),
    ...["18:14:59", "18:15:00"].map((time) => reply(`2026-06-10T${time}Z`)),
  );
  const days = async (TZ, ...flags) =>
    (await fleet.ok(["usage", ...flags], { env: { TZ, CLAUDE_CONFIG_DIR: other } })).usage.rows.map(({ day }) => day);
  expect(await days("Asia/Kathmandu")).toEqual(["2026-06-10", "2026-06-11"]);
  expect(await days("UTC")).toEqual(["2026-06-10"]);
  expect(await days("Asia/Kathmandu", "--since", "2026-06-11")).toEqual(["2026-06-11"]);

  layOutRecordings(fleet.home);
  expect((await fleet.ok(["usage", "--kind", "codex"])).usage.total).toMatchObject(SERVED.codex);
  const { stdout } = await fleet.radar(["usage", "--by", "kind"]);
  expect(stdout).toMatch(
    /^KIND +INPUT +CACHE READ +CACHE WRITE +OUTPUT +COST\nclaude +22,416 +404,160 +61,248 +5,955 +\$0\.73\n/,
  );
  expect(stdout).toMatch(/\ntotal .* \$1\.\d\d\+\?\nNo price for mock-1: .*\n.* at API rates\.\n$/);
  for (const flags of [
    ["--by", "colour"],
    ["--since", "whenever"],
    ["--kind", "vim"],
  ])
    expect((await fleet.json(["usage", ...flags])).error.code).toBe("usage");
});

test("the dashboard has an agent's figures in its row and Overview, and draws days as bars", async () => {
  const fleet = startFleet();
  await fleet.launch("api", { witnesses: "status,messages" });
  const big = { input_tokens: 150_000 };
  append(
    `${await begin(fleet, "api")}.jsonl`,
    reply(Date.now() - 2 * 86_400_000, big),
    reply(Date.now(), big),
    reply(Date.now(), big),
  );
  const terminal = await fleet.openTerminal({ columns: 140 });
  terminal.run("radar");
  await terminal.shows(/api +done.* 150k +\$1\.35/);
  terminal.press("$");
  await terminal.shows(/7 days +\$1\.35 +450k/);
  const bars = [...terminal.screen().matchAll(/\$0\.\d\d +\d+k (█+)/g)].map(([, bar]) => bar.length);
  expect(bars).toEqual([108, 54]);
  terminal.press("Tab");
  await terminal.shows("tokens by day");
  terminal.press("q");
  await terminal.hides("by day");
  // The screen also changes as an age ticks, so a change does not show that the page has turned.
  const turnPage = () => /tokens +450k in · 300 out/.test(terminal.screen()) || !!terminal.press("]");
  await expect.poll(turnPage, { interval: 700 }).toBe(true);
});

test("--all-hosts adds every host up in the caller's days, and names one that it lacks", async () => {
  const [here, there] = startFleets();
  await there.launch("api", { witnesses: "status,messages" });
  append(`${await begin(there, "api")}.jsonl`, reply("2026-06-10T23:00:00Z", {}, { model: "own-1" }));
  append(join(here.home, ".claude/projects/-work/a.jsonl"), reply("2026-06-11T01:00:00Z"));
  await addByCommand(here, "box", there);
  await here.agent("box/api").becomes({ usage: { input: 1000 }, context: { tokens: 1000 } });
  const usage = async (...args) => (await here.ok(args, { env: { TZ: "Asia/Tokyo" } })).usage;
  expect((await usage("usage", "--all-hosts")).rows).toMatchObject([
    { day: "2026-06-11", input: 2000, cost_usd: null, priced_usd: near(0.0045), unpriced: ["own-1"] },
  ]);
  expect((await usage("usage", "--all-hosts", "--by", "agent")).rows.map(({ agent }) => agent)).toEqual([
    "box/api",
    null,
  ]);
  expect((await usage("--host", "box", "usage")).total.input).toBe(1000);

  await here.ok(["host", "add", "down", "--no-wait", "--", "false"]);
  expect(await usage("usage", "--all-hosts")).toMatchObject({
    total: { input: 2000 },
    problems: [expect.stringContaining("Host down is not counted")],
  });
});
