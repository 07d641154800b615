import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { frame } from "../../src/setup/demo/scripted-screen.ts";
import { currentPlatform } from "../../src/system/processes/platform.ts";
import { startFleet } from "../support/fleet.ts";

const RULE = "─".repeat(46);
const BOX = [RULE, "❯ ", RULE];

test.each(["hooks,status", "hooks", "status", "none"])(
  "turns, dialogs, Esc and errors read right by: %s",
  async (witnesses) => {
    const fleet = startFleet();
    const agent = await fleet.launch("a", { witnesses });
    const { statesOf } = await fleet.subscribe();

    await agent.order({ prompt: "[hang]" });
    await agent.becomes({ state: "working", turn: 1 });
    await agent.order({ permission: { command: "npm publish", toolMs: 60_000 } });
    const blocked = await agent.becomes({
      state: "blocked",
      reason: "permission",
      detail: "wants to run: npm publish",
      dialog: { id: expect.any(String) },
    });
    expect(blocked.dialog.choices).toEqual(["Yes", "Yes, and always allow it", "No"]);
    await agent.type("Enter");
    await agent.becomes({ state: "working", dialog: null });
    await agent.order({ finish: {} });
    await agent.becomes({ state: "done", reason: null, turn: 1 });

    await agent.order({ prompt: "[shell]" });
    await agent.becomes({ state: "blocked", dialog: { id: expect.any(String) } });
    await agent.type("Escape");
    await agent.becomes({ state: "idle", turn: 2 });

    await agent.order({ prompt: "[hang]" });
    await agent.becomes("working");
    await agent.type("Escape");
    await agent.becomes({ state: "idle", turn: 3 });
    expect(statesOf("a").filter((state) => state === "done" || state === "unknown")).toEqual(["done"]);

    await agent.order({ prompt: "[error 600]" });
    await agent.becomes({ state: "done", reason: "error", detail: expect.stringContaining("400 scripted failure") });
  },
);

test("done comes once, after the last subagent and the parent's turn", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "hooks" });
  const { statesOf } = await fleet.subscribe();
  const task = (id) => ({ id, type: "subagent", status: "running" });
  await agent.order({ hook: ["UserPromptSubmit", { prompt: "delegate" }] });
  for (const id of ["one", "two"]) await agent.order({ hook: ["SubagentStart", { agent_id: id }] });
  await agent.order({ hook: ["Stop", { background_tasks: [task("one"), task("two")] }] });
  await agent.order({ hook: ["SubagentStop", { agent_id: "one" }] });
  await agent.becomes({ state: "working", subagents: 1 });

  await agent.order({ hook: ["SubagentStop", { agent_id: "two" }] });
  await agent.order({ hook: ["UserPromptSubmit", { prompt: "<task-notification>" }] });
  await agent.order({ hook: ["Stop", { background_tasks: [] }] });
  await agent.becomes({ state: "done", turn: 1 });
  await expect.poll(() => statesOf("a")).toEqual(["idle", "working", "done"]);
});

test("a background command is counted beside done, and the idle reminder blocks nothing", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "hooks" });
  await agent.order({ prompt: "[hang]" });
  await agent.order({ finish: { background_tasks: [{ id: "dev", type: "shell", status: "running" }] } });
  await agent.becomes({ state: "done", background: 1 });
  await agent.order({ hook: ["Notification", { notification_type: "idle_prompt" }] });
  await agent.order({ hook: ["Stop", { model: "after-the-reminder", background_tasks: [] }] });
  await agent.becomes({ state: "done", model: "after-the-reminder", turn: 1 });
});

test("a spinner over a long custom status line, with no hint and no hooks, is working", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "none" });
  fleet.tmux("radar", "resize-window", "-t", "project:a", "-x", "47", "-y", "24");
  const status = Array.from({ length: 9 }, (_, line) => `  status line ${line}`);
  await agent.order({ screen: ["✶ Pondering… (6s · ↓ 10 tokens)", "", ...BOX, ...status] });
  await agent.becomes("working");
});

test("a late tool hook leaves a dialog blocked, and a silent tool after the answer is working", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "hooks" });
  await agent.order({ prompt: "[hang]", permission: { command: "make", toolMs: 20_000 } });
  await agent.becomes({ state: "blocked", dialog: { id: expect.any(String) } });
  await agent.order({ hook: ["PreToolUse", { tool_name: "Bash", tool_input: { command: "make" }, model: "late" }] });
  await agent.becomes({ model: "late" });
  expect(await agent.lookedAt()).toBe("blocked");
  await agent.type("Enter");
  await agent.becomes({ state: "working", detail: "Bash: make" });
});

