import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { calcPrice } from "@pydantic/genai-prices";
import fc from "fast-check";
import Database from "libsql";
import { expect, test } from "vitest";
import { fleetLines } from "../../src/commands/format/fleet-lines.ts";
import { listedPrices } from "../../src/features/usage/ledger/price-list.ts";
import { priceOf } from "../../src/features/usage/model/prices.ts";
import { isGatheringDue } from "../../src/features/usage/model/schedule.ts";
import { append, byKey, costState, layOutRecordings, reply, SERVED, scratchLedger } from "./rig.ts";

const NOON = Date.UTC(2026, 5, 10, 12);
const MINUTE = 60_000;
/** One `reply` at the listed price of its model. */
const LISTED = 0.0045;
const near = (usd) => expect.closeTo(usd, 7);
const claudeFile = (home, id) => join(home, ".claude/projects/-work", `${id}.jsonl`);
const transcriptsIn = (home) =>
  readdirSync(home, { recursive: true })
    .filter((name) => /\.jsonl(\.record)?$/.test(name))
    .map((name) => join(home, name))
    .sort();

test("the recordings add up to what the mock served, at each agent's own cost or the listed one", async () => {
  const { home, ask } = scratchLedger();
  layOutRecordings(home);
  const report = await ask({ by: "kind" });
  expect(byKey(report)).toMatchObject(SERVED);
  const mock = ({ input, cache_read, output }) => near((3 * input + 0.3 * cache_read + 15 * output) / 1e6);
  expect(byKey(report)).toMatchObject({
    // The fork's last total holds its parent's.
    claude: { cost_usd: near(0.6677 + 0.055965), subscription: true },
    codex: { cost_usd: null, unpriced: ["mock-1"] },
    gemini: { cost_usd: near((1.25 * 13_733 + 0.125 * 267_330 + 10 * 5319) / 1e6) },
    opencode: { cost_usd: mock(SERVED.opencode) },
    pi: { cost_usd: mock(SERVED.pi) },
  });
  expect(report.total).toMatchObject({ cost_usd: null, unpriced: ["mock-1"] });
  const forks = { claude: 1033 + 1034, codex: 1035 + 1036 + 1037, gemini: 1070, pi: 1065 + 1066 };
  for (const [kind, input] of Object.entries(forks))
    expect(byKey(await ask({ by: "project", kind }))["/home/user/wt"].input, kind).toBe(input);
  expect(byKey(await ask({ by: "project", kind: "claude" }))["/home/user/wt"].cost_usd).toEqual(near(0.6677 - 0.59407));
});

test("the totals are the same in whatever order and pieces the files arrive", async () => {
  const whole = scratchLedger();
  layOutRecordings(whole.home);
  const files = transcriptsIn(whole.home).map((path) => [path.slice(whole.home.length), readFileSync(path)]);
  const expected = await whole.ask({ by: "project" });
  const pieces = fc.array(fc.tuple(fc.nat(files.length - 1), fc.nat(12_000)), { minLength: 10, maxLength: 15 });
  const property = fc.asyncProperty(
    pieces,
    fc.shuffledSubarray([...files.keys()], { minLength: files.length }),
    async (first, order) => {
      const { home, ask } = scratchLedger();
      layOutRecordings(home);
      for (const path of transcriptsIn(home)) rmSync(path);
      const written = files.map(() => 0);
      for (const [index, bytes] of [...first, ...order.map((index) => [index, Infinity])]) {
        const [name, content] = files[index];
        appendFileSync(home + name, content.subarray(written[index], written[index] + bytes));
        written[index] += bytes;
        await ask();
      }
      expect(await ask({ by: "project" })).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 3, endOnFailure: true });
});

