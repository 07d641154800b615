import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectFolder } from "../../src/agents/claude/transcript.ts";
import { startRuns, UNTIL_FIXED } from "../runs/rig.ts";
import { startFleet } from "../support/fleet.ts";
import { tokenOf } from "../support/processes.ts";
import { append, reply } from "../usage/rig.ts";

/** Each reply that `spend` writes costs a dollar. */
const PRICES = '[prices]\n"own-1" = { input = 1000, output = 0 }\n';
const witnesses = "hooks,status,messages";

async function spend(fleet, name, usd, model = "own-1") {
  const { session_id, cwd } = await fleet.agent(name).get();
  const replies = Array.from({ length: usd }, () => reply(Date.now(), {}, { model }));
  append(join(fleet.home, ".claude/projects", projectFolder(cwd), `${session_id}.jsonl`), ...replies);
}

const prompt = async (fleet, agent, text) => (await fleet.call("radar.agent.prompt", { agent, text })).delivery;
const receipt = async (fleet, { id }) => (await fleet.call("radar.op.get", { id })).operation.delivery;

/** A turn that costs this much. */
async function turn(fleet, name, usd, model) {
  await fleet.agent(name).becomes({ state: expect.stringMatching(/idle|done|working/), queued: 0 });
  if ((await fleet.agent(name).get()).state !== "working") await prompt(fleet, name, "[hang]");
  await spend(fleet, name, usd, model);
  await fleet.agent(name).order({ finish: {} });
}

