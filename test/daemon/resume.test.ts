// Launching, adopting and resuming, as on Linux and as on macOS.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startOnHerdr } from "../herdr/rig.ts";
import { SCRIPTED, startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { startUserServer } from "../support/user-tmux.ts";

const lastStart = async (agent) => (await agent.log("start")).at(-1);

async function converse(agent) {
  await agent.becomes({ kind: "claude", state: "idle" });
  await agent.order({ prompt: "hello" });
  return agent.becomes("done");
}

async function adopt(fleet, line) {
  fleet.tmux("default", "send-keys", "-t", startUserServer(fleet), line, "Enter");
  await fleet.startDaemon();
  await expect.poll(() => fleet.agents()).toHaveLength(1);
  return fleet.agent("claude");
}

function storedText({ state }) {
  const files = readdirSync(state, { recursive: true }).map((name) => join(state, name));
  return files.map((file) => (statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file) : "")).join();
}

describe.each(["linux", "macos"])("%s", (platform) => {
  const start = () => startFleet({ env: { RADAR_PLATFORM: platform } });

  test("an agent started by hand comes back with its program, directory, home and flags, and no word of its prompt", async () => {
    const fleet = start();
    const [cwd, folder, home] = ["café", "Application Support", "my claude"].map((name) => join(fleet.home, name));
    for (const path of [cwd, folder]) mkdirSync(path);
    const program = join(folder, "claude");
    symlinkSync(SCRIPTED, program);
    rmSync(join(fleet.bin, "claude"));
    const flags = ["--append-system-prompt", "be brief --verbose"];
    const prompt = "update ci.sh: remove --dangerously-skip-permissions -p";
    const agent = await adopt(
      fleet,
      `cd ${cwd}; CLAUDE_CONFIG_DIR='${home}' TOKEN=hunter2 '${program}' ${flags[0]} '${flags[1]}' '${prompt}'`,
    );
    const { session_id } = await agent.becomes({ cwd, session_id: expect.any(String) });

    await fleet.killServer("default");
    await agent.becomes("lost");
    await fleet.ok(["start", "--all"]);
    expect(await lastStart(agent)).toMatchObject({ cwd, env: { CLAUDE_CONFIG_DIR: home, TOKEN: "hunter2" } });
    expect((await lastStart(agent)).args.slice(2)).toEqual([...flags, "--resume", session_id]);
    await fleet.ok(["stop", "claude"]);
    await fleet.killDaemon();
    expect((await fleet.ok(["start", "claude", "--fresh"])).notes).toEqual([expect.stringMatching(/now: .*TOKEN/)]);
    expect((await lastStart(agent)).args.slice(2)).toEqual(flags);
    expect(storedText(fleet)).not.toContain("hunter2");
  });

  test("a wrapper that only sets variables is run again, and what any other set is named", async () => {
    const fleet = start();
    mkdirSync(join(fleet.project, "sub"));
    const setUp = "export ANTHROPIC_MODEL=big TOKEN=hunter2\nunset API_KEY\ncd sub";
    const env = { ANTHROPIC_MODEL: "small", API_KEY: "billed" };
    fleet.script("plain", `${setUp}\nclaude --verbose "$@"`);
    fleet.script("busy", `${setUp}\necho ran >> ~/ran\nexec claude "$@"`);
    const [plain, busy] = [fleet.agent("plain"), fleet.agent("busy")];
    for (const { name } of [plain, busy]) await fleet.ok(["launch", name, "--", "--model", "x", "a prompt"], { env });
    const [first, second] = await Promise.all([plain, busy].map(converse));
    await fleet.killDaemon();
    await fleet.killServer("radar");

    expect((await fleet.ok(["start", "--all"], { env })).notes).toEqual([
      "busy was launched with variables that are missing now: TOKEN.",
      "busy no longer has the values that its wrapper gave to: ANTHROPIC_MODEL.",
    ]);
    const asLaunched = {
      args: ["--verbose", "--model", "x", "--resume", first.session_id],
      env: { ANTHROPIC_MODEL: "big", TOKEN: "hunter2" },
    };
    expect(await lastStart(plain)).toMatchObject(asLaunched);
    await fleet.ok(["restart", "plain"]);
    expect(await lastStart(plain)).toMatchObject(asLaunched);
    const { cwd, session, env: given } = await lastStart(busy);
    expect([cwd, session, given.API_KEY]).toEqual([join(fleet.project, "sub"), second.session_id, undefined]);
    expect(readFileSync(join(fleet.home, "ran"), "utf8")).toBe("ran\n");
    expect(storedText(fleet)).not.toContain("hunter2");
  });

  test("an agent that outlives its server is ended by a stop, and before its conversation is opened again", async () => {
    const fleet = start();
    const deaf = join(fleet.home, "deaf.cjs");
    writeFileSync(deaf, "const { exit } = process; process.exit = (status) => status === 129 || exit(status);");
    const env = { NODE_OPTIONS: `--require ${deaf}` };
    const agents = await Promise.all(["a", "b"].map((name) => fleet.launch(name, { env })));
    const pids = (await Promise.all(agents.map(converse))).map(({ pid }) => pid);
    onTestFinished(() => void pids.filter(isAlive).map((pid) => process.kill(pid, "SIGKILL")));
    await fleet.killServer("radar");
    for (const agent of agents) await agent.becomes("lost");
    expect(pids.map(isAlive)).toEqual([true, true]);
    await Promise.all([fleet.ok(["stop", "a"]), fleet.ok(["start", "b"])]);
    // Its new process would outlive the server too.
    pids.push((await agents[1].get()).pid);
    expect(pids.map(isAlive)).toEqual([false, false, true]);
  });
});

