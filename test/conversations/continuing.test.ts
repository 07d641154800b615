import { chmodSync, existsSync, mkdirSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { connectTools } from "../orchestration/client.ts";
import { startRuns, UNTIL_FIXED } from "../runs/rig.ts";
import { SCRIPTED, startFleet } from "../support/fleet.ts";
import { Folder, LINES, startRepository } from "../worktrees/repo.ts";

const witnesses = "hooks,status,messages";
const names = async (fleet) => (await fleet.agents()).map(({ name }) => name).sort();
const say = async (fleet, agent, text) => (await fleet.call("radar.agent.prompt", { agent, text })).delivery;
const BRIEFING = expect.stringMatching(/^Hand-off: .*You are taking over/);

async function talker(fleet, name, { args = [], ...options } = {}) {
  const agent = await fleet.launch(name, {
    witnesses,
    args: ["--prompt", "find the walrus", "--wait", ...args],
    ...options,
  });
  await agent.becomes({ last_prompt: "find the walrus" });
  return agent;
}

/** One that is blocked, with two prompts queued. */
async function stuck(fleet, quirks) {
  const old = await talker(fleet, "old", { quirks });
  await say(fleet, "old", "[hang]");
  const queued = [await say(fleet, "old", "one"), await say(fleet, "old", "two")];
  await old.order({ permission: { command: "rm x", toolMs: 0 } });
  await old.becomes({ state: "blocked", queued: 2 });
  return { old, queued };
}

/** The briefing quotes `[hang]`, so the new agent is at work until it is told to finish. */
async function expectWorkPassed(fleet, queued) {
  const next = fleet.agent("new");
  await next.becomes("working");
  await next.order({ finish: {} });
  await next.becomes({ state: "done", queued: 0, turn: 3 });
  expect(await next.prompts()).toEqual([BRIEFING, "one", "two"]);
  for (const { id } of queued)
    expect((await fleet.call("radar.op.get", { id })).operation).toMatchObject({ outcome: "completed", target: "new" });
  await fleet.agent("old").becomes({ state: "exited", reason: "stopped", queued: 0 });
}

test("a conversation is resumed in its own home and directory, and never twice", async () => {
  const fleet = startFleet();
  const [cwd, home] = [join(fleet.home, "work"), join(fleet.home, "account")];
  mkdirSync(cwd);
  const { session_id: id } = await (await talker(fleet, "a", { cwd, env: { CLAUDE_CONFIG_DIR: home } })).get();
  const resume = (...flags) => fleet.json(["history", "resume", id, ...flags]);
  expect(await resume()).toMatchObject({ status: 0, how: "running", agent: { name: "a" } });
  await fleet.ok(["stop", "a"]);
  expect(await resume()).toMatchObject({ status: 0, how: "started", agent: { name: "a", session_id: id } });
  await fleet.ok(["stop", "a"]);
  await fleet.ok(["agent", "forget", "a"]);

  // A terminal that is not in any tmux that Radar watches.
  const terminal = await fleet.openTerminal();
  terminal.run(`CLAUDE_CONFIG_DIR=${home} claude --resume ${id}`);
  await terminal.shows("for shortcuts");
  expect((await resume()).error).toMatchObject({ code: "already_running", message: expect.stringMatching(/pid \d+/) });
  terminal.run("/exit");
  await terminal.shows("ready$");

  fleet.script("claude", "exit 3");
  expect((await resume()).error.code).toBe("agent_exited");
  expect(await names(fleet)).toEqual([]);
  rmSync(join(fleet.bin, "claude"));
  symlinkSync(SCRIPTED, join(fleet.bin, "claude"));

  const both = await Promise.all([resume(), resume()]);
  expect(both.map(({ how }) => how).sort()).toEqual(["launched", "running"]);
  expect(await fleet.agent("claude").log("start")).toMatchObject([
    { cwd, session: id, env: { CLAUDE_CONFIG_DIR: home } },
  ]);

  await fleet.ok(["stop", "claude"]);
  rmSync(cwd, { recursive: true });
  expect((await resume()).error.message).toMatch(/has gone.*mkdir.*--cwd DIR/);
  expect((await resume("--cwd", fleet.project)).agent).toMatchObject({ cwd: fleet.project, state: "idle" });
});

test("a fork's worktree has the original's commits and uncommitted work, and merges as any other", async () => {
  const files = { "a.txt": LINES, "gone.txt": "1", "kept.txt": "2", "dir/x": "3", file: "4", "run.sh": "5" };
  const { fleet, main } = startRepository({ ...files, ".gitignore": "*.local\n" });
  const agent = await talker(fleet, "a", { args: ["--worktree", "--model", "big", "--", "--verbose"] });
  const { cwd, session_id } = await agent.get();
  const original = new Folder(fleet, cwd);
  original.commit({ "committed.txt": "c\n" });
  original.write({ "a.txt": "staged\n", "new.txt": "n\n" }).git("add", "--all");
  original.git("rm", "--quiet", "--cached", "kept.txt");
  for (const name of ["gone.txt", "dir", "file"]) rmSync(join(cwd, name), { recursive: true });
  original.write({ "a.txt": "unstaged\n", "file/inside": "f", "é\n*.bin": "\0\xff", "x.local": "ignored" });
  symlinkSync("a.txt", join(cwd, "dir"));
  chmodSync(join(cwd, "run.sh"), 0o755);
  const stateOf = (folder) =>
    [["status", "--porcelain=v2", "-uall"], ["diff"], ["diff", "--cached"], ["rev-parse", "HEAD"]].map((args) =>
      folder.git("--no-optional-locks", ...args),
    );
  const before = stateOf(original);
  const index = original.git("rev-parse", "--path-format=absolute", "--git-path", "index");
  const written = statSync(index).mtimeMs;
  await say(fleet, "a", "[hang]");

  const forked = await fleet.ok(["agent", "fork", "a", "--worktree"]);
  const copy = new Folder(fleet, forked.agent.cwd);
  expect(statSync(index).mtimeMs).toBe(written);
  expect([stateOf(copy), stateOf(original)]).toEqual([before, before]);
  expect([readlinkSync(join(copy.path, "dir")), existsSync(join(copy.path, "x.local"))]).toEqual(["a.txt", false]);
  expect(await agent.get()).toMatchObject({ state: "working", session_id });

  const fork = fleet.agent("a-fork");
  await fork.get();
  await fleet.ok(["restart", "a-fork"]);
  const [, again] = await fork.log("start");
  expect(again.args.slice(-5)).toEqual(["--model", "big", "--verbose", "--resume", forked.agent.session_id]);
  expect(forked.agent.session_id).not.toBe(session_id);

  await fleet.ok(["worktree", "merge", "a-fork"]);
  expect([main.read("committed.txt"), main.read("a.txt"), main.read("file/inside")]).toEqual([
    "c\n",
    "unstaged\n",
    "f",
  ]);
});

test("a fork that fails leaves no agent, worktree or branch", async () => {
  const { fleet, main } = startRepository();
  await fleet.launch("mute", { witnesses });
  expect((await fleet.json(["agent", "fork", "mute"])).error.message).toContain("no conversation yet");
  await talker(fleet, "a", { args: ["--worktree"] });
  new Folder(fleet, (await fleet.agent("a").get()).cwd).commit({ "b.txt": "b" });
  const branches = main.git("branch");
  const fork = async (...flags) => (await fleet.json(["agent", "fork", "a", "--worktree", ...flags])).error.code;
  expect([await fork("--name", "mute"), await fork("--prompt", "/clear")]).toEqual(["name_taken", "bad_prompt"]);
  fleet.script("claude", "echo broken >&2; exit 3");
  expect(await fork()).toBe("cannot_fork");
  fleet.script("claude", `[ "$1" = -p ] && exec ${SCRIPTED} "$@"; exit 3`);
  expect(await fork()).toBe("agent_exited");
  expect([await names(fleet), main.git("branch")]).toEqual([["a", "mute"], branches]);
  expect((await fleet.ok(["worktree", "list"])).worktrees).toHaveLength(1);
});

test("a hand-off loses nothing to an agent that fails, a trust dialog, or a daemon that is killed", async () => {
  const fleet = startFleet();
  const { old, queued } = await stuck(fleet);
  fleet.script("codex", "exit 3");
  expect((await fleet.json(["agent", "handoff", "old", "codex"])).error.code).toBe("agent_exited");
  expect((await fleet.json(["agent", "handoff", "old", "sleep"])).error.code).toBe("cannot_hand_off");
  expect(await names(fleet)).toEqual(["old"]);

  const handOff = (name) =>
    fleet.json(["agent", "handoff", "old", "claude", "--name", name], { env: { SCRIPTED_QUIRKS: "trust" } });
  expect(await handOff("wary")).toMatchObject({ status: 0, pending: true, agent: { reason: "trust" } });
  expect((await handOff("twice")).error.message).toContain("under way");
  await fleet.agent("wary").type("1");
  await fleet.agent("wary").becomes("exited");
  expect(await old.get()).toMatchObject({ state: "blocked", queued: 2 });

  await handOff("new");
  await fleet.killDaemon();
  await fleet.startDaemon();
  const last = fleet.call("radar.agent.wait", { agent: "old", delivery: queued[1].id });
  await fleet.agent("new").type("2");
  await expectWorkPassed(fleet, queued);
  expect(await last).toMatchObject({ wait: { outcome: "reached", state: "done" }, delivery: { agent: "new" } });
});

test.each(["as the old agent is stopped", "as the briefing is pasted"])(
  "a hand-off outlasts a crash %s",
  async (when) => {
    const fleet = startFleet();
    const isStopping = when.includes("stopped");
    const { old, queued } = await stuck(fleet, isStopping ? "ignore-term" : undefined);
    const { pid } = fleet.daemonRecord();
    const crash = fleet.script("crash", `mkdir "$HOME/crashed" 2>/dev/null && kill -9 ${pid}; true`);
    if (!isStopping) fleet.tmux("radar", "set-hook", "-g", "after-paste-buffer", `run-shell ${crash}`);
    const asked = fleet
      .call("radar.agent.handoff", { agent: "old", kind: "claude", name: "new", env: fleet.env })
      .catch(() => "cut off");
    if (isStopping) {
      await expect.poll(() => old.log("term")).toHaveLength(1);
      await fleet.killDaemon();
      await old.order({ exit: 0 });
    }
    expect(await asked).toBe("cut off");
    await fleet.startDaemon();
    await expectWorkPassed(fleet, queued);
  },
);

test("a hand-off passes on the worktree, the parent and the workers", async () => {
  const { fleet } = startRepository();
  const boss = await fleet.launch("boss", { args: ["--orchestrator"] });
  const tools = await connectTools(fleet, { as: boss });
  const worker = await tools.spawn("worker", "[hang]", { worktree: true });
  await worker.becomes("working");
  await fleet.ok(["agent", "handoff", "worker", "claude", "--name", "worker2"]);
  expect((await fleet.ok(["worktree", "list"])).worktrees).toMatchObject([{ name: "worker2" }]);
  await expect.poll(() => boss.prompts()).toEqual([expect.stringMatching(/worker2.*taken over the work of worker/)]);

  const { agent, from } = await fleet.ok(["agent", "handoff", "boss", "claude", "--name", "boss2"]);
  expect([agent.lineage, from.lineage.workers]).toMatchObject([
    { orchestrator: true, workers: [{ name: "worker2" }] },
    [],
  ]);
  await fleet.killDaemon();
  await fleet.startDaemon();
  expect([(await worker.get()).parent, (await fleet.agent("worker2").get()).parent]).toEqual([null, agent.id]);
  await fleet.agent("worker2").order({ finish: {} });
  await expect
    .poll(() => fleet.agent("boss2").prompts())
    .toEqual([BRIEFING, expect.stringMatching(/worker2.*finished/)]);
});

test("a Run's agent is handed off only once the Run has ended, with its failing check", async () => {
  const { fleet, start } = startRuns();
  const run = await start(`goal = "Fix it"\nagent = "claude"\n${UNTIL_FIXED}`);
  const [{ name }] = await run.atWork();
  await run.becomes({ attempts: [{ rounds: [{ passed: false }] }] });
  const rehearse = () => fleet.json(["agent", "handoff", name, "codex", "--dry-run"]);
  expect((await rehearse()).error.message).toContain(`radar run cancel ${run.id}`);
  await fleet.ok(["run", "cancel", run.id]);
  await run.becomes("cancelled");
  expect((await rehearse()).briefing).toMatch(/Check of Run \S+ \(failed\): sh check\.sh\n<output>\nno fix /);
});

test("another host's agent is forked and handed off there, from the palette too", async () => {
  const [here, there] = startFleets();
  await talker(there, "a");
  await addByCommand(here, "box", there);
  const terminal = await here.openTerminal({ columns: 120 });
  terminal.run("radar");
  await terminal.shows("find the walrus");
  terminal.press(":");
  await terminal.shows("Commands");
  terminal.press("-l", "agent fork box/a");
  await terminal.shows("Start a second agent");
  terminal.press("Enter");
  await terminal.shows("Forked as box/a-fork");
  const handed = await here.ok(["agent", "handoff", "box/a", "claude", "--name", "b"]);
  expect(handed).toMatchObject({ agent: { name: "box/b" }, from: { name: "box/a" }, delivery: { agent: "box/b" } });
  expect(await there.agent("b").prompts()).toEqual([expect.stringContaining("find the walrus")]);
});

test("a sleeping agent is forked asleep, woken by a resume, and handed off with its title", async () => {
  const fleet = startFleet();
  const agent = await talker(fleet, "a");
  const { session_id } = await agent.get();
  await fleet.ok(["agent", "sleep", "a"]);
  expect((await fleet.ok(["agent", "fork", "a"])).agent).toMatchObject({
    state: "idle",
    last_prompt: "find the walrus",
  });
  expect((await fleet.json(["agent", "continue", "a"])).error.code).toBe("not_limited");
  expect((await agent.get()).asleep).toBe(true);
  expect(await fleet.ok(["history", "resume", session_id])).toMatchObject({
    how: "started",
    agent: { name: "a", asleep: false, title: "find the walrus" },
  });
  await fleet.ok(["agent", "sleep", "a"]);
  const env = { SCRIPTED_WITNESSES: witnesses };
  const { from } = await fleet.ok(["agent", "handoff", "a", "claude", "--name", "b"], { env });
  expect(from).toMatchObject({ state: "exited", asleep: false });
  await fleet.agent("b").becomes({ state: "done", title: expect.stringContaining("find the walrus") });
});

test("a fork that a crash cuts short claims nothing, leaves its worktree listed, and can be made again", async () => {
  const { fleet, main } = startRepository();
  await talker(fleet, "a");
  main.write({ "draft.txt": "x" });
  fleet.script(
    "claude",
    `[ "$1" = -p ] && mkdir "$HOME/once" && kill -9 ${fleet.daemonRecord().pid}; exec ${SCRIPTED} "$@"`,
  );
  expect((await fleet.radar(["agent", "fork", "a", "--worktree"])).stderr).toContain("may or may not have happened");
  const { agent } = await fleet.ok(["agent", "fork", "a", "--worktree"]);
  expect([new Folder(fleet, agent.cwd).read("draft.txt"), main.read("draft.txt")]).toEqual(["x", "x"]);
  expect((await fleet.ok(["worktree", "list"])).worktrees).toHaveLength(2);
});
