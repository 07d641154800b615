import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { judgeJoins } from "../../src/features/registry/model/join.ts";
import { startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { claimOf, register, registerFor } from "./lead.ts";

test("a registration joins only by its location and its exact birth, and only alone", () => {
  const small = fc.constantFrom("1", "2");
  const registration = fc.record({
    location: fc.record({ backend: small, instance: small, workspace: small, tab: small, pane: small }),
    process: fc.option(fc.record({ boot_id: small, pid: fc.constantFrom(1, 2), start_ticks: fc.constantFrom(1, 2) }), {
      nil: undefined,
    }),
  });
  const exact = {
    location: { backend: "1", instance: "1", workspace: "1", tab: "1", pane: "1" },
    process: { boot_id: "1", pid: 1, start_ticks: 1 },
  };
  const pane = { location: exact.location, workspaces: ["1"], holders: [{ bootId: "1", pid: 1, startTicks: 1 }] };
  const joins = (registrations) => {
    const matches = registrations.map((one) => JSON.stringify(one) === JSON.stringify(exact));
    const alone = matches.filter(Boolean).length === 1;
    expect(judgeJoins(registrations, pane).map((problem) => problem === null)).toEqual(
      matches.map((match) => match && alone),
    );
  };
  fc.assert(fc.property(fc.array(fc.oneof(registration, registration, fc.constant(exact)), { maxLength: 4 }), joins), {
    seed: 7,
    numRuns: 2000,
  });
});

test("a joined registration and its agent are one row, whose states are derived without rewriting what was published", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const before = await agent.get();
  const lead = await registerFor(fleet, agent);
  expect(await fleet.agents()).toMatchObject([
    { id: before.id, state: "idle", registration: { id: lead.id, join: "joined", execution: "unknown" } },
  ]);

  const steps = [
    ["execution", { activity: "working" }, "working"],
    ["assignment", { activity: "settling", awaited: ["w1"] }, "working"],
    ["execution", { activity: "idle", last_outcome: { result: "finished" } }, "settling"],
    ["assignment", { activity: "idle", awaited: ["w1"] }, "waiting"],
    ["execution", { activity: "compacting" }, "unknown"],
    ["execution", { activity: "blocked", waiting_reason: "permission" }, "blocked"],
    ["assignment", { activity: "lost" }, "lost"],
    ["execution", { activity: "idle" }, "lost"],
    ["facts", { model: "big", background_tasks: [{ id: "bg-1", phase: "review" }] }, "lost"],
    ["assignment", { activity: "idle" }, "waiting"],
  ];
  for (const [channel, value, state] of steps) {
    await lead.publish(channel, value);
    expect((await agent.get()).state, JSON.stringify(value)).toBe(state);
  }
  const { agent: shown } = await fleet.ok(["agent", "get", lead.id]);
  expect(shown).toMatchObject({
    model: "big",
    background: 1,
    tasks: { source: "facts" },
    registry: { execution: { snapshot: { snapshot: { activity: "idle" } } } },
  });
  expect((await fleet.radar(["agent", "get", "a"])).stdout).toMatch(/execution +idle \(fresh, from test\)/);

  // Display goes by the publication. Delivery needs the screen to agree.
  await agent.order({ permission: { command: "make", toolMs: 0 } });
  await expect.poll(() => agent.screen()).toContain("make");
  expect((await fleet.json(["agent", "prompt", "a", "hello"])).delivery.status).toBe("refused");
  await lead.publish("execution", { activity: "idle" }, 1000);
  await agent.becomes({ state: "blocked", registration: { execution: "stale" } });
});

test("an unresolved registration owns no pane, refuses its controls, and protects the pane that it names", async () => {
  const fleet = startFleet();
  await fleet.ok(["workspace", "create", "ops"]);
  const [{ id: pane, location, pid }] = (await fleet.ok(["pane", "list"])).panes;
  const reused = { ...claimOf(pid), start_ticks: 1 };
  const ghost = await register(fleet, { label: "ghost", location, process: reused });
  await ghost.publish("execution", { activity: "working" });
  expect(await fleet.agents()).toMatchObject([
    { id: ghost.id, name: "ghost", state: "working", pid: null, location, registration: { join: "unresolved" } },
  ]);
  for (const args of [["stop"], ["restart"], ["agent", "interrupt"], ["agent", "read"], ["agent", "enrol"]]) {
    expect((await fleet.json([...args, "ghost"])).error.code).toBe("unresolved");
  }
  expect((await fleet.json(["agent", "prompt", "ghost", "hello"])).delivery.status).toBe("refused");

  await fleet.killDaemon();
  for (const args of [
    ["pane", "close", pane],
    ["pane", "close", pane, "--tab"],
    ["workspace", "close", "ops"],
  ]) {
    expect((await fleet.json(args)).error).toMatchObject({
      code: "registered",
      message: expect.stringContaining("ghost"),
    });
  }
  expect(await fleet.agents()).toMatchObject([{ state: "unknown", registration: { execution: "stale" } }]);

  // A new server gives the same id to a pane that has nothing to do with it.
  await fleet.killServer("radar");
  await fleet.ok(["workspace", "create", "ops"]);
  await expect.poll(() => fleet.agents()).toEqual([]);
  await fleet.ok(["pane", "close", pane]);
});

