import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { SCRIPTED, startFleet } from "../support/fleet.ts";
import { isAlive, tokenOf } from "../support/processes.ts";
import { startUserServer } from "../support/user-tmux.ts";
import { startRepository } from "../worktrees/repo.ts";

async function rested(fleet, name = "a", options = {}) {
  const agent = await fleet.launch(name, options);
  await fleet.ok(["agent", "prompt", name, "first", "--wait"]);
  await agent.becomes("done");
  return agent;
}

async function asleep(fleet, name = "a", options = {}) {
  const agent = await rested(fleet, name, options);
  await fleet.call("radar.agent.sleep", { agent: name });
  return agent;
}

const prompt = async (fleet, text, more = {}) =>
  (await fleet.call("radar.agent.prompt", { agent: "a", text, ...more })).delivery;
const receipt = async (fleet, { id }) => (await fleet.call("radar.op.get", { id })).operation.delivery;
const whyNot = (fleet, agent = "a") =>
  fleet.call("radar.agent.sleep", { agent }).then(
    () => "slept",
    ({ message }) => message,
  );

test("it keeps its row, its state and its screen, makes no notice, and wakes for a prompt", async () => {
  const fleet = startFleet();
  const agent = await rested(fleet);
  const { pid, since, session_id } = await agent.get();
  await expect
    .poll(() => readFileSync(join(fleet.home, "desktop.log"), { encoding: "utf8", flag: "a+" }))
    .toContain("done");
  const { statesOf, announced } = await fleet.subscribe();

  const { agent: row } = await fleet.ok(["agent", "sleep", "a"]);
  expect(row).toMatchObject({ asleep: true, state: "done", since, pid: null, exit: null, recoverable: false });
  expect(isAlive(pid)).toBe(false);
  expect(await agent.screen()).toContain("PONG");
  expect((await fleet.call("radar.screen.peek", { agent: "a" })).peek.text).toContain("PONG");
  expect((await fleet.radar(["ls"])).stdout).toContain("done (asleep)");
  expect((await fleet.call("radar.agent.wait", { agent: "a" })).wait).toMatchObject({
    outcome: "reached",
    state: "done",
  });
  expect((await fleet.call("radar.agent.explain", { agent: "a" })).sleep).toContain("asleep");
  expect((await fleet.call("radar.agent.recover")).agents).toEqual([]);
  expect((await fleet.call("radar.agent.interrupt", { agent: "a" })).agent.asleep).toBe(true);
  await expect(fleet.call("radar.agent.answer", { agent: "a", choice: "yes" })).rejects.toThrow("asleep");
  await expect(fleet.call("radar.agent.forget", { agent: "a" })).rejects.toThrow("asleep");
  expect(await whyNot(fleet)).toBe("slept");
  expect(statesOf("a")).toEqual(["done"]);

  expect((await fleet.ok(["agent", "wake", "a"])).agent).toMatchObject({ asleep: false, state: "done", session_id });
  await fleet.call("radar.agent.sleep", { agent: "a" });
  expect((await fleet.call("radar.agent.dismiss", { agent: "a" })).agent).toMatchObject({
    asleep: true,
    state: "idle",
  });
  expect(announced()).toEqual([]);

  expect(await prompt(fleet, "second", { if_busy: "refuse" })).toMatchObject({ status: "accepted", turn: 2 });
  expect((await agent.log("prompt")).at(-1)).toMatchObject({ prompt: "second", session: session_id });
});

test("each thing that its process would take with it keeps it awake, and explain says which", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const { sleep } = await fleet.call("radar.agent.explain", { agent: "a" });
  expect(sleep).toContain("no saved conversation");
  await prompt(fleet, "[hang]");
  await prompt(fleet, "next");
  expect(await whyNot(fleet)).toMatch(/it is working, and it has 1 queued prompt/);
  await fleet.call("radar.agent.interrupt", { agent: "a" });
  await agent.becomes({ state: "done", queued: 0 });

  await agent.type("-l", "half a thought");
  await expect.poll(() => agent.screen()).toContain("half a thought");
  expect((await fleet.radar(["agent", "explain", "a"])).stdout).toContain("unsent draft");
  await agent.type("C-u");
  await expect.poll(() => agent.screen()).not.toContain("half a thought");

  const terminal = await fleet.openTerminal();
  await terminal.run("radar attach a");
  await terminal.shows("PONG");
  expect(await whyNot(fleet)).toContain("attached");
  await terminal.press("C-q");

  await agent.order({ run: "exec sleep 60" });
  await expect
    .poll(async () => (await fleet.call("radar.agent.explain", { agent: "a" })).sleep)
    .toContain("background job");
  expect((await agent.get()).asleep).toBe(false);
});