test("copied, replaced and deleted transcripts change nothing, and the ledger is private", async () => {
  const { home, stateDir, ask } = scratchLedger();
  layOutRecordings(home);
  const before = await ask({ by: "model" });
  for (const folder of [
    ".claude/projects/-home-user-project",
    ".gemini/tmp/project",
    ".pi/agent/sessions/--home-user-wt--",
  ])
    cpSync(join(home, folder), join(home, `${folder}-copy`), { recursive: true });
  expect(await ask({ by: "model" })).toEqual(before);
  for (const path of transcriptsIn(home)) {
    const lines = readFileSync(path, "utf8").split("\n");
    rmSync(path);
    writeFileSync(path, lines.toSpliced(1, 2).join("\n"));
  }
  expect(await ask({ by: "model" })).toEqual(before);
  for (const folder of [".claude", ".codex", ".gemini", ".pi", ".local"])
    rmSync(join(home, folder), { recursive: true });
  expect(await ask({ by: "model" })).toEqual(before);
  layOutRecordings(home);
  expect(await ask({ by: "model" })).toEqual(before);
  for (const name of readdirSync(stateDir)) expect(statSync(join(stateDir, name)).mode & 0o077, name).toBe(0);
});

test("the user's prices apply to past requests, beneath an agent's own figure", async () => {
  const { home, ask } = scratchLedger();
  layOutRecordings(home);
  const before = byKey(await ask({ by: "kind" }));
  rmSync(join(home, ".codex"), { recursive: true });
  const prices = { "mock-1": { input: 1, output: 2, cache_read: 0.5 }, "gemini-2.5-pro": { input: 0, output: 0 } };
  const { codex, gemini, pi } = byKey(await ask({ by: "kind", prices }));
  expect(codex.cost_usd).toEqual(near((16_342 + 0.5 * 323_420 + 2 * SERVED.codex.output) / 1e6));
  expect([gemini.cost_usd, pi.cost_usd]).toEqual([0, before.pi.cost_usd]);
  expect(byKey(await ask({ by: "kind" }))).toEqual(before);
});

test("a listed price is what the price package gives, in every tier and at every time", () => {
  const models = ["claude-sonnet-4-5", "claude-opus-4-6", "gemini-2.5-pro", "gpt-5.5", "o3", "deepseek-chat"];
  const tokens = fc.nat(150_000);
  const at = fc.integer({ min: Date.UTC(2025, 0), max: Date.UTC(2027, 0) });
  const request = fc.record({
    input: tokens,
    cache_read: tokens,
    short: tokens,
    longWrite: tokens,
    output: tokens,
    at,
  });
  const property = fc.property(fc.constantFrom(...models), request, (model, { short, ...given }) => {
    const cache_write = short + given.longWrite;
    const usage = {
      input_tokens: given.input + given.cache_read + cache_write,
      cache_read_tokens: given.cache_read,
      cache_write_tokens: cache_write,
      cache_write_1h_tokens: given.longWrite,
      output_tokens: given.output,
    };
    const { total_price } = calcPrice(usage, model, { timestamp: new Date(given.at) });
    expect(priceOf({ ...given, cache_write }, listedPrices(model, ""))).toEqual(near(total_price));
  });
  fc.assert(property, { seed: 20, numRuns: 300 });
  expect(listedPrices("deepseek-chat", "ollama")).toBeNull();
});

test("a killed Claude's requests are in no running total, and are priced by the list", async () => {
  const { home, ask } = scratchLedger();
  const [first, killed, resumed] = [0, 1, 2].map((minutes) => reply(NOON + minutes * MINUTE));
  append(
    claudeFile(home, "a"),
    first,
    costState(NOON, 1, 1),
    killed,
    resumed,
    costState(NOON, 2, 3),
    reply(NOON + 3 * MINUTE),
  );
  expect((await ask()).total.cost_usd).toEqual(near(3 + 2 * LISTED));
  expect((await ask({ since: NOON + 2 * MINUTE })).total).toMatchObject({ input: 2000, cost_usd: near(2 + LISTED) });
});

