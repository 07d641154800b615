import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { connectTools } from "./client.ts";

test("an editor spawns, prompts, waits for, reads and stops workers", async () => {
  const fleet = startFleet();
  const { client, call, refusal, spawn } = await connectTools(fleet, { env: { FROM_EDITOR: "yes" } });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join(" ")).toBe(
    "list_agents read_agent spawn_agent prompt_agent wait_agent interrupt_agent stop_agent backlog_add backlog_list harness_list harness_describe harness_logs harness_start harness_stop harness_restart list_trajectories get_trajectory",
  );
  expect(fleet.daemonRecord()).toEqual({});

  mkdirSync(join(fleet.project, "api"));
  const a = await spawn("a", "[hang]", { model: "big-1", cwd: "api" });
  const [start] = await a.log("start");
  expect(start).toMatchObject({ cwd: join(fleet.project, "api"), env: { FROM_EDITOR: "yes" } });
  expect(start.args.slice(-2)).toEqual(["--model", "big-1"]);
  const b = await spawn("b", "[hang]");
  const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  const row = {
    model: "scripted",
    status: "running",
    created: time,
    last_activity: time,
    kind: "claude",
    parent: "you",
  };
  expect(await call("list_agents")).toEqual({
    agents: [
      { agent_id: "a", workspace: "api", ...row },
      { agent_id: "b", workspace: "project", ...row },
    ],
  });

  expect(await call("wait_agent", { timeout_ms: 0 })).toMatchObject({
    outcome: "timeout",
    agents: [],
    pending: [{}, {}],
  });
  const answer = `${"x".repeat(11_998)}😀 the end`;
  const any = call("wait_agent", { agent_ids: ["a", "b"], mode: "any" });
  await b.order({ finish: { last_assistant_message: answer } });
  const { agents, pending } = await any;
  expect(agents).toMatchObject([{ agent_id: "b", status: "completed", source: "answer" }]);
  expect(pending).toEqual([{ agent_id: "a", status: "running" }]);
  const rest = await call("read_agent", { agent_id: "b", offset: agents[0].next_offset });
  expect(agents[0].text + rest.text).toBe(answer);
  expect((await call("read_agent", { agent_id: "a" })).text).toContain("Working…");
  expect(await refusal("read_agent", { agent_id: "a", source: "answer" })).toMatch(/^no_answer: .*"screen"/);

  expect(await call("interrupt_agent", { agent_id: "a" })).toEqual({ agent_id: "a", status: "idle" });
  expect(await call("prompt_agent", { agent_id: "a", prompt: "[error]" })).toMatchObject({ delivery: "accepted" });
  await call("prompt_agent", { agent_id: "b", prompt: "[shell rm x]" });
  expect((await call("wait_agent", { agent_ids: ["a", "b"] })).agents).toMatchObject([
    { status: "failed", detail: "API Error: 400 scripted failure" },
    { status: "blocked", detail: expect.stringContaining("rm x"), source: "screen" },
  ]);

  const typed = await b.input();
  expect(await refusal("interrupt_agent", { agent_id: "b" })).toMatch(/^blocked: .*only the user/);
  for (const if_busy of ["queue", "steer"])
    expect(await refusal("prompt_agent", { agent_id: "b", prompt: "1", if_busy })).toMatch(/only the user/);
  expect(await call("stop_agent", { agent_id: "b" })).toMatchObject({ status: "stopped" });
  expect([await b.input(), await b.log("answer")]).toEqual([typed, []]);

  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"];
  for (const args of [["init"], [...identity, "commit", "--allow-empty", "-m", "First"]])
    execFileSync("git", args, { cwd: fleet.project, env: fleet.env, stdio: "ignore" });
  await (await spawn("apart", undefined, { worktree: true, branch: "try" })).becomes({ git: { branch: "try" } });

  await fleet.launch("theirs");
  expect(await refusal("stop_agent", { agent_id: "theirs" })).toMatch(/^not_permitted: .*--grant-all/);
  const trusted = await connectTools(fleet, { args: ["--grant-all"] });
  expect(await trusted.call("stop_agent", { agent_id: "theirs" })).toMatchObject({ status: "stopped" });
});