test("an attach wakes it, and so does a hop to the next that needs you", async () => {
  const fleet = startFleet();
  const [agent, other] = [await asleep(fleet), await asleep(fleet, "b")];
  const terminal = await fleet.openTerminal();
  await terminal.run("radar attach a");
  await agent.becomes({ asleep: false, state: "idle" });
  await terminal.shows("for shortcuts");
  await terminal.press("C-]");
  await other.becomes({ asleep: false, state: "idle" });
});

test("a prompt that comes as it falls asleep goes in once", async () => {
  const fleet = startFleet();
  const agent = await rested(fleet, "a", { quirks: "ignore-term" });
  const { pid } = await agent.get();
  const falling = whyNot(fleet);
  await expect.poll(async () => (await fleet.call("radar.agent.explain", { agent: "a" })).sleep).toContain("falling");
  const sent = prompt(fleet, "second");
  await agent.becomes({ queued: 1 });
  process.kill(pid, "SIGKILL");
  expect(await falling).toBe("slept");
  expect(await sent).toMatchObject({ status: "accepted" });
  expect(await agent.prompts()).toEqual(["first", "second"]);
});

test("it sleeps through a reboot, names the variables that are lost, and holds the prompt until a person agrees", async () => {
  const fleet = startFleet();
  const agent = await asleep(fleet, "a", { env: { DEPLOY_KEY: "s3cret-value", KITTY_PID: "7" } });
  await fleet.killDaemon();
  await fleet.killServer("radar").catch(() => {});
  await fleet.startDaemon();
  expect(await agent.get()).toMatchObject({ asleep: true, state: "done" });
  expect(() => execFileSync("grep", ["-r", "s3cret-value", fleet.state])).toThrow();

  const held = await prompt(fleet, "second");
  expect(held).toMatchObject({ status: "queued", reason: "wake", message: expect.stringContaining("DEPLOY_KEY") });
  expect(held.message).not.toContain("KITTY");
  expect(await agent.get()).toMatchObject({ asleep: true, state: "blocked", reason: "wake" });

  const other = await fleet.launch("b");
  const env = { RADAR_RUN_ID: await tokenOf(other) };
  expect((await fleet.json(["start", "a"], { env })).error.code).toBe("variables_lost");
  expect((await fleet.ok(["agent", "wake", "a"])).notes.join()).toContain("DEPLOY_KEY");
  await expect.poll(() => receipt(fleet, held)).toMatchObject({ status: "accepted" });
});

test("a wake that fails keeps the prompt, says why, and can be tried again", async () => {
  const fleet = startFleet();
  const agent = await asleep(fleet);
  fleet.script("claude", "echo no such licence; exit 3");
  const held = await prompt(fleet, "second");
  expect(held).toMatchObject({ status: "queued", reason: "wake", message: expect.stringContaining("no such licence") });
  expect(await agent.get()).toMatchObject({ asleep: true, state: "blocked", reason: "wake", queued: 1 });
  expect(await agent.screen()).toContain("PONG");
  rmSync(join(fleet.bin, "claude"));
  symlinkSync(SCRIPTED, join(fleet.bin, "claude"));

  for (const [path, why] of [
    [fleet.project, "not a directory"],
    [join(fleet.home, ".claude/projects"), "transcript has gone"],
  ]) {
    renameSync(path, `${path}.away`);
    await expect(fleet.call("radar.agent.wake", { agent: "a" })).rejects.toThrow(why);
    renameSync(`${path}.away`, path);
  }
  await fleet.ok(["start", "a"]);
  await expect.poll(() => receipt(fleet, held)).toMatchObject({ status: "accepted" });
});

test("a daemon that is killed as an agent falls asleep, or as it wakes, leaves the next to finish", async () => {
  const fleet = startFleet();
  const agent = await rested(fleet, "a", { quirks: "ignore-term" });
  const { pid } = await agent.get();
  void whyNot(fleet);
  await expect.poll(async () => (await fleet.call("radar.agent.explain", { agent: "a" })).sleep).toContain("falling");
  await fleet.killDaemon();
  process.kill(pid, "SIGKILL");
  await fleet.startDaemon();
  await agent.becomes({ asleep: true, state: "done" });

  const gate = join(fleet.home, "gate");
  fleet.script(
    "claude",
    `until [ -e ${gate} ]; do sleep 0.05; done; exec ${process.execPath} ${fleet.home}/claude "$@"`,
  );
  symlinkSync(SCRIPTED, join(fleet.home, "claude"));
  await fleet.ok(["start", "a", "--no-wait"]);
  prompt(fleet, "second").catch(() => {});
  await agent.becomes({ state: "starting", queued: 1, pid: expect.any(Number) });
  await fleet.killDaemon();
  execFileSync("touch", [gate]);
  await fleet.startDaemon();
  await agent.becomes({ asleep: false, state: "done", turn: 2 });
  expect(await agent.prompts()).toEqual(["first", "second"]);
});