test("two registrations on one identity are both unresolved, and one with no pane ages out with its lease", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  for (const label of ["one", "two"]) await registerFor(fleet, agent, { label });
  const elsewhere = await register(fleet, { label: "elsewhere", location: { backend: "herdr", pane: "w1:p1" } });
  const unplaced = await register(fleet, { label: "unplaced" });
  for (const one of [elsewhere, unplaced]) await one.publish("execution", { activity: "idle" }, 1000);
  const rows = async () =>
    (await fleet.agents()).map(({ name, registration }) => `${name} ${registration?.join}`).sort();
  expect(await rows()).toEqual(["a undefined", "one unresolved", "two unresolved", "unplaced unresolved"]);
  await expect.poll(rows).toHaveLength(3);
});

test("a lead of an unknown kind gets a row by registering, its tasks by session, a restart by enrolling, and is retained", async () => {
  const fleet = startFleet();
  const script = fleet.script("lead", 'echo "$*" >> "$HOME/starts"; printf "\\033]2;π - Lint sweep\\007"; read line');
  await fleet.ok(["workspace", "create", "ops"]);
  const [{ id: pane, location }] = (await fleet.ok(["pane", "list"])).panes;
  await fleet.ok(["pane", "send-text", pane, `${script} --model big --continue`, "--enter"]);
  const holder = async () => (await fleet.call("radar.pane.list")).panes[0];
  await expect.poll(async () => (await holder()).finished_session).toEqual({ kind: "pi", title: "Lint sweep" });
  const shell = (await holder()).pid;
  const pid = Number(readFileSync(`/proc/${shell}/task/${shell}/children`, "utf8"));
  const lead = await register(fleet, { label: "docs", location, process: claimOf(pid) });
  const session = randomUUID();
  await lead.setSession(session);
  await lead.publish("execution", { activity: "idle" });
  await lead.publish("facts", { background_tasks: [{ id: "bg-1", phase: "running" }] });
  const agent = fleet.agent("docs");
  await agent.becomes({
    pid,
    session_id: session,
    state: "waiting",
    background: 1,
    registration: { join: "joined", enrolled: false },
  });

  const bus = createConnection(join(fleet.env.XDG_RUNTIME_DIR, "agent-radar/radar.sock")).on("error", () => {});
  onTestFinished(() => bus.destroy());
  bus.write(`{"type":"hello","v":1,"session":"${session}"}\n{"type":"tasks","tasks":[]}\n`);
  await agent.becomes({ background: 0 });
  expect((await fleet.ok(["agent", "get", "docs"])).agent.tasks).toEqual({ source: "bus", current: true, tasks: [] });
  bus.destroy();
  await agent.becomes({ background: 1 });

  expect((await fleet.json(["restart", "docs"])).error.code).toBe("cannot_resume");
  await fleet.ok(["agent", "enrol", "docs"]);
  await agent.type("Enter");
  await agent.becomes({ state: "exited", retained: true, registration: { join: "ended" } });
  expect(await fleet.agents()).toHaveLength(1);
  await fleet.ok(["start", "docs"]);
  expect(readFileSync(join(fleet.home, "starts"), "utf8")).toBe(
    `--model big --continue\n--model big --session ${session}\n`,
  );
});

test("a lead that has ended keeps its registration when its pane is judged before its end is noticed", async () => {
  const fleet = startFleet();
  const script = fleet.script("lead", 'trap "exit 0" USR1; echo $$ > "$HOME/pid"; while :; do sleep 0.02; done');
  await fleet.ok(["workspace", "create", "ops"]);
  const [{ id: pane, location }] = (await fleet.ok(["pane", "list"])).panes;
  // The shell draws no prompt afterwards, so nothing announces the end.
  await fleet.ok(["pane", "send-text", pane, `${script}; read line`, "--enter"]);
  const pidOfLead = () => Number(readFileSync(join(fleet.home, "pid"), { encoding: "utf8", flag: "a+" }));
  await expect.poll(pidOfLead).toBeGreaterThan(0);
  const pid = pidOfLead();
  const lead = await register(fleet, { label: "docs", location, process: claimOf(pid) });
  await lead.publish("execution", { activity: "idle" });
  const agent = fleet.agent("docs");
  await agent.becomes({ state: "idle", registration: { join: "joined" } });

  process.kill(pid, "SIGUSR1");
  await expect.poll(() => isAlive(pid)).toBe(false);
  await register(fleet, { label: "next", location });
  await agent.becomes({ state: "exited", registration: { join: "ended" } });
});

test("the last lease of an agent that was restarted shows no second row", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const lead = await registerFor(fleet, agent, { label: "earlier" });
  await lead.publish("execution", { activity: "idle" });
  await agent.becomes({ registration: { join: "joined" } });
  await fleet.ok(["restart", "a"]);
  await lead.publish("facts", { model: "late" });
  await fleet.ok(["server", "status"]);
  expect((await fleet.agents()).map(({ name }) => name)).toEqual(["a"]);
});
