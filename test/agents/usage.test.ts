import { expect, test } from "vitest";
import { KINDS, startRig, sumOf } from "./rig.ts";
import { eachKind, has, traitsOf } from "./traits.ts";

/** At the test's prices for mock-1. */
const mockCost = (_served, { input, cache_read, output }) => (3 * input + 0.3 * cache_read + 15 * output) / 1e6;
const claudeCost = traitsOf("claude").usage.cost;

eachKind("usage")(
  "%s: usage is the mock's, through a tool call, a subagent, a compaction, a resume and a fork",
  async (kind) => {
    const { usage: own, hasSubagents, compact } = traitsOf(kind);
    const { window = null, cost = mockCost, compacted = /[Cc]ompacted|Compaction|compressed|Compression was/ } = own;
    const rig = await startRig();
    rig.configure('[prices]\n"mock-1" = { input = 3, output = 15, cache_read = 0.3 }\n');
    const agent = await rig.start(kind, "a", "--", ...(own.setUp?.(rig) ?? []));
    const compaction = { from: Infinity, to: Infinity };
    // No agent records the request for a title.
    const recorded = (from = 0) =>
      rig
        .served()
        .map((reply) => (own.omitsReasoning ? { ...reply, reasoning: 0 } : reply))
        .filter(
          ({ side }, at) => at >= from && (at >= compaction.from && at < compaction.to ? !own.omitsCompaction : !side),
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
    const tokens = last.input + last.cache_read + last.cache_write + (own.contextHasOutput ? last.output : 0);
    await agent.becomes({ context: { tokens, window }, usage: { cost_usd: expect.any(Number) } });

    await rig.turn("a", "Touch it [shell]");
    await rig.ok(["agent", "answer", "a", "yes"]);
    await agent.becomes({ state: "done" });
    if (hasSubagents) await rig.turn("a", "Delegate this [sub]");
    await follows("a");

    if (compact) {
      compaction.from = rig.served().length;
      await rig.prompt("a", compact, "--as-command");
      await expect.poll(() => rig.served().length).toBeGreaterThan(compaction.from);
      await expect.poll(() => agent.screen()).toMatch(compacted);
      await rig.turn("a", "After it");
      compaction.to = rig.served().findIndex(({ prompt, side }) => !side && prompt.includes("After it"));
      await follows("a");
    }

    if (has(kind, "resume")) {
      await rig.ok(["restart", "a"]);
      await rig.turn("a", "Resumed");
      await expect.poll(() => recorded().at(-1).prompt).toContain("Resumed");
      await follows("a");
    }
    const [parent, forkedAt] = [sumOf(recorded()), rig.served().length];
    if (has(kind, "fork")) {
      await rig.ok(["agent", "fork", "a", "--name", "b"]);
      await rig.turn("b", "In the fork");
      await follows("b", forkedAt);
    }
    const byAgent = async () => (await rig.ok(["usage", "--by", "agent"])).usage;
    const running = await byAgent();
    expect(running.total).toMatchObject(sumOf(recorded()));
    expect(running.rows).toMatchObject([{ agent: "a", ...parent }, ...(has(kind, "fork") ? [{ agent: "b" }] : [])]);

    // Claude Code's live total gives way to the one that it writes as it exits, and both have titles in them.
    for (const { agent: name } of running.rows) await rig.ok(["stop", name]);
    const { total, rows } = await byAgent();
    expect(total).toMatchObject({ ...sumOf(recorded()), cost_usd: expect.closeTo(running.total.cost_usd, 6) });
    for (const { agent: name, cost_usd } of rows) await rig.agent(name).becomes({ usage: { cost_usd } });
    expect(total.cost_usd).toBeCloseTo(cost(rig.served(), total), 6);
  },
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