test("stopping it, or closing its workspace, ends its sleep", async () => {
  const fleet = startFleet();
  await fleet.launch("b");
  const agent = await asleep(fleet);
  await fleet.call("radar.workspace.rename", { workspace: "project", name: "shop" });
  await expect(fleet.call("radar.workspace.close", { workspace: "shop" })).rejects.toThrow("a (asleep)");
  await fleet.call("radar.workspace.close", { workspace: "shop", force: true });
  expect(await agent.get()).toMatchObject({ asleep: false, state: "exited", reason: "stopped" });
  expect(await prompt(fleet, "second")).toMatchObject({ status: "refused" });
});

test("with [sleep] after, an agent at rest sleeps by itself, and a harness does not", async () => {
  const fleet = startFleet({ config: '[sleep]\nafter = "1s"\n' });
  const agent = await rested(fleet);
  await fleet.call("radar.harness.add", { harness: "h", set: { harness: "claude" } });
  await fleet.ok(["start", "h"]);
  await agent.becomes({ asleep: true, state: "done" });
  expect(await whyNot(fleet, "h")).toContain("harnesses never sleep");
});

test("a sleeping worker is no news to its parent, and its result wakes a sleeping parent", async () => {
  const fleet = startFleet();
  const parent = await rested(fleet);
  const token = await tokenOf(parent);
  await fleet.call("radar.tool.spawn_agent", { from: { token }, kind: "claude", name: "w", prompt: "go" });
  await parent.becomes({ state: "done", turn: 2 });
  expect(await whyNot(fleet)).toContain("workers that are awake (w)");
  expect([await whyNot(fleet, "w"), await whyNot(fleet)]).toEqual(["slept", "slept"]);

  await fleet.call("radar.agent.prompt", { agent: "w", text: "more" });
  await parent.becomes({ asleep: false, state: "done", turn: 3 });
  const news = expect.stringContaining("w finished its turn");
  expect(await parent.prompts()).toEqual(["first", news, news]);
});

test("one that was started by hand leaves its pane, and is the same agent if it is resumed there", async () => {
  const fleet = startFleet();
  const pane = startUserServer(fleet);
  await fleet.startDaemon();
  fleet.tmux("default", "send-keys", "-t", pane, "claude", "Enter");
  await expect.poll(() => fleet.agents()).toMatchObject([{ state: "idle" }]);
  await fleet.ok(["agent", "prompt", "claude", "first", "--wait"]);
  const { agent, notes } = await fleet.call("radar.agent.sleep", { agent: "claude" });
  expect([agent.asleep, notes]).toEqual([true, [expect.stringContaining("started by hand")]]);
  fleet.tmux("default", "send-keys", "-t", pane, `claude --resume ${agent.session_id}`, "Enter");
  await expect.poll(() => fleet.agents()).toMatchObject([{ id: agent.id, asleep: false, state: "idle" }]);
});

test("its work can be merged, and the removal of its worktree stops it", async () => {
  const { fleet, branchOff } = startRepository();
  (await branchOff("a")).commit({ "b.txt": "b" });
  await fleet.ok(["agent", "prompt", "a", "first", "--wait"]);
  await fleet.call("radar.agent.sleep", { agent: "a" });
  await fleet.ok(["worktree", "merge", "a"]);
  await fleet.ok(["worktree", "remove", "a"]);
  expect(await fleet.agent("a").get()).toMatchObject({ asleep: false, reason: "stopped" });
});

test("another host's agent sleeps, and an attach wakes it", async () => {
  const [here, there] = startFleets();
  await rested(there);
  await addByCommand(here, "box", there);
  expect((await here.ok(["agent", "sleep", "box/a"])).agent).toMatchObject({ name: "box/a", asleep: true });
  const terminal = await here.openTerminal();
  await terminal.run("radar attach box/a");
  await terminal.shows("for shortcuts");
  await here.agent("box/a").becomes({ asleep: false });
});
