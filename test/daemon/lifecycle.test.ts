import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";

const lastStart = async (agent) => (await agent.log("start")).at(-1);

test("at a shutdown all are offered again, except those that were stopped or had quit", async () => {
  const fleet = startFleet();
  const names = ["a", "b", "c", "d", "e"];
  const agents = await Promise.all(
    names.map((name) => fleet.launch(name, { args: ["--workspace", `ws-${name < "c"}`] })),
  );
  const [, quit] = await Promise.all([fleet.launch("stopped"), fleet.launch("quit")]);
  await fleet.ok(["stop", "stopped"]);
  await quit.type("/exit", "Enter");
  await quit.becomes({ state: "exited", exit: { code: 0 } });
  for (const agent of agents) await agent.order({ prompt: "hello" });
  const before = await Promise.all(agents.map((agent) => agent.becomes("done")));

  for (const { pid } of before.slice(0, 3)) process.kill(pid, "SIGHUP");
  for (const agent of agents.slice(3)) await agent.order({ exit: 1 });
  for (const agent of agents) await agent.becomes("exited");
  await fleet.killDaemon();
  await fleet.killServer("radar");

  const listed = (await fleet.ok(["ls"])).agents;
  expect(
    listed
      .filter(({ state }) => state === "lost")
      .map(({ name }) => name)
      .sort(),
  ).toEqual(names);
  expect((await fleet.ok(["start", "--all"])).agents.map(({ name }) => name).sort()).toEqual(names);
  for (const [index, agent] of agents.entries()) {
    const { id, cwd, workspace, session_id } = before[index];
    expect(await agent.get()).toMatchObject({ id, cwd, workspace, session_id, state: "idle" });
    expect((await lastStart(agent)).args.slice(-2)).toEqual(["--resume", session_id]);
  }
});

test("an agent resumes the conversation that it went on in, with its flags and folder and without its prompt", async () => {
  const fleet = startFleet();
  const env = { CLAUDE_CONFIG_DIR: join(fleet.home, "own-settings"), SHLVL: "2", API_TOKEN: "secret" };
  const agent = await fleet.launch("a", {
    env,
    args: ["--prompt", "first", "--", "--model", "big", "--verbose", "an argument prompt"],
  });
  const { session_id: first } = await agent.becomes("done");
  await agent.order({ prompt: "/clear" });
  await agent.order({ prompt: "second" });
  const { session_id } = await agent.becomes({ state: "done", turn: 2 });
  expect(session_id).not.toBe(first);
  const other = await fleet.launch("b", { env });
  await other.order({ prompt: "a newer conversation in the same folder" });

  await fleet.ok(["restart", "a"]);
  expect((await lastStart(agent)).env.API_TOKEN).toBe("secret");
  await fleet.ok(["stop", "a"]);
  await fleet.killDaemon();
  expect((await fleet.radar(["start", "a"])).stderr).toMatch(/missing now: API_TOKEN\./);
  const { args, env: given } = await lastStart(agent);
  expect([args.slice(2), given.CLAUDE_CONFIG_DIR]).toEqual([
    ["--model", "big", "--verbose", "--resume", session_id],
    env.CLAUDE_CONFIG_DIR,
  ]);
  expect(await agent.prompts()).toEqual(["first", "second"]);
});

test("with its conversation unknown, an agent is neither restarted nor guessed at", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "none" });
  await agent.order({ prompt: "[hang]" });
  const { pid } = await agent.becomes("working");
  expect((await fleet.json(["restart", "a"])).error).toMatchObject({
    code: "cannot_resume",
    message: expect.stringContaining("--fresh"),
  });
  expect(isAlive(pid)).toBe(true);
  await fleet.ok(["restart", "a", "--fresh"]);
  expect((await lastStart(agent)).args).not.toContain("--resume");
});

test.each(["linux", "macos"])("a stop escalates, leaves no child, and cancels the queue (%s)", async (platform) => {
  const fleet = startFleet({ env: { RADAR_PLATFORM: platform } });
  const [agent, bystander] = await Promise.all([fleet.launch("a", { quirks: "ignore-term" }), fleet.launch("b")]);
  const pids = join(fleet.home, "pids");
  const child = `sh -c 'trap "" TERM HUP; echo $$ >> ${pids}; while :; do sleep 1; done'`;
  await agent.order({ prompt: "[hang]", run: `(setsid ${child} &); ${child}` });
  const children = () => readFileSync(pids, { encoding: "utf8", flag: "a+" }).split("\n").slice(0, -1).map(Number);
  await expect.poll(children).toHaveLength(2);
  const { pid } = await agent.becomes("working");
  const { delivery } = await fleet.ok(["agent", "prompt", "a", "never"]);

  const { agent: stopped } = await fleet.ok(["stop", "a", "--grace", "100"]);
  expect(stopped).toMatchObject({
    state: "exited",
    reason: "stopped",
    exit: { signal: 9 },
    location: null,
    recoverable: false,
  });
  expect([pid, ...children(), (await bystander.get()).pid].map(isAlive)).toEqual([false, false, false, true]);
  expect((await fleet.ok(["op", "get", delivery.id])).operation.delivery.status).toBe("cancelled");
  expect((await fleet.ok(["agent", "read", "a"])).text).toContain("Scripted agent");
});

