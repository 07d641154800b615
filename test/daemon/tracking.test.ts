import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { connectTools } from "../orchestration/client.ts";
import { startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { startUserServer } from "../support/user-tmux.ts";

test("a turn that failed or was interrupted has no answer, and an error of the account holds the queue", async () => {
  const fleet = startFleet();
  const { spawn, refusal } = await connectTools(fleet);
  const agent = await spawn("a", "one");
  const read = () => fleet.radar(["agent", "read", "a", "--source", "answer"]);
  await agent.becomes({ state: "done", turn: 1 });
  expect(await read()).toEqual({ status: 0, stdout: "PONG\n", stderr: "" });

  await agent.order({ prompt: "[hang]" });
  await agent.becomes("working");
  expect((await read()).stderr).toContain("answer of turn 1. Turn 2 has given none yet");
  await agent.type("Escape");
  await agent.becomes("idle");
  expect(await read()).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("was interrupted") });

  await agent.order({ prompt: "[error 1]" });
  await agent.becomes({ state: "done", reason: "error" });
  expect(await refusal("read_agent", { agent_id: "a", source: "answer" })).toMatch(
    /^no_answer: Turn 3 of a gave no answer: it ended in an error \(API Error: 400/,
  );

  await agent.order({ prompt: "[hang]" });
  await fleet.ok(["agent", "prompt", "a", "held"]);
  await agent.order({ hook: ["StopFailure", { error: "authentication_failed", last_assistant_message: "Go away" }] });
  await agent.type("Escape");
  await agent.becomes({ state: "blocked", reason: "account", detail: "Go away", queued: 1 });
  expect((await fleet.ok(["agent", "prompt", "a", "too"])).delivery).toMatchObject({ reason: "account" });
  await fleet.ok(["agent", "dismiss", "a"]);
  await expect.poll(async () => (await agent.prompts()).slice(-2)).toEqual(["held", "too"]);
});

test("a conversation that moves to a background process is followed, stopped and resumed there", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const { pid, session_id } = await agent.get();
  const background = fleet.radar(["events"]).child.pid;
  const sessions = join(fleet.home, ".claude/sessions");
  const write = (owner, status) =>
    writeFileSync(join(sessions, `${owner}.json`), JSON.stringify({ statusUpdatedAt: Date.now(), ...status }));
  write(background, { sessionId: "moved", jobId: "job", status: "busy" });
  write(pid, { sessionId: session_id, parkedJobId: "job", status: "idle" });
  await agent.becomes({ state: "working", session_id: "moved" });
  write(background, { sessionId: "cleared", jobId: "job", status: "idle" });
  await agent.becomes({ state: "done", session_id: "cleared" });

  await fleet.ok(["restart", "a"]);
  expect(isAlive(background)).toBe(false);
  expect((await agent.log("start")).at(-1).args.slice(-2)).toEqual(["--resume", "cleared"]);
});

test("an agent that exits to restart itself is run again in its pane, and one that is too old is named so", async () => {
  const fleet = startFleet();
  const starts = join(fleet.home, "starts");
  const refuseId = `case $1 in --session-id) read -r _; exit 42;; esac`;
  fleet.script("gemini", `[ "$1" != --version ] || exit 0\necho "$KEPT $*" >> ${starts}\n${refuseId}\nread -r _`);
  await fleet.ok(["launch", "gemini", "--name", "g", "--no-wait", "--", "-m", "x", "-i", "once"], {
    env: { KEPT: "kept" },
  });
  const agent = fleet.agent("g");
  const { pid, session_id: id } = await agent.becomes({ session_id: expect.any(String) });
  await agent.type("Enter");
  await expect
    .poll(() => readFileSync(starts, "utf8"))
    .toBe(`kept --session-id ${id} -m x -i once\nkept -m x --resume ${id}\n`);
  await agent.becomes({ pid: expect.toSatisfy((now) => now > 0 && now !== pid), exit: null, session_id: id });

  fleet.script("codex", `[ "$1" != --version ] || exec echo codex-cli 0.99.0\necho "unexpected argument $1"; exit 2`);
  expect((await fleet.json(["launch", "codex"])).error.message).toMatch(
    /codex 0\.99\.0 is too old: Radar needs 0\.1\d\d/,
  );
});

test("an agent started by hand that the fleet has no room for is a stated problem, until there is room", async () => {
  const fleet = startFleet();
  await fleet.launch("a");
  await fleet.ok(["stop", "a"]);
  await fleet.killDaemon();
  const store = new Database(join(fleet.state, "radar.db"));
  // The last of a killed daemon's threads may still hold its lock.
  store.exec("PRAGMA busy_timeout = 10000");
  store.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4999)
    INSERT INTO agents (id, name, record)
    SELECT i, 'n' || i, json_set(record, '$.id', '' || i, '$.name', 'n' || i) FROM n, agents WHERE name = 'a'`);
  store.close();
  await fleet.startDaemon();

  fleet.tmux("default", "send-keys", "-t", startUserServer(fleet), "claude", "Enter");
  const problems = async () => (await fleet.call("radar.hello")).problems.join();
  await expect.poll(problems).toMatch(/^An agent that was started by hand is not shown. .* 5000 agents/);
  await fleet.ok(["agent", "forget", "a"]);
  await expect.poll(problems).toBe("");
  await fleet.agent("claude").becomes("idle");
});