test("every mistake is an error that says what to do, and a stopped daemon stays stopped", async () => {
  const fleet = startFleet();
  fleet.script("pi", "echo no key found; exit 3");
  const { call, refusal, spawn } = await connectTools(fleet);
  await spawn("worker");
  for (const [tool, input, expected] of [
    ["answer_agent", {}, /^unknown_tool: .*prompt_agent/],
    ["read_agent", {}, /^bad_params: agent_id is missing/],
    ["read_agent", { agent: "worker" }, /^bad_params: .*Did you mean "agent_id"/],
    ["read_agent", { agent_id: "workr" }, /^not_found: .*Did you mean "worker"\? list_agents/],
    ["read_agent", { agent_id: "worker", lines: 5000 }, /^bad_params: lines is over its limit of 1000/],
    ["wait_agent", { agent_ids: "worker" }, /^bad_params: agent_ids must be an array of strings/],
    ["wait_agent", { mode: "some" }, /^bad_params: mode must be one of: all, any/],
    ["spawn_agent", { kind: "sh" }, /^bad_params: kind must be one of: claude/],
    ["spawn_agent", { kind: "claude", args: ["-p"] }, /^bad_params: There is no argument "args"/],
    ["spawn_agent", { kind: "claude", env: {} }, /^bad_params: There is no argument "env"/],
    ["spawn_agent", { kind: "claude", model: "--verbose" }, /^bad_model: /],
    ["spawn_agent", { kind: "claude", name: "worker" }, /^name_taken: /],
    ["spawn_agent", { kind: "claude", cwd: "nowhere" }, /^no_such_directory: /],
    ["spawn_agent", { kind: "codex" }, /^no_such_program: /],
    ["spawn_agent", { kind: "pi" }, /^agent_exited: .*no key found/s],
    ["spawn_agent", { kind: "claude", prompt: "!ls" }, /^bad_prompt: .*Reword it\.$/],
    ["prompt_agent", { agent_id: "worker", prompt: " /exit" }, /^bad_prompt: .*Reword it\.$/],
    ["prompt_agent", { agent_id: "worker", prompt: "a\x1b[B" }, /^bad_prompt: .*U\+001B/],
  ]) {
    expect.soft(await refusal(tool, input)).toMatch(expected);
  }
  // The daemon has its own check, for a client that has none.
  await expect(fleet.call("radar.tool.spawn_agent", { kind: "/bin/sh" })).rejects.toMatchObject({
    code: "unknown_kind",
  });
  const stale = await connectTools(fleet, { env: { RADAR_RUN_ID: "of-a-launch-that-ended" } });
  expect(await stale.refusal("list_agents")).toMatch(/^bad_token: /);

  await fleet.ok(["daemon", "stop"]);
  expect(await refusal("list_agents")).toMatch(/^daemon_stopped: .*radar daemon start/);
  expect(fleet.daemonRecord()).toEqual({ stopped: true });
  await fleet.startDaemon();
  expect(await call("prompt_agent", { agent_id: "worker", prompt: "hello", if_busy: null })).toMatchObject({
    delivery: "accepted",
  });
});

test("an agent controls what it spawned, to a depth, and others only once it is granted them", async () => {
  const fleet = startFleet();
  const lead = await fleet.launch("lead", { args: ["--orchestrator"], env: { LEADS_OWN: "yes" } });
  const [{ args }] = await lead.log("start");
  expect(args[0]).toBe(`--mcp-config=${fleet.state}/assets/claude-mcp.json`);
  const tools = [await connectTools(fleet, { as: lead, args: ["--grant-all"], env: { SERVERS_OWN: "yes" } })];
  for (const name of ["child", "grandchild", "last"])
    tools.push(await connectTools(fleet, { as: await tools.at(-1).spawn(name) }));
  const [ofLead, ofChild, , ofLast] = tools;
  expect(await ofLast.refusal("spawn_agent", { kind: "claude" })).toMatch(/^limit_reached: .*3 deep/);

  const [started] = await fleet.agent("child").log("start");
  expect([started.env.LEADS_OWN, started.env.SERVERS_OWN]).toEqual(["yes", undefined]);
  expect(started.args.join()).not.toContain("mcp");
  expect(await fleet.agent("child").get()).toMatchObject({
    parent: (await lead.get()).id,
    lineage: { parent: "lead", depth: 1, workers: [{ name: "grandchild", running: true }] },
  });

  for (const tool of ["stop_agent", "interrupt_agent", "prompt_agent"]) {
    const more = tool === "prompt_agent" && { prompt: "hello" };
    expect(await ofChild.refusal(tool, { agent_id: "lead", ...more })).toMatch(/^not_permitted: .*grant child lead/);
    expect(await ofLead.refusal(tool, { agent_id: "grandchild", ...more })).toMatch(/^not_permitted: /);
  }
  expect(await ofChild.call("read_agent", { agent_id: "lead" })).toMatchObject({ source: "screen" });
  expect(await ofLast.refusal("wait_agent", { agent_id: "lead" })).toMatch(/could never end/);

  await fleet.ok(["agent", "grant", "lead", "last"]);
  await fleet.ok(["agent", "rename", "last", "leaf"]);
  expect((await lead.get()).lineage.granted).toEqual(["leaf"]);
  await fleet.killDaemon();
  await ofLead.call("interrupt_agent", { agent_id: "leaf" });
  await fleet.ok(["agent", "revoke", "lead"]);
  expect(await ofLead.refusal("interrupt_agent", { agent_id: "leaf" })).toMatch(/^not_permitted: /);

  expect((await ofLead.call("stop_agent", { agent_id: "child" })).notes).toEqual([
    "Its worker grandchild keeps running, and any results wait until it is started again.",
  ]);
  await fleet.ok(["agent", "forget", "child"]);
  expect(await fleet.agent("grandchild").get()).toMatchObject({ state: "idle", parent: null, lineage: { depth: 2 } });

  // With no token, the daemon goes by whose child the caller is.
  await lead.order({ run: "env -u RADAR_RUN_ID radar tool spawn_agent claude --name by-shell" });
  await expect.poll(async () => (await lead.get()).lineage.workers).toEqual([{ name: "by-shell", running: true }]);
});

test("spawns that race one another still stop at the limit", async () => {
  const fleet = startFleet();
  fleet.script("pi", "exec sleep 60");
  await fleet.startDaemon();
  const refused = [];
  for (let count = 0; count < 18; count++)
    fleet.call("radar.tool.spawn_agent", { kind: "pi", env: fleet.env }).catch(({ code }) => refused.push(code));
  await expect.poll(async () => (await fleet.agents()).filter(({ pid }) => pid).length).toBe(16);
  expect(refused).toEqual(["limit_reached", "limit_reached"]);
});