test("two forks each pay their own increase, and with the parent unknown neither pays for it", async () => {
  const { home, ask } = scratchLedger();
  const model = "claude-next";
  const asked = reply(NOON + MINUTE, {}, { model, session_id: "parent", sessionId: "parent" });
  for (const [id, total] of [
    ["b", 5.25],
    ["c", 5.5],
  ]) {
    const own = reply(NOON + 9 * MINUTE, {}, { model, session_id: id, sessionId: id });
    append(
      claudeFile(home, id),
      { ...asked, sessionId: id, requestSessionId: "parent" },
      own,
      costState(NOON, 2, total, model),
    );
  }
  expect((await ask()).total).toMatchObject({ input: 3000, cost_usd: null, priced_usd: 0, unpriced: [model] });
  const later = reply(NOON + 20 * MINUTE, {}, { model });
  append(claudeFile(home, "parent"), asked, costState(NOON, 1, 5, model), later, costState(NOON, 2, 6, model));
  expect((await ask()).total).toMatchObject({ input: 4000, cost_usd: near(6.75) });
});

test("an agent's zero, or its guess, is no price", async () => {
  const { home, ask } = scratchLedger();
  const guess = { ...costState(NOON, 1, 9, "gateway-1"), hasUnknownModelCost: true };
  append(claudeFile(home, "a"), reply(NOON, {}, { model: "gateway-1" }), guess);
  const said = (id, model) => ({
    ...{ type: "message", id, timestamp: new Date(NOON).toISOString() },
    message: { role: "assistant", provider: "proxy", model, usage: { input: 1000, output: 100, cost: { total: 0 } } },
  });
  append(
    join(home, ".pi/agent/sessions/x/1_p.jsonl"),
    { type: "session", id: "p" },
    said("1", "own-1"),
    said("2", "claude-sonnet-4-5"),
  );
  expect((await ask()).total).toMatchObject({
    cost_usd: null,
    unpriced: ["gateway-1", "own-1"],
    priced_usd: near(LISTED),
  });
});

test("counts that cannot be right are left out and reported, and times that cannot be have no day", async () => {
  const { home, ask } = scratchLedger();
  const bad = [-5, 1e15, 1.5, "12", null, {}].map((input_tokens) => reply(NOON, { input_tokens }));
  const partial = [1, 100, 40].map((output_tokens) => reply(NOON, { output_tokens }, { id: "streamed" }));
  append(
    claudeFile(home, "a"),
    ...bad,
    ...partial,
    reply(0),
    { ...reply(NOON), timestamp: "soon" },
    reply(NOON - 60 * MINUTE),
  );
  appendFileSync(claudeFile(home, "a"), '{"type":"assistant","message":{"usage":\n[1]\n');
  append(claudeFile(home, "a"), { text: "x".repeat(9e6), ...reply(NOON) }, { type: "user", text: "x".repeat(9e6) });
  const { total, rows } = await ask();
  expect(total).toMatchObject({ input: 4000, output: 400, unreadable: 8, cost_usd: expect.any(Number) });
  expect(rows.at(-1)).toMatchObject({ key: null, input: 2000 });
  expect((await ask({ since: 0 })).total.input).toBe(2000);
});