test.each(["hooks,status", "none"])(
  "a usage limit blocks, with its reset time, and holds prompts (%s)",
  async (witnesses) => {
    const fleet = startFleet();
    const agent = await fleet.launch("a", { witnesses });
    await agent.order({ prompt: "[limit Dec 31 at 3pm (UTC)]" });
    await agent.becomes({ state: "blocked", reason: "usage-limit", detail: expect.stringContaining("3pm") });
    expect(await fleet.json(["agent", "wait", "a"])).toMatchObject({ status: 1, wait: { state: "blocked" } });
    expect((await fleet.ok(["agent", "prompt", "a", "later"])).delivery).toMatchObject({
      status: "queued",
      reason: "usage-limit",
    });
    expect(await agent.input()).toBe("");
  },
);

test("a headless child's hooks change nothing of its parent", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "hooks" });
  await agent.order({ prompt: "[hang]" });
  const before = await agent.becomes("working");
  const [{ args }] = await agent.log("start");
  await agent.order({ run: `claude ${args.join(" ")} -p child; touch "$HOME/child-ended"` });
  await expect.poll(() => readdirSync(fleet.home)).toContain("child-ended");
  await agent.order({ hook: ["PostToolUse", { model: "after-the-child" }] });
  expect(await agent.becomes({ model: "after-the-child" })).toMatchObject({
    state: "working",
    turn: 1,
    session_id: before.session_id,
  });
});

test("what happened while the daemon was down is replayed, and the spool is emptied", async () => {
  const fleet = startFleet();
  const names = ["finishes", "blocks", "escapes", "crashes", "vanishes"];
  const agents = await Promise.all(names.map((name) => fleet.launch(name, { witnesses: "hooks" })));
  const [finishes, blocks, escapes, crashes] = agents;
  for (const agent of agents) await agent.order({ prompt: "[hang]" });
  const before = await Promise.all(agents.map((agent) => agent.becomes("working")));
  await fleet.killDaemon();

  await finishes.order({ finish: {} });
  await blocks.order({ permission: { command: "rm -r build", toolMs: 0 } });
  fleet.tmux("radar", "send-keys", "-t", "project:escapes", "Escape");
  await crashes.order({ exit: 7 });
  fleet.tmux("radar", "kill-window", "-t", "project:vanishes");
  await expect.poll(() => readdirSync(join(fleet.state, "spool")).join()).toContain(".7.ended");

  await fleet.startDaemon();
  const wanted = [
    { state: "done" },
    { state: "blocked" },
    { state: "idle" },
    { state: "exited", exit: { code: 7 } },
    { state: "lost" },
  ];
  for (const [index, agent] of agents.entries())
    await agent.becomes({ ...wanted[index], id: before[index].id, turn: 1 });
  expect((await escapes.get()).pid).toBe(before[2].pid);
  await expect.poll(() => readdirSync(join(fleet.state, "spool"))).toEqual([]);
});

test("a spool that fills while the daemon is down stays bounded, and leaves no old state behind", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "hooks" });
  await agent.get();
  await fleet.killDaemon();
  await agent.order({ hook: ["UserPromptSubmit", { prompt: "x" }] });
  await agent.order({ hook: ["SubagentStart", { agent_id: "one" }] });
  const spool = join(fleet.state, "spool");
  fleet.script("fill", `for n in $(seq 1000); do : > ${spool}/$n.junk; done`);
  await agent.order({ run: "fill" });
  await expect.poll(() => readdirSync(spool).length).toBe(1002);
  await agent.order({ hook: ["Stop", { background_tasks: [] }] });
  expect(readdirSync(spool).filter((name) => !name.endsWith(".junk"))).toHaveLength(3);

  await fleet.startDaemon();
  await agent.becomes({ state: expect.stringMatching(/idle|done/), subagents: 0 });
});

