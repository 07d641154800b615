import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { scriptedLog } from "../support/scripted.ts";

const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index} of the prompt`).join("\n");
const send = (fleet, text, ...flags) => fleet.json(["agent", "prompt", "a", "--file", "-", ...flags], { input: text });
const receiptOf = async (fleet, id) => (await fleet.call("radar.op.get", { id })).operation.delivery;

test("what is sent is what arrives, as one turn, and is kept nowhere afterwards", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const texts = ["```sh\n$(touch x) `id` #{pane_id};\n```", "- 漢字 👩‍👩‍👧\ttab", lines(90), lines(9000)];
  for (const text of texts)
    expect(await send(fleet, text, "--wait")).toMatchObject({
      status: 0,
      delivery: { status: "accepted" },
      wait: { state: "done" },
    });
  await send(fleet, "\uFEFFsaved on\r\nWindows\r\n", "--wait");
  await send(fleet, "see @READ", "--wait");
  expect(await agent.prompts()).toEqual([...texts, "saved on\nWindows\n", "see @READ "]);
  expect((await agent.get()).turn).toBe(6);
  expect(
    readFileSync(join(fleet.state, "daemon.log"), "utf8") + JSON.stringify(await fleet.ok(["op", "list"])),
  ).not.toContain("Windows");
  expect(fleet.tmux("radar", "list-buffers")).toBe("");
});

test("text that cannot go in as it is, is refused with its cause", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const cases = {
    "  \n": "empty",
    "!rm -r x": "command",
    "\n/clear": "command",
    "a\n\x1b[201~b": "control-character",
    ["x".repeat(600_000)]: "too-large",
  };
  for (const [text, reason] of Object.entries(cases))
    expect(await send(fleet, text)).toMatchObject({ status: 1, delivery: { status: "refused", reason } });
  expect((await send(fleet, Buffer.from("héllo", "latin1"))).error.code).toBe("not_utf8");
  expect(await agent.input()).toBe("");

  const { session_id } = await agent.get();
  expect((await send(fleet, "/clear", "--as-command")).delivery.status).toBe("observed");
  await expect.poll(async () => (await agent.get()).session_id).not.toBe(session_id);
});

test.each(["hooks,status", "none"])("a dialog gets no byte, in any mode (%s)", async (witnesses) => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses });
  await agent.order({ prompt: "[shell]" });
  await agent.becomes("blocked");
  for (const mode of ["queue", "refuse", "steer"]) {
    expect(await send(fleet, "yes", "--if-busy", mode)).toMatchObject({
      status: 1,
      delivery: { status: "refused", reason: "blocked:permission" },
    });
  }
  await fleet.ok(["stop", "a"]);
  expect(await agent.input()).toBe("");
});

test("a dialog that comes up between the paste and Enter gets no Enter", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { quirks: "dialog-on-paste" });
  expect(await send(fleet, "hello")).toMatchObject({
    status: 1,
    delivery: { status: "unconfirmed", reason: "blocked:permission" },
  });
  expect(await agent.input()).not.toContain("\r");
});

test("a launch prompt is never typed into a trust question, or into the shell left behind", async () => {
  const fleet = startFleet();
  const wrapper = fleet.script("wrappers-claude", "claude; exec sh");
  const { agent: launched, delivery } = await fleet.ok(["launch", wrapper, "--name", "a", "--prompt", "touch marker"], {
    env: { SCRIPTED_QUIRKS: "trust" },
  });
  const agent = fleet.agent(launched.name);
  await agent.becomes({ state: "blocked", reason: "trust", queued: 1 });
  expect(await agent.input()).toBe("");
  await agent.order({ exit: 1 });
  await expect.poll(() => receiptOf(fleet, delivery.id)).toMatchObject({ status: "cancelled" });
  expect(existsSync(join(fleet.project, "marker"))).toBe(false);
  expect(await agent.screen()).not.toContain("touch marker");
});

test("a launch prompt goes in once the trust question has been answered", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { quirks: "trust", args: ["--prompt", "hello"] });
  await fleet.ok(["agent", "answer", "a", "yes"]);
  await agent.becomes({ state: "done", queued: 0 });
  expect(await agent.prompts()).toEqual(["hello"]);
});