test("past its budget its turn goes on, its next prompt is held, and it calls once; raised, the prompt goes in", async () => {
  const fleet = startFleet({ config: `${PRICES}[notify]\ncommand = ["sh", "-c", "cat >> ~/events"]\n` });
  const logged = (name) => readFileSync(join(fleet.home, name), { encoding: "utf8", flag: "a+" });
  const agent = await fleet.launch("a", { witnesses, args: ["--budget", "$1.50"] });
  const { announced } = await fleet.subscribe();
  await prompt(fleet, "a", "[hang]");
  const next = await prompt(fleet, "a", "next");
  await spend(fleet, "a", 2);
  await agent.becomes({ state: "working", budget: { usd: 1.5, spent_usd: 2, exceeded: true, owner: null } });
  await expect.poll(() => logged("desktop.log")).toMatch(/a is past its budget, and still working.*\$2.00 of \$1.50/);
  await agent.order({ finish: {} });
  await agent.becomes({ state: "blocked", reason: "budget", queued: 1 });
  expect(await receipt(fleet, next)).toMatchObject({
    reason: "budget",
    message: expect.stringContaining("agent budget a"),
  });
  expect((await fleet.call("radar.agent.wait", { agent: "a", delivery: next.id })).wait.reason).toBe("budget");
  await expect.poll(announced).toEqual(["a blocked"]);
  // A script gets no event of a type that it has not asked for.
  await expect.poll(() => logged("events")).toMatch(/^\{"type":"attention".*\n$/);
  expect((await fleet.call("radar.agent.briefing", { agent: "a", kind: "claude" })).briefing).toContain(
    "It was not in a turn.",
  );

  await fleet.call("radar.agent.restart", { agent: "a", fresh: true });
  await agent.becomes({ reason: "budget", queued: 1 });
  expect(announced()).toEqual(["a blocked"]);
  await fleet.killDaemon();
  await fleet.startDaemon();
  expect((await fleet.ok(["agent", "budget", "a", "2"])).agent).toMatchObject({ reason: "budget", queued: 1 });
  expect((await fleet.radar(["agent", "budget", "a", "10"])).stdout).toBe("a: $2.00 of $10.00 spent.\n");
  await expect.poll(() => receipt(fleet, next)).toMatchObject({ status: "accepted" });
  expect((await fleet.ok(["agent", "budget", "a", "none"])).agent.budget).toBe(null);
});

test("it covers workers, forgotten ones too, and the agent can neither raise it nor spawn its way out", async () => {
  const fleet = startFleet({ config: PRICES });
  const harness = '[harness.job]\nharness = "claude"\nworkdir = "~/project"\nprompt = "Spend"\n';
  writeFileSync(join(fleet.home, ".config/radar/harness.toml"), harness);
  const lead = await fleet.launch("a", { witnesses, args: ["--orchestrator", "--budget", "3"] });
  const token = await tokenOf(lead);
  const asLead = (...args) => fleet.json(args, { env: { RADAR_RUN_ID: token, SCRIPTED_WITNESSES: witnesses } });
  await fleet.call("radar.tool.spawn_agent", { from: { token }, kind: "claude", name: "w" });
  // It answers its worker's news, and a reply with no count would hold its prompts.
  await spend(fleet, "a", 1);
  await turn(fleet, "w", 1);
  await fleet.call("radar.agent.stop", { agent: "w" });
  // The news of the stop has the worker's last screen, which quotes `[hang]`.
  await expect.poll(async () => (await lead.prompts()).join()).toContain("[hang]");
  await lead.order({ finish: {} });
  await fleet.call("radar.agent.forget", { agent: "w" });
  await lead.becomes({ budget: { spent_usd: 2, exceeded: false } });

  expect((await asLead("agent", "budget", "a", "none")).error.code).toBe("forbidden");
  for (const verb of ["start", "restart"]) expect((await asLead(verb, "job")).error?.code).toBe("forbidden");
  await asLead("launch", "claude", "--name", "x", "--budget", "100");
  await turn(fleet, "x", 1);
  await lead.becomes({ state: "blocked", reason: "budget" });
  await fleet.agent("x").becomes({ state: "done", budget: { usd: 3, owner: "a", exceeded: true } });
  const held = await prompt(fleet, "x", "more");
  expect(held).toMatchObject({ status: "queued", reason: "budget" });
  await expect(fleet.call("radar.tool.spawn_agent", { from: { token }, kind: "claude" })).rejects.toThrow(
    "past its budget",
  );

  expect((await asLead("agent", "send-keys", "x", "Enter")).error.code).toBe("forbidden");

  await fleet.call("radar.agent.stop", { agent: "a" });
  await fleet.call("radar.agent.forget", { agent: "a" });
  await fleet.agent("x").becomes({ state: "blocked", reason: "budget" });
  expect((await fleet.ok(["agent", "budget", "x", "4"])).notes.join()).toContain("the budget of a");
  await expect.poll(() => receipt(fleet, held)).toMatchObject({ status: "accepted" });
});

test("a fork gets as much again, a hand-off takes it with what was spent, and a sleeping agent is not woken past it", async () => {
  const fleet = startFleet({ config: PRICES });
  await fleet.launch("a", { witnesses, args: ["--budget", "2"] });
  await turn(fleet, "a", 1);
  await fleet.agent("a").becomes({ state: "done", budget: { spent_usd: 1 } });
  const env = { SCRIPTED_WITNESSES: witnesses };
  expect((await fleet.ok(["agent", "fork", "a", "--name", "f"], { env })).agent.budget).toMatchObject({
    usd: 2,
    spent_usd: 0,
  });
  await fleet.ok(["agent", "handoff", "a", "claude", "--name", "b"], { env });
  await fleet.agent("b").becomes({ state: "working", budget: { usd: 2, spent_usd: 1, owner: null } });

  await turn(fleet, "b", 1);
  await fleet.agent("b").becomes({ reason: "budget" });
  await fleet.call("radar.agent.sleep", { agent: "b" });
  const held = await prompt(fleet, "b", "more");
  expect([held.reason, (await fleet.agent("b").get()).asleep]).toEqual(["budget", true]);
  await fleet.call("radar.agent.budget", { agent: "b", usd: 5 });
  await expect.poll(() => receipt(fleet, held)).toMatchObject({ status: "accepted" });
});

test("a model with no price is reported, and holds prompts until it has one", async () => {
  const fleet = startFleet();
  const { stderr } = await fleet.radar(["launch", "codex", "--budget", "lots"]);
  expect(stderr).toContain("must be dollars");
  const agent = await fleet.launch("a", { witnesses, args: ["--budget", "5"] });
  await turn(fleet, "a", 1);
  await agent.becomes({
    reason: "budget",
    detail: expect.stringContaining("no price for own-1"),
    budget: { spent_usd: null },
  });
  const held = await prompt(fleet, "a", "more");
  fleet.configure(PRICES);
  await expect.poll(() => receipt(fleet, held)).toMatchObject({ status: "accepted" });
});

test("a Run's budget lets the checks run, and holds the next round until it is raised", async () => {
  const { fleet, start } = startRuns();
  fleet.configure(PRICES);
  const env = { SCRIPTED_WITNESSES: witnesses };
  const run = await start(`goal = "Fix it [hang]"\nagent = "claude"\nbudget = 1\n${UNTIL_FIXED}`, [], { env });
  const [agent] = await run.atWork();
  await turn(fleet, agent.name, 1);
  await agent.becomes({ reason: "budget", queued: 1, budget: { owner: "Run dates" } });
  expect(JSON.stringify(await run.get())).toContain("The budget of Run dates");
  await expect(fleet.call("radar.agent.sleep", { agent: agent.name })).rejects.toThrow("part of Run");
  await fleet.call("radar.agent.budget", { agent: agent.name, usd: 3 });
  await agent.becomes({ state: "working", turn: 2, budget: { usd: 3 } });
});