test.each(["linux", "macos"])(
  "agents started by hand are recognised, and end with their process (%s)",
  async (platform) => {
    const fleet = startFleet({ env: { RADAR_PLATFORM: platform } });
    fleet.script("wrapped", 'claude "$@"; echo back');
    fleet.script("cursor-agent", "sleep 600");
    const launched = await fleet.launch("launched", { witnesses: "hooks" });
    await launched.order({ prompt: "hello" });
    await launched.becomes({ state: "done", session_id: expect.any(String) });

    const lines = ["claude", `node ${fleet.bin}/claude`, "wrapped", "cursor-agent", "sleep 600", "claude --version"];
    for (const [index, line] of lines.entries()) {
      fleet.tmux("radar", "new-window", "-d", "-t", "project:", "-n", `w${index}`, "-c", fleet.project);
      fleet.tmux("radar", "send-keys", "-t", `project:w${index}`, line, "Enter");
    }
    const byTab = async () => (await fleet.agents()).map(({ tab, kind, state }) => `${tab} ${kind} ${state}`).sort();
    const found = ["launched claude done", "w0 claude idle", "w1 claude idle", "w2 claude idle", "w3 cursor unknown"];
    await expect.poll(byTab).toEqual(found);

    const byHand = fleet.agent((await fleet.agents()).find(({ tab }) => tab === "w2").name);
    await byHand.order({ prompt: "[hang]" });
    await byHand.becomes("working");
    await byHand.order({ exit: 0 });
    await byHand.becomes({ state: "exited", recoverable: false });
    expect(fleet.tmux("radar", "capture-pane", "-p", "-t", "project:w2")).toContain("back");
  },
);

test("a launched shell is a plain agent, and takes the kind of an agent run inside it", async () => {
  const fleet = startFleet();
  expect((await fleet.ok(["launch", "sh", "--name", "shell"])).agent).toMatchObject({ kind: "sh", state: "unknown" });
  const agent = fleet.agent("shell");
  await agent.type("claude", "Enter");
  await agent.becomes({ kind: "claude", state: "idle" });
  const { pid } = await agent.get();
  process.kill(pid, "SIGSTOP");
  await agent.becomes("unknown");
  expect((await fleet.json(["agent", "prompt", "shell", "touch marker"])).delivery.status).toBe("refused");
  // The shell says nothing of this until its next prompt.
  process.kill(pid, "SIGKILL");
  await agent.becomes({ kind: "sh", state: "unknown" });
  expect(await fleet.agents()).toHaveLength(1);
});

test("a paused agent that goes on without drawing is read again", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "none" });
  const { pid } = await agent.get();
  process.kill(pid, "SIGSTOP");
  await expect.poll(() => currentPlatform().processes.info(pid).state).toBe("stopped");
  expect((await fleet.json(["agent", "prompt", "a", "hello"])).delivery).toMatchObject({ reason: "unknown" });
  process.kill(pid, "SIGCONT");
  await agent.becomes("idle");
});

test("drawing through /dev/tty, which no watch reports, is noticed too", async () => {
  const fleet = startFleet();
  const draw = (...rows) => `printf '\\033[H\\033[2J${rows.join("\\n")}' >/dev/tty`;
  fleet.script(
    "claude",
    `stty -echo; ${draw(...BOX, "  ? for shortcuts")}; read line; ${draw(...BOX, "  esc to interrupt")}; read line`,
  );
  const agent = await fleet.launch("a");
  await agent.type("Enter");
  await agent.becomes("working");
});

test("explain names the witness that decided", async () => {
  const fleet = startFleet();
  await fleet.launch("a");
  const { state, evidence } = await fleet.ok(["agent", "explain", "a"]);
  expect(state).toBe("idle");
  expect(evidence.map(({ source, decided }) => [source, decided])).toEqual([
    ["process", false],
    ["status", true],
    ["hook", false],
    ["screen", false],
  ]);
});

test("a spinner that only turns is seldom read, and a dialog is seen although the agent draws on", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "none" });
  fleet.tmux("radar", "set", "-g", "@looks", "-", ";", "set-hook", "-g", "after-capture-pane", "set -ga @looks x");
  const isSpared = async () => {
    let last = { looks: "", at: 0 };
    const unreadMs = () => {
      const looks = fleet.tmux("radar", "show", "-gv", "@looks");
      if (looks !== last.looks) last = { looks, at: Date.now() };
      return Date.now() - last.at;
    };
    if (currentPlatform().processes.written) await expect.poll(unreadMs, { interval: 50 }).toBeGreaterThan(500);
  };
  const dialog = [RULE, " Bash command", " Do you want to proceed?", " ❯ 1. Yes", "   2. No", "", " esc to cancel"];
  await agent.order({ prompt: "[hang]" });
  await agent.becomes("working");
  await isSpared();
  await agent.order({ screen: dialog });
  await agent.becomes("blocked");
  await agent.order({ screen: null });
  await agent.becomes("working");

  // Even one whose frames are as long as the spinner's, to the byte.
  const bytesOf = (rows) => Buffer.byteLength(frame(rows));
  const room = bytesOf((await agent.screen()).replace(/^❯$/m, "❯ ").split("\n")) - bytesOf(dialog);
  await isSpared();
  await agent.order({ screen: [`${"\0".repeat(room)}${RULE}`, ...dialog.slice(1)] });
  await agent.becomes("blocked");
});