test("a request id acts once, and an operation cut off by a crash is unknown", async () => {
  const fleet = startFleet();
  const launch = () =>
    fleet.ok(["launch", "claude", "--request-id", "once"], { env: { SCRIPTED_QUIRKS: "ignore-term" } });
  const [first, second] = await Promise.all([launch(), launch()]);
  expect([second.agent.id, (await fleet.agents()).length]).toEqual([first.agent.id, 1]);
  expect((await fleet.json(["stop", "claude", "--request-id", "once"])).error.code).toBe("request_id_reused");

  const stopping = fleet.json(["stop", "claude", "--grace", "60000", "--request-id", "cut"]);
  await expect
    .poll(() => fleet.call("radar.op.list", { unfinished: true }))
    .toMatchObject({ operations: [{ id: "cut", state: "started" }] });
  await fleet.killDaemon();
  expect((await stopping).error.code).toBe("outcome_unknown");
  expect((await fleet.ok(["op", "get", "cut"])).operation.outcome).toBe("unknown");
  expect((await fleet.ok(["agent", "prompt", "claude", "still here"])).delivery.status).toBe("accepted");
});

test("when the server dies its agents are lost and keep their queues; a setting brings them back unasked", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  await fleet.ok(["agent", "prompt", "a", "[hang]"]);
  await fleet.ok(["agent", "prompt", "a", "held"]);
  await agent.get();
  await fleet.killServer("radar");
  await agent.becomes({ state: "lost", queued: 1, recoverable: true, location: null });
  expect((await fleet.json(["agent", "prompt", "a", "new"])).delivery).toMatchObject({
    status: "refused",
    reason: "lost",
  });
  expect((await fleet.json(["server", "stop"])).status).toBe(0);

  await fleet.killDaemon();
  fleet.configure("[recovery]\nauto_start = true\n");
  await fleet.startDaemon();
  await agent.becomes({ state: "done", queued: 0 });
  expect(await agent.prompts()).toEqual(["[hang]", "held"]);

  const { pid } = await agent.get();
  await fleet.killServer("radar");
  await expect.poll(async () => [pid, null].includes((await agent.get()).pid)).toBe(false);
});

test("workspaces and panes are made, used and closed, and never under a running agent", async () => {
  const fleet = startFleet();
  await fleet.ok(["workspace", "create", "ops"]);
  expect((await fleet.json(["workspace", "create", "ops"])).error.code).toBe("name_taken");
  const agent = await fleet.launch("a", { args: ["--workspace", "ops"] });
  await fleet.ok(["workspace", "rename", "ops", "ops: v2"]);
  await agent.becomes({ workspace: "ops: v2" });

  const { pane } = await fleet.ok(["pane", "split", "a", "--direction", "down"]);
  await fleet.ok(["pane", "send-text", pane.id, "touch typed; echo $((6 * 7))", "--enter"]);
  await expect.poll(async () => (await fleet.call("radar.pane.read", { pane: pane.id })).text).toContain("42");
  expect(existsSync(join(fleet.project, "typed"))).toBe(true);
  expect((await fleet.json(["pane", "focus", pane.id])).error.code).toBe("no_client");

  for (const args of [
    ["workspace", "close", "ops: v2"],
    ["pane", "close", pane.id, "--tab"],
    ["pane", "close", "a"],
  ]) {
    expect((await fleet.json(args)).error).toMatchObject({
      code: "agent_running",
      message: expect.stringContaining("agents: a."),
    });
  }
  expect((await fleet.json(["server", "stop"])).error).toMatchObject({
    code: "server_busy",
    message: expect.stringContaining(pane.id),
  });
  expect((await fleet.ok(["pane", "list", "--workspace", "ops: v2"])).panes).toHaveLength(3);

  await fleet.ok(["pane", "close", pane.id]);
  await fleet.ok(["workspace", "close", "ops: v2", "--force"]);
  await fleet.ok(["server", "stop"]);
  expect((await fleet.ok(["server", "status"])).server).toMatchObject({ running: false, panes: 0 });
  expect(await agent.get()).toMatchObject({ state: "exited", reason: "stopped" });
});

test("a workspace that gains a pane while it is being closed stays", async () => {
  const fleet = startFleet();
  await fleet.ok(["workspace", "create", "ops"]);
  const agent = await fleet.launch("a", { quirks: "ignore-term", args: ["--workspace", "ops"] });
  const closing = fleet.json(["workspace", "close", "ops", "--force"]);
  await expect.poll(() => agent.log("term")).toHaveLength(1);
  fleet.tmux("radar", "new-window", "-d", "-t", "ops:");
  await agent.order({ exit: 0 });
  expect((await closing).error.code).toBe("target_changed");
  expect((await fleet.ok(["pane", "list"])).panes).toHaveLength(2);
});

test("a launched program has a terminal of 256 colours, whatever tmux's default", async () => {
  const fleet = startFleet();
  fleet.script("shows-terminal", 'echo "terminal: $TERM"; exec sleep 600');
  await fleet.ok(["launch", "shows-terminal", "--name", "a"]);
  await expect.poll(() => fleet.tmux("radar", "capture-pane", "-p", "-t", "project:")).toMatch(/: \w+-256color/);
});