test("Enter is repeated for an agent that is slow to take it, and never confirmed by one that ignores it", async () => {
  const fleet = startFleet();
  const [slow, deaf] = await Promise.all([
    fleet.launch("a", { quirks: "slow-enter=500" }),
    fleet.launch("b", { quirks: "slow-enter=Infinity" }),
  ]);
  const [first, second] = await Promise.all([
    send(fleet, lines(90), "--wait"),
    fleet.json(["agent", "prompt", "b", "hello"]),
  ]);
  expect([first.delivery.status, await slow.prompts()]).toEqual(["accepted", [lines(90)]]);
  expect(second).toMatchObject({ status: 1, delivery: { status: "unconfirmed", reason: "enter-ignored" } });
  expect((await deaf.input()).match(/hello/g)).toHaveLength(1);
  expect((await fleet.ok(["agent", "prompt", "b", "more"])).delivery).toMatchObject({
    status: "queued",
    reason: "draft",
  });
});

test("an agent that drops its first two seconds of input gets a long launch prompt whole", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { quirks: "deaf=2000", args: ["--prompt", lines(900)] });
  await agent.becomes("done");
  expect(await agent.prompts()).toEqual([lines(900)]);
});

test("a person's draft stays as it is, and the prompt goes in after it", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  await agent.type("-l", "half a thought");
  await expect.poll(() => agent.screen()).toContain("half a thought");
  expect((await send(fleet, "mine")).delivery).toMatchObject({ status: "queued", reason: "draft" });
  expect((await send(fleet, "now", "--if-busy", "refuse")).delivery).toMatchObject({
    status: "refused",
    reason: "draft",
  });
  expect(await agent.input()).toBe("half a thought");
  await agent.type("Enter");
  await expect.poll(() => agent.prompts()).toEqual(["half a thought", "mine"]);
});

test("a prompt sent with --wait during a turn goes in after it, and the wait ends with its own turn", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "status" });
  expect((await send(fleet, "A [hang]")).delivery).toMatchObject({ status: "observed", turn: 1 });
  const waiting = send(fleet, "B [error 300]", "--wait");
  await agent.becomes({ queued: 1 });
  await send(fleet, "C [hang]");
  expect(await agent.prompts()).toEqual(["A [hang]"]);
  await agent.order({ finish: {} });
  expect(await waiting).toMatchObject({
    status: 1,
    delivery: { status: "observed", turn: 2 },
    wait: { outcome: "reached", reason: "error" },
  });
  await agent.becomes({ state: "working", turn: 3 });
  expect((await send(fleet, "D", "--if-busy", "steer")).delivery).toMatchObject({ status: "observed", turn: 3 });
  expect((await fleet.ok(["agent", "interrupt", "a"])).agent.state).not.toBe("blocked");
  expect(await agent.prompts()).toEqual(["A [hang]", "B [error 300]", "C [hang]", "D"]);
});

test("copy mode and synchronised panes change nothing, and concurrent prompts never interleave", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const neighbour = fleet.tmux("radar", "split-window", "-dP", "-F", "#{pane_id}", "-t", "project:a", "cat", "-v");
  fleet.tmux("radar", "set", "-w", "-t", "project:a", "synchronize-panes", "on", ";", "copy-mode", "-t", "project:a");
  const texts = Array.from({ length: 8 }, (_, index) => `caller ${index}\n${lines(8)}`);
  const results = await Promise.all(texts.map((text) => send(fleet, text, "--wait")));
  expect(results.map(({ status }) => status)).toEqual(Array(8).fill(0));
  expect((await agent.prompts()).sort()).toEqual(texts);

  await fleet.ok(["agent", "send-keys", "a", "x", ";", "ctrl+u"]);
  await expect.poll(() => agent.input()).toMatch(/x;\x15$/);
  expect((await fleet.json(["agent", "send-keys", "a", "Entre"])).error.code).toBe("bad_key");
  expect(fleet.tmux("radar", "capture-pane", "-p", "-t", neighbour)).toBe("");
  expect(fleet.tmux("radar", "display", "-p", "-t", "project:a", "#{pane_synchronized}")).toBe("1");
});

test("the queue survives a crash in order, and can be listed and cancelled", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  await send(fleet, "[hang]");
  for (const id of ["one", "two", "three"]) await send(fleet, id, "--request-id", id);
  await fleet.killDaemon();
  expect((await fleet.ok(["op", "list", "--unfinished"])).operations.map(({ id }) => id)).toEqual([
    "one",
    "two",
    "three",
  ]);
  expect((await fleet.ok(["op", "cancel", "two"])).operation.delivery.status).toBe("cancelled");
  await agent.order({ finish: {} });
  await fleet.ok(["agent", "wait", "a"]);
  expect(await agent.prompts()).toEqual(["[hang]", "one", "three"]);

  expect((await send(fleet, "one", "--request-id", "one")).delivery.status).toBe("accepted");
  expect((await send(fleet, "other", "--request-id", "one")).error.code).toBe("request_id_reused");
  expect((await fleet.json(["op", "cancel", "one"])).error.code).toBe("not_cancellable");
  expect(await agent.prompts()).toHaveLength(3);
});

