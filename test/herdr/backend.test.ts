// What is Herdr's alone, through the built Radar and the stand-in. The rest is in test/mux/contract.test.ts.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LinuxProcesses } from "../../src/system/processes/linux.ts";
import { finishTurn, runRadar } from "../dashboard/real.ts";
import { ROOT, startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { StandIn, startOnHerdr } from "./rig.ts";

const ON_HERDR = { config: '[daemon]\nbackend = "herdr"\n' };
const WORKER = { pi_herdsman_parent_session: "3f2b", pi_herdsman_label: "docs" };

const refusal = (fleet, method, params) =>
  fleet.call(method, params).then(
    () => "done",
    ({ code }) => code,
  );

async function found(fleet, name) {
  await expect.poll(async () => (await fleet.agents()).map((agent) => agent.name)).toContain(name);
  return fleet.agent(name);
}

test("Herdr is used only when chosen, and agents outlive a change of backend", async () => {
  const { fleet, herdr } = await startOnHerdr({});
  const inside = { HERDR_ENV: "1", HERDR_SOCKET_PATH: herdr.socket, HERDR_PANE_ID: "w9:p9" };
  const env = { RADAR_CONTROL_BACKEND: "herdr" };
  expect((await fleet.json(["ls"], { env: { RADAR_CONTROL_BACKEND: "herder" } })).error.code).toBe("bad_backend");
  const old = await fleet.launch("old", { env: inside });
  expect(herdr.asked()).toEqual([]);
  expect((await fleet.json(["ls"], { env })).error).toMatchObject({
    code: "other_backend",
    message: expect.stringMatching(/daemon stop/),
  });
  fleet.configure(ON_HERDR.config);
  expect((await fleet.call("radar.daemon.reload")).problems).toEqual([
    expect.stringMatching(/daemon.backend is herdr/),
  ]);

  await fleet.ok(["daemon", "stop"]);
  const young = await fleet.launch("young", { env: inside });
  const { pid } = await young.becomes({ state: "idle", location: { backend: "herdr", pane: "w1:p2" } });
  const variables = new LinuxProcesses().environment(pid);
  expect(variables).toMatchObject({ HERDR_PANE_ID: "w1:p2", HERDR_SOCKET_PATH: herdr.socket });
  expect(variables).not.toHaveProperty("TMUX");
  await old.becomes({ state: "idle", location: { backend: "tmux" } });

  await fleet.ok(["daemon", "stop"]);
  await fleet.startDaemon({ env: { RADAR_CONTROL_BACKEND: "tmux" } });
  expect((await fleet.call("daemon.ping")).backend).toBe("tmux");
  await young.becomes({ state: "idle", pid, location: { pane: "herdr:herdr:w1:p2" } });
});

test("while Herdr is away its last observation is labelled, nothing acts, and nothing is lost", async () => {
  const fleet = startFleet(ON_HERDR);
  // Not even tmux is needed.
  fleet.script("tmux", "exit 127");
  fleet.script("herdr", 'touch "$HOME/herdr-was-run"');
  const herdr = new StandIn(fleet, join(fleet.home, ".config/herdr/sessions/work/herdr.sock"));
  fleet.env.HERDR_SESSION = "work";
  expect((await fleet.radar(["ls"])).stderr).toMatch(`Herdr is not running at ${herdr.socket}`);
  expect((await fleet.json(["launch", "claude"])).error.code).toBe("server_unavailable");
  expect(await refusal(fleet, "radar.pane.close", { pane: "w1:p1" })).toBe("server_unavailable");
  expect((await fleet.json(["doctor"])).checks).toContainEqual(
    expect.objectContaining({ name: "herdr", status: "problem" }),
  );

  await herdr.start();
  const api = await fleet.launch("api");
  const { pid, location } = await api.becomes({ state: "idle", server: "herdr-work" });
  await herdr.order("leave");
  await expect.poll(async () => (await fleet.call("radar.snapshot")).servers[0].status).toBe("unavailable");
  expect(await api.get()).toMatchObject({ pid, location, exit: null, stale: true });
  expect(await fleet.radar(["pane", "list"])).toMatchObject({
    stdout: expect.stringMatching(/w1:p2.*api/),
    stderr: expect.stringMatching(/as last seen/),
  });
  const { pane, workspace } = location;
  for (const [method, params] of [
    ["radar.pane.focus", { pane }],
    ["radar.pane.close", { pane, force: true }],
    ["radar.pane.send_text", { pane, text: "x" }],
    ["radar.pane.read", { pane }],
    ["radar.pane.split", { pane }],
    ["radar.pane.create", { workspace }],
    ["radar.workspace.create", { name: "more", cwd: fleet.project }],
    ["radar.workspace.rename", { workspace, name: "other" }],
    ["radar.view.open", { agent: "api", mode: "open" }],
    ["radar.agent.stop", { agent: "api" }],
    ["radar.agent.restart", { agent: "api" }],
  ])
    expect([method, await refusal(fleet, method, params)]).toEqual([method, "server_unavailable"]);
  expect((await fleet.json(["agent", "prompt", "api", "Say pong"])).delivery.status).toBe("refused");
  expect(await api.input()).toBe("");

  // It comes back as a new server that was handed the same processes.
  await herdr.order("listen");
  await expect.poll(async () => (await fleet.call("radar.snapshot")).servers[0].status).toBe("running");
  await fleet.ok(["agent", "prompt", "api", "Say pong", "--wait"]);
  expect(await fleet.agents()).toMatchObject([{ name: "api", pid, state: "done" }]);
  expect(await api.get()).not.toHaveProperty("stale");
  expect(existsSync(join(fleet.home, "herdr-was-run"))).toBe(false);
});

test("an agent started by hand is followed through a move, and read where its user has not scrolled", async () => {
  const { fleet, herdr } = await startOnHerdr();
  const shell = await herdr.open("first");
  await fleet.startDaemon();
  const pane_id = await herdr.open("shop", "seq 100; SCRIPTED_WITNESSES=none claude");
  const agent = await found(fleet, "claude");
  const { id } = await agent.becomes({ state: "idle", workspace: "shop", location: { pane: pane_id } });

  // Herdr's own word for its state is not asked for.
  await herdr.ask("pane.report_agent", { pane_id, source: "test", agent: "claude", state: "blocked" });
  const destination = { type: "new_workspace", label: "moved" };
  const moved = (await herdr.ask("pane.move", { pane_id, destination })).move_result.pane.pane_id;
  await agent.becomes({ id, state: "idle", workspace: "moved", location: { pane: moved } });

  await herdr.order("set", "pane", moved, { scrolled: 60 });
  expect((await herdr.ask("pane.read", { pane_id: moved, source: "visible", format: "ansi" })).read.text).toMatch(
    /^\d+\r\n/,
  );
  await fleet.ok(["agent", "prompt", "claude", "Say pong", "--wait"]);
  await agent.becomes("done");
  await herdr.ask("pane.focus", { pane_id: moved });
  await agent.becomes("idle");

  const env = { HERDR_SOCKET_PATH: herdr.socket, HERDR_PANE_ID: shell };
  await (await fleet.launch("near", { args: ["--here"], env })).becomes({ workspace: "first" });
  expect((await herdr.snapshot()).focused_pane_id).toBe(moved);
});

test("a publisher joins its pane by Herdr's id, and its child runs beside it", async () => {
  const { fleet, herdr } = await startOnHerdr();
  await fleet.startDaemon();
  const session = crypto.randomUUID();
  writeFileSync(
    join(fleet.project, "lead.mjs"),
    `import { createPublisher } from ${JSON.stringify(join(ROOT, "dist/library.js"))};
    const publisher = createPublisher({ source: "test", label: "lead" });
    publisher.setSession("${session}");
    publisher.publish("execution", { activity: "working" });
    setInterval(() => {}, 1000);`,
  );
  const pane = await herdr.open("shop", "node lead.mjs");
  const lead = await found(fleet, "lead");
  const joined = { state: "working", session_id: session, location: { pane }, registration: { join: "joined" } };
  const { registration, location } = await lead.becomes(joined);

  const request = { parent: registration.id, parent_session_id: session, executable: "/bin/sleep", argv: ["600"] };
  const { spawn } = await fleet.call("spawn.create", { request });
  expect(spawn).toMatchObject({ launched: "completed", location: { backend: "herdr", tab: location.tab } });
  expect((await herdr.snapshot()).tabs).toMatchObject([{ pane_count: 2 }]);
});

test("Herdr's records and tokens protect panes, and a tab or workspace is refused whole", async () => {
  const { fleet, herdr } = await startOnHerdr();
  const mark = async (pane_id, agent, tokens) => {
    await herdr.ask("pane.report_agent", { pane_id, source: "test", agent, state: "idle" });
    if (tokens) await herdr.ask("pane.report_metadata", { pane_id, source: "test", tokens });
    return pane_id;
  };
  const worker = await mark(await herdr.open("workers", "claude"), "pi", WORKER);
  const beside = (await herdr.ask("pane.split", { target_pane_id: worker, direction: "right" })).pane.pane_id;
  const pi = await mark(await herdr.open("lone"), "pi");
  const amp = await mark(await herdr.open("other"), "amp");
  const [main, linked] = [await herdr.open("main"), await herdr.open("fix")];
  for (const [pane, is_linked_worktree] of [
    [main, false],
    [linked, true],
  ]) {
    const worktree = { repo_key: "k", repo_name: "r", repo_root: "/r", checkout_path: "/r", is_linked_worktree };
    await herdr.order("set", "workspace", pane.split(":")[0], { worktree });
  }
  await fleet.startDaemon();
  const { pid } = await (await found(fleet, "claude")).get();
  const close = (pane, more) => refusal(fleet, "radar.pane.close", { pane, ...more });
  const force = true;

  expect(await close(worker, { force })).toBe("managed");
  expect(await close(beside, { force, tab: true })).toBe("managed");
  expect(await refusal(fleet, "radar.workspace.close", { workspace: "workers", force })).toBe("managed");
  expect(await refusal(fleet, "radar.agent.stop", { agent: "claude" })).toBe("managed");
  expect(await close(pi, { force })).toBe("unverified");
  expect(await close(amp)).toBe("agent_running");
  expect(await close(main, { force })).toBe("worktree_group");
  const incarnation = crypto.randomUUID();
  await fleet.call("agent.register", { source: "test", incarnation, location: { backend: "herdr", pane: beside } });
  expect(await close(beside)).toBe("registered");
  expect([isAlive(pid), herdr.asked().includes("pane.close")]).toEqual([true, false]);

  await herdr.ask("pane.release_agent", { pane_id: pi, source: "test", agent: "pi" });
  expect([await close(pi), await close(amp, { force }), await close(linked), await close(main)]).toEqual(
    Array(4).fill("done"),
  );
  expect((await herdr.snapshot()).panes.map(({ pane_id }) => pane_id)).toEqual([worker, beside]);

  // Herdr acts, and its answer never comes.
  await herdr.order("cutOff", "pane.send_text");
  const send = () => fleet.call("radar.pane.send_text", { pane: beside, text: "once" }, "cut-off");
  for (const _attempt of [1, 2]) await expect(send()).rejects.toMatchObject({ code: "server_unresponsive" });
  expect((await fleet.ok(["op", "get", "cut-off"])).operation.outcome).toBe("unknown");
  expect(herdr.asked().filter((method) => method === "pane.send_text")).toHaveLength(1);
});

test("Enter focuses the pane in Herdr, and what Herdr cannot do is refused by name", async () => {
  const { fleet, herdr } = await startOnHerdr(ON_HERDR);
  const shell = await herdr.open("first");
  const api = await fleet.launch("api");
  await finishTurn(api);
  const { location } = await api.get();
  const focused = async () => (await herdr.snapshot()).focused_pane_id;
  const terminal = await fleet.openTerminal();
  await runRadar(terminal, { before: `HERDR_SOCKET_PATH=${herdr.socket} HERDR_PANE_ID=${shell}` });
  await terminal.shows("PONG");
  expect(await focused()).toBe(shell);
  terminal.press("Enter");
  await expect.poll(focused).toBe(location.pane);
  await api.becomes("idle");
  await fleet.ok(["workspace", "focus", "first"]);
  expect(await focused()).toBe(shell);
  await fleet.call("radar.view.open", { agent: "api", mode: "open" });
  expect(await focused()).toBe(location.pane);

  const unsupported = (message) => ({ code: "unsupported", message: expect.stringMatching(message) });
  await expect(fleet.call("radar.view.open", { agent: "api", mode: "attach" })).rejects.toMatchObject(
    unsupported(/herdr cannot attach/i),
  );
  expect((await fleet.json(["server", "stop"])).error).toEqual(unsupported("never starts or stops Herdr"));
  expect((await fleet.json(["agent", "send-keys", "api", "Home"])).error).toEqual(
    unsupported("Herdr cannot send that key: .*home"),
  );
  const harnesses = join(fleet.home, ".config/radar/harness.toml");
  writeFileSync(harnesses, '[harness.web]\nharness = "generic"\nargs = ["-c", "sleep 600"]\nenabled = false\n');
  await fleet.call("radar.daemon.reload");
  expect((await fleet.json(["start", "web"])).error.message).toMatch("Herdr cannot pipe a pane into a log");

  await herdr.order("leave");
  await terminal.shows("Fleet · STALE");
  await terminal.shows("Herdr is not running");
});
