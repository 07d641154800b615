import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";

const WINDOWS = { claude: 1_000_000, codex: 258_400, gemini: 1_048_576, opencode: 100_000, pi: 128_000 };

function sumOf(requests) {
  const sum = (key) => requests.reduce((total, request) => total + request[key], 0);
  const output = sum("output") + sum("reasoning");
  return { input: sum("input"), cache_read: sum("cacheRead"), cache_write: sum("cacheWrite"), output };
}

/** At Claude Code's prices for its default model. The mock keeps 1,000 tokens of each write for five minutes, the rest an hour. */
function claudeCost(requests) {
  const { input, cache_read, cache_write, output } = sumOf(requests);
  const short = 1000 * requests.length;
  return (4 * input + 0.2 * cache_read + 5 * short + 8 * (cache_write - short) + 20 * output) / 1e6;
}

function editJson(path, edit) {
  const settings = JSON.parse(readFileSync(path, "utf8"));
  edit(settings);
  writeFileSync(path, JSON.stringify(settings));
}

test.each(KINDS)(
  "%s: usage is the mock's, through a tool call, a subagent, a compaction, a resume and a fork",
  async (kind) => {
    const rig = await startRig();
    rig.configure('[prices]\n"mock-1" = { input = 3, output = 15, cache_read = 0.3 }\n');
    editJson(join(rig.home, ".pi/agent/settings.json"), (pi) => (pi.compaction = { keepRecentTokens: 1 }));
    editJson(join(rig.home, ".config/opencode/opencode.json"), ({ provider }) => {
      provider.mock.models["mock-1"] = { limit: { context: WINDOWS.opencode, output: 8000 } };
    });
    const agent = await rig.start(kind, "a");
    const compaction = { from: Infinity, to: Infinity };
    // No agent records the request for a title, and Gemini CLI none for a compaction.
    const recorded = (from = 0) =>
      rig
        .served()
        .filter(
          ({ side }, at) => at >= from && (at >= compaction.from && at < compaction.to ? kind !== "gemini" : !side),
        );
    const follows = (who, from) =>
      expect
        .poll(async () => {
          const [{ usage }, served] = [
            (await rig.call("radar.agent.get", { agent: who })).agent,
            sumOf(recorded(from)),
          ];
          return Object.entries(served).flatMap(([key, count]) =>
            usage?.[key] === count ? [] : `${key}: ${usage?.[key]}, not ${count}`,
          );
        })
        .toEqual([]);

    await rig.turn("a", "Hello [think]");
    await follows("a");
    const last = sumOf(recorded().slice(-1));
    const tokens = last.input + last.cache_read + last.cache_write + (kind === "codex" ? last.output : 0);
    await agent.becomes({ context: { tokens, window: WINDOWS[kind] }, usage: { cost_usd: expect.any(Number) } });

    await rig.turn("a", "Touch it [shell]");
    await rig.ok(["agent", "answer", "a", "yes"]);
    await agent.becomes({ state: "done" });
    if (kind !== "pi") await rig.turn("a", "Delegate this [sub]");
    await follows("a");

    compaction.from = rig.served().length;
    await rig.prompt("a", kind === "gemini" ? "/compress" : "/compact", "--as-command");
    await expect.poll(() => rig.served().length).toBeGreaterThan(compaction.from);
    await expect.poll(() => agent.screen()).toMatch(/[Cc]ompacted|Compaction|compressed|Compression was/);
    await rig.turn("a", "After it");
    compaction.to = rig.served().findIndex(({ prompt, side }) => !side && prompt.includes("After it"));
    await follows("a");

    await rig.ok(["restart", "a"]);
    await rig.turn("a", "Resumed");
    await expect.poll(() => recorded().at(-1).prompt).toContain("Resumed");
    await follows("a");
    const [parent, forkedAt] = [sumOf(recorded()), rig.served().length];
    await rig.ok(["agent", "fork", "a", "--name", "b"]);
    await rig.turn("b", "In the fork");
    await follows("b", forkedAt);
    const byAgent = async () => (await rig.ok(["usage", "--by", "agent"])).usage;
    const running = await byAgent();
    expect(running.total).toMatchObject(sumOf(recorded()));
    expect(running.rows).toMatchObject([{ agent: "a", ...parent }, { agent: "b" }]);

    // Claude Code's live total gives way to the one that it writes as it exits, and both have titles in them.
    await rig.ok(["stop", "a"]);
    await rig.ok(["stop", "b"]);
    const { total, rows } = await byAgent();
    expect(total).toMatchObject({ ...sumOf(recorded()), cost_usd: expect.closeTo(running.total.cost_usd, 6) });
    for (const { agent: name, cost_usd } of rows) await rig.agent(name).becomes({ usage: { cost_usd } });
    if (kind === "claude") return expect(total.cost_usd).toBeCloseTo(claudeCost(rig.served()), 6);
    const [input, cached, output] = kind === "gemini" ? [1.25, 0.125, 10] : [3, 0.3, 15];
    expect(total.cost_usd).toBeCloseTo(
      (total.input * input + total.cache_read * cached + total.output * output) / 1e6,
      6,
    );
  },
  240_000,
);

test.runIf(KINDS.includes("claude"))(
  "claude: its own cost counts once across /clear, a kill and a first prompt",
  async () => {
    const rig = await startRig();
    const agent = await rig.start("claude", "a", "--", "At launch");
    const isExact = () =>
      expect
        .poll(
          async () =>
            (await rig.call("radar.agent.get", { agent: "a" })).agent.usage?.cost_usd / claudeCost(rig.served()),
        )
        .toBeCloseTo(1, 6);
    await agent.becomes({ last_answer: "PONG" });
    await isExact();
    await rig.prompt("a", "/clear", "--as-command");
    await agent.becomes({ context: null });
    await rig.turn("a", "After the clear");
    await isExact();
    process.kill((await rig.ok(["agent", "get", "a"])).agent.pid, "SIGKILL");
    await agent.becomes({ state: "exited" });
    await rig.ok(["start", "a"]);
    await rig.turn("a", "After the kill");
    await isExact();
    await rig.ok(["stop", "a"]);
    expect((await rig.ok(["usage"])).usage.total.cost_usd).toBeCloseTo(claudeCost(rig.served()), 6);
  },
);