test("a crash as a prompt goes in leaves it unconfirmed, and it is never pasted again", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { quirks: "slow-enter=Infinity" });
  const { pid } = await agent.get();
  const sending = send(fleet, "only once");
  await expect.poll(() => scriptedLog(fleet, pid, "input").length).toBeGreaterThan(0);
  // What the box holds meanwhile is Radar's own paste, and no draft for a person to clear.
  await expect.poll(() => agent.input()).toContain("\r");
  expect((await fleet.call("radar.agent.prompt", { agent: "a", text: "next" })).delivery.reason).toBe("behind");
  await fleet.killDaemon();
  expect(await sending).toMatchObject({ status: 1, delivery: { status: "unconfirmed", reason: "daemon-stopped" } });
  expect((await agent.input()).match(/only once/g)).toHaveLength(1);
});

test("a prompt held at a usage limit goes in after the reset", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  await agent.order({ prompt: "[limit in 3 seconds]" });
  await agent.becomes({ reason: "usage-limit" });
  const { delivery } = await fleet.call("radar.agent.prompt", { agent: "a", text: "after the reset" });
  expect(delivery.status).toBe("queued");
  await agent.becomes({ state: "done", turn: 2, reason: null });
});

test("a short turn whose hooks were lost, or only its first, gets its receipt from the screen", async () => {
  const fleet = startFleet();
  const agents = await Promise.all(["a", "b"].map((name) => fleet.launch(name, { witnesses: "hooks" })));
  const promptBoth = () =>
    Promise.all(["a", "b"].map((agent) => fleet.call("radar.agent.prompt", { agent, text: `${randomUUID()} go` })));
  await promptBoth();
  await Promise.all(agents.map((agent) => agent.becomes({ state: "done", turn: 1 })));

  const hook = join(fleet.state, "assets", "hook.sh");
  const lost = `*UserPromptSubmit* | *${(await agents[0].get()).id}`;
  copyFileSync(hook, `${hook}.real`);
  writeFileSync(
    hook,
    `#!/bin/sh\nsaid=$(cat)\ncase $said$RADAR_AGENT_ID in ${lost}) exit ;; esac\necho "$said" | sh "$0.real" "$@"\n`,
  );
  for (const { delivery } of await promptBoth()) expect(delivery).toMatchObject({ status: "observed", turn: 2 });
  await Promise.all(agents.map((agent) => agent.becomes({ state: "done", turn: 2 })));
});

test("by the screen alone, a turn too short to see still gets its receipt and ends its wait", async () => {
  const fleet = startFleet();
  await fleet.launch("a", { witnesses: "none" });
  for (const turn of [1, 2])
    expect(await send(fleet, "quick", "--wait")).toMatchObject({
      status: 0,
      delivery: { status: "observed", turn },
      wait: { state: "done" },
    });
});

test("--to gives each agent its own receipt", async () => {
  const fleet = startFleet();
  const agents = await Promise.all([fleet.launch("a"), fleet.launch("b")]);
  const { status, deliveries } = await fleet.json([
    "agent",
    "prompt",
    "--to",
    "a",
    "--to",
    "nobody",
    "--to",
    "b",
    "--wait",
    "hello",
  ]);
  expect([status, deliveries.map((one) => `${one.agent} ${one.status}`)]).toEqual([
    1,
    ["a accepted", "nobody refused", "b accepted"],
  ]);
  for (const agent of agents) expect(await agent.prompts()).toEqual(["hello"]);

  await fleet.ok(["agent", "prompt", "a", "once", "--wait", "--request-id", "r"]);
  await fleet.ok([
    "agent",
    "prompt",
    "--to",
    "a",
    "--to",
    (await agents[0].get()).id,
    "once",
    "--wait",
    "--request-id",
    "r",
  ]);
  expect((await fleet.json(["agent", "prompt", "--to", "b", "other", "--request-id", "r"])).error.code).toBe(
    "request_id_reused",
  );
  expect([await agents[0].prompts(), await agents[1].prompts()]).toEqual([["hello", "once"], ["hello"]]);
});