test("where arguments can only be had from ps, a restart that would have to guess at them is refused", async () => {
  const fleet = startFleet({ env: { RADAR_PLATFORM: "macos" } });
  fleet.script("perl", "exit 1");
  const agent = await adopt(fleet, "claude 'remove --dangerously-skip-permissions from ci.sh'");
  const { pid } = await agent.becomes("idle");
  expect((await fleet.json(["restart", "claude", "--fresh"])).error.message).toContain("could not tell the flags");
  expect(isAlive(pid)).toBe(true);
});

test("a start fails, also as an operation, if the agent dies or comes up in another conversation", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const { session_id } = await converse(agent);
  await agent.order({ prompt: "[hang]" });
  await agent.becomes("working");
  await fleet.ok(["agent", "prompt", "a", "held"]);
  for (const [script, code] of [
    [`exec ${SCRIPTED}`, "not_resumed"],
    [`SCRIPTED_WITNESSES=none exec ${SCRIPTED}`, "not_resumed"],
    ["echo No conversation found; exit 1", "agent_exited"],
  ]) {
    fleet.script("claude", script);
    await expect(fleet.call("radar.agent.restart", { agent: "a" })).rejects.toMatchObject({ code });
    expect(await agent.get()).toMatchObject({ state: "exited", session_id, queued: 1 });
  }
  const { operations } = await fleet.call("radar.op.list");
  expect(operations.filter(({ method, outcome }) => method.endsWith("restart") && outcome === "completed")).toEqual([]);
});

test("a conversation that a new Herdr resumes, or is about to, is opened once", async () => {
  const { fleet, herdr } = await startOnHerdr();
  const agents = await Promise.all(["waiting", "typed"].map((name) => fleet.launch(name)));
  const sessions = (await Promise.all(agents.map(converse))).map(({ session_id }) => session_id);
  await fleet.killDaemon();
  await herdr.crash();
  await herdr.start();
  const panes = [await herdr.open("one"), await herdr.open("two")];
  for (const [index, value] of sessions.entries()) {
    const session = { source: "herdr:claude", agent: "claude", kind: "id", value };
    await herdr.order("set", "pane", panes[index], { session, unstarted: index === 0 });
  }
  await fleet.startDaemon();
  await agents[1].becomes("lost");
  const started = fleet.ok(["start", "--all"]);
  await expect.poll(async () => (await herdr.snapshot()).panes.map(({ pane_id }) => pane_id)).not.toContain(panes[0]);
  await herdr.ask("pane.send_text", { pane_id: panes[1], text: `claude --resume ${sessions[1]}\r` });
  expect((await started).notes).toEqual([expect.stringContaining("Herdr has resumed typed")]);
  expect((await fleet.agents()).map(({ session_id }) => session_id).sort()).toEqual(sessions.toSorted());
});