test("Codex's older rollouts count each token_count once, though it repeats and a fork replays it", async () => {
  const { home, ask } = scratchLedger();
  const line = (at, type, payload) => ({ timestamp: new Date(at).toISOString(), type, payload });
  const tokens = (n) => ({
    input_tokens: 1000 * n,
    cached_input_tokens: 400 * n,
    output_tokens: 10 * n,
    total_tokens: 1010 * n,
  });
  const count = (at, n) =>
    line(at, "event_msg", { type: "token_count", info: { total_token_usage: tokens(n), last_token_usage: tokens(1) } });
  const rollout = (id) => join(home, `.codex/sessions/2026/06/10/rollout-2026-06-10T12-00-00-${id}.jsonl`);
  const parent = (at) => [
    line(at(0), "session_meta", { id: "p", cwd: "/parent" }),
    line(at(0), "turn_context", { model: "gpt-5" }),
    line(at(0), "event_msg", { type: "token_count", info: null }),
    ...[1, 1, 2, 2].map((n) => count(at(n), n)),
  ];
  const forkedAt = NOON + 60 * MINUTE;
  const heading = line(forkedAt, "session_meta", { id: "f", forked_from_id: "p", cwd: "/fork" });
  append(rollout("f"), heading, ...parent(() => forkedAt), count(forkedAt + MINUTE, 2), count(forkedAt + MINUTE, 3));
  append(rollout("other"), line(NOON, "session_meta", { id: "other", cwd: "/other" }), count(NOON, 1));
  expect((await ask()).total).toMatchObject({ input: 4 * 600, cache_read: 4 * 400, output: 40 });
  append(rollout("p"), ...parent((n) => NOON + n * MINUTE));
  expect(byKey(await ask({ by: "project" }))).toMatchObject({
    "/parent": { output: 20, cost_usd: near((2 * (1.25 * 600 + 0.125 * 400 + 100)) / 1e6) },
    "/fork": { output: 10 },
    "/other": { output: 10, unpriced: ["unknown"] },
  });
});

test("a worktree and a subfolder belong to their repository's project", async () => {
  const { home, ask } = scratchLedger();
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.org", ...args], { cwd: join(home, "shop") });
  mkdirSync(join(home, "shop/src"), { recursive: true });
  git("init", "-q");
  git("commit", "-qm", "Begin", "--allow-empty");
  git("worktree", "add", "-q", "../fix");
  for (const folder of ["shop/src", "fix"])
    append(claudeFile(home, folder.at(-1)), reply(NOON, {}, { cwd: join(home, folder) }));
  expect((await ask({ by: "project" })).rows).toMatchObject([{ project: join(home, "shop"), input: 2000 }]);
});

test("what cannot be read is named, and a newer or damaged ledger is left as it is", async () => {
  const { home, stateDir, ask } = scratchLedger();
  append(claudeFile(home, "a"), reply(NOON));
  append(join(home, ".local/share/opencode/opencode.db"), "no database".repeat(100));
  expect(await ask()).toMatchObject({ total: { input: 1000 }, problems: [expect.stringContaining("opencode.db")] });
  const path = join(stateDir, "usage.db");
  new Database(path).exec("PRAGMA user_version = 99");
  await expect(ask()).rejects.toMatchObject({ code: "store_too_new" });
  const damaged = scratchLedger();
  append(join(damaged.stateDir, "usage.db"), "no database".repeat(100));
  await expect(damaged.ask()).rejects.toThrow(/usage\.db.*move it aside/);
  expect(readFileSync(join(damaged.stateDir, "usage.db"), "utf8")).toContain("no database");
});

test("everything is read once a day, also after the clock was set back, and never as the daemon starts", () => {
  const [day, up] = [1440 * MINUTE, 6 * MINUTE];
  const due = [0, NOON - day, NOON - day / 2, NOON + 400 * day].map((last) => isGatheringDue(last, NOON, up));
  expect([...due, isGatheringDue(0, NOON, MINUTE)]).toEqual([true, true, false, true, false]);
});

test("the compact list, which is the Pi widget, has context and cost where there is room", () => {
  const row = {
    model: "opus",
    status: "idle",
    started_at: new Date(NOON).toISOString(),
    ended_at: null,
    activity: null,
  };
  const figures = { usage: { cost_usd: 0.92 }, context: { tokens: 76_000, window: 200_000, percent: 38 } };
  const rows = [
    { ...row, agent_id: "api", ...figures },
    { ...row, agent_id: "web" },
  ];
  const lines = (columns) => fleetLines(rows, { columns, lines: 5, now: NOON }).map(({ text }) => text);
  expect(lines(76)).toEqual(["◉ api  opus  0s  38%  $0.92  Idle", "◉ web  opus  0s  -    -      Idle"]);
  expect(lines(50)[0]).toBe("◉ api  opus  0s  Idle");
});