test("a wait has four outcomes, and misses no turn however short", async () => {
  const fleet = startFleet();
  const [agent] = await Promise.all([fleet.launch("a", { witnesses: "hooks" }), fleet.ok(["launch", "cat"])]);
  expect(await fleet.json(["agent", "wait", "a", "--until", "done"])).toMatchObject({
    status: 0,
    wait: { outcome: "reached", state: "idle" },
  });
  expect(await fleet.json(["agent", "wait", "a", "--until", "working", "--timeout", "1"])).toMatchObject({
    status: 1,
    wait: { outcome: "timeout" },
  });
  expect(await fleet.json(["agent", "wait", "cat", "--timeout", "1"])).toMatchObject({
    status: 1,
    wait: { outcome: "no_signal", state: "unknown" },
  });

  const [brief, never] = ["working", "blocked"].map((state) =>
    fleet.call("radar.agent.wait", { agent: "a", until: [state] }),
  );
  await agent.order({ prompt: "over at once" });
  expect((await brief).wait.outcome).toBe("reached");
  fleet.tmux("radar", "kill-window", "-t", "project:a");
  expect((await never).wait).toMatchObject({ outcome: "exited", state: "lost" });
});

test("an answer reaches the dialog that was meant, and no other", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  expect((await fleet.json(["agent", "answer", "a", "1"])).error.code).toBe("no_dialog");
  const dialogAfter = async (prompt) => {
    await send(fleet, prompt, "--wait");
    return (await agent.becomes({ dialog: { id: expect.any(String) } })).dialog.id;
  };
  const first = await dialogAfter("[shell]");
  expect((await fleet.json(["agent", "answer", "a", "9"])).error).toMatchObject({
    code: "bad_choice",
    message: expect.stringContaining("3. No"),
  });
  await fleet.ok(["agent", "answer", "a", "2", "--dialog", first]);

  await dialogAfter("[shell]");
  expect((await fleet.json(["agent", "answer", "a", "1", "--dialog", first])).error.code).toBe("dialog_changed");
  await fleet.ok(["agent", "answer", "a", "no", "--text", "try another way"]);
  await dialogAfter("[ask]");
  await fleet.ok(["agent", "answer", "a", "--text", "a flat file"]);
  await agent.becomes("done");
  expect((await agent.log("answer")).map(({ choice }) => choice)).toEqual([
    "Yes, and always allow it",
    null,
    "a flat file",
  ]);
  expect(await agent.prompts()).toEqual(["[shell]", "[shell]", "try another way", "[ask]"]);
  expect((await fleet.radar(["agent", "read", "a", "--source", "answer"])).stdout).toBe("Using a flat file\n");
});

test("a job prints its answer, exits truthfully and leaves nothing behind", async () => {
  const fleet = startFleet();
  const job = (prompt, ...more) => fleet.radar(["launch", "claude", "--prompt", prompt, "--wait", "--rm", ...more]);
  const interrupted = job("[hang]", "--name", "cut");
  const [good, failed, blocked, late] = await Promise.all([
    job("hello"),
    job("[error]"),
    job("[shell]"),
    job("[hang]", "--timeout", "500"),
  ]);
  expect(good).toEqual({ status: 0, stdout: "PONG\n", stderr: "" });
  expect(failed).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("scripted failure") });
  expect(blocked).toMatchObject({ status: 1, stderr: expect.stringContaining("touch approved") });
  expect(late).toMatchObject({ status: 1, stderr: expect.stringContaining("Timed out") });
  await fleet.agent("cut").becomes("working");
  interrupted.child.kill("SIGTERM");
  expect((await interrupted).status).toBe(143);
  expect([await fleet.agents(), (await fleet.ok(["pane", "list"])).panes]).toEqual([[], []]);
});

test("read has the visible screen, the history, and the history unwrapped", async () => {
  const fleet = startFleet();
  const long = "w".repeat(300);
  await fleet.ok(["launch", "sh", "--name", "a", "--", "-c", `seq 100; echo ${long}; read line`]);
  const read = async (...flags) => (await fleet.ok(["agent", "read", "a", ...flags])).text.split("\n");
  expect(await read("--source", "visible")).not.toContain("1");
  expect((await read("--source", "recent"))[0]).toBe("1");
  expect(await read("--source", "recent", "--lines", "1")).toEqual(["w".repeat(60)]);
  expect(await read("--source", "recent-unwrapped", "--lines", "2")).toEqual(["100", long]);
  expect((await fleet.json(["agent", "read", "a", "--source", "answer"])).error.code).toBe("no_answer");
});
