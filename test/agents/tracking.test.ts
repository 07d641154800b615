import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { currentPlatform } from "../../src/system/processes/platform.ts";
import { signalBirth } from "../../src/system/processes/source.ts";
import { isAlive } from "../support/processes.ts";
import { KINDS, startRig as startPlainRig } from "./rig.ts";
import { underWay } from "./traits.ts";

/** Shared servers outlive their agents, so whatever still has the rig's HOME is ended after it. */
async function startRig() {
  let home = "";
  onTestFinished(async () => {
    const { processes } = currentPlatform();
    const left = () => (home ? processes.marked("HOME", home).flatMap((pid) => processes.info(pid) ?? []) : []);
    await expect.poll(() => left().map(({ birth }) => signalBirth(processes, birth, "SIGKILL"))).toEqual([]);
    if (home) rmSync(home, { recursive: true, force: true });
  });
  const rig = await startPlainRig();
  home = rig.home;
  return rig;
}

const answerOf = (rig, name) => rig.json(["agent", "read", name, "--source", "answer"]);
const shows = (agent, text) => expect.poll(() => agent.screen()).toMatch(text);

function editJson(path, change) {
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), ...change }));
}

/** Starts an agent in the user's own tmux, as they would. */
async function byHand(rig, command, name) {
  const known = (await rig.agents()).map(({ id }) => id);
  const pane = rig.tmux("default", "new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "120", "-y", "40", "sh");
  rig.tmux("default", "send-keys", "-t", pane, command, "Enter");
  const found = async () => (await rig.agents()).find(({ id }) => !known.includes(id));
  await expect.poll(found).toMatchObject({ state: "idle" });
  await rig.ok(["agent", "rename", (await found()).name, name]);
  return rig.agent(name);
}

async function interrupted(rig, agent) {
  await rig.prompt(agent.name, "Explain [slow]");
  await shows(agent, underWay((await agent.get()).kind));
  await rig.ok(["agent", "interrupt", agent.name]);
  await agent.becomes("idle");
}

describe.each(KINDS)("%s", (kind) => {
  test("has no answer after an error or an interruption, and holds its queue once its credit is spent", async () => {
    const rig = await startRig();
    const agent = await rig.start(kind);
    expect(await rig.turn(kind, "one")).toMatchObject({ wait: { state: "done" } });
    expect(await answerOf(rig, kind)).toMatchObject({ text: "PONG", turn: 1 });

    await rig.turn(kind, "two [err400]");
    const failed = {
      code: "no_answer",
      message: expect.stringMatching(/^Turn 2 .* ended in an error .*mock error 400/),
    };
    expect((await answerOf(rig, kind)).error).toEqual(failed);
    await rig.killDaemon();
    await rig.startDaemon();
    await agent.lookedAt();
    expect((await answerOf(rig, kind)).error).toEqual(failed);

    await interrupted(rig, agent);
    expect((await answerOf(rig, kind)).error.message).toMatch(/^Turn 3 .* was interrupted/);
    await rig.turn(kind, "four");
    expect(await answerOf(rig, kind)).toMatchObject({ text: "PONG", turn: 4 });

    await rig.prompt(kind, "five [broke]");
    // The tag is for an agent that sends the refused prompt again with this one.
    await rig.prompt(kind, "six [plain]");
    await agent.becomes({ state: "blocked", reason: "account", queued: 1 });
    expect(rig.prompts().join()).not.toContain("six");
    await rig.ok(["agent", "dismiss", kind]);
    await agent.becomes({ state: "done", queued: 0 });
    expect(rig.prompts().at(-1)).toMatch(/(^|\n)six \[plain\]$/);
  });
});

describe.runIf(KINDS.includes("claude"))("claude", () => {
  /** Until the session has started, Esc is only told to try again. */
  async function leaveList(agent) {
    const afterEscape = async () => {
      if ((await agent.screen()).includes("describe a task")) await agent.type("Escape");
      return agent.screen();
    };
    await expect.poll(afterEscape, { interval: 1500 }).not.toMatch(/describe a task/);
  }

  async function toBackground(agent) {
    const { session_id: before } = await agent.get();
    await agent.type("Left");
    await shows(agent, /describe a task/);
    await expect.poll(async () => (await agent.get()).session_id).not.toBe(before);
    await leaveList(agent);
    await expect.poll(() => agent.lookedAt()).toMatch(/^(idle|done|working)$/);
  }

  async function backgroundPid(rig, agent) {
    const { session_id } = await agent.get();
    const folder = join(rig.home, ".claude/sessions");
    return readdirSync(folder)
      .filter((name) => name.endsWith(".json"))
      .map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")))
      .find(({ sessionId }) => sessionId === session_id).pid;
  }

  test("is followed into its agent view's background process, through stops, restarts and a lost pane", async () => {
    const rig = await startRig();
    const [a, b] = [await rig.start("claude", "a"), await rig.start("claude", "b")];
    for (const agent of [a, b]) {
      await rig.turn(agent.name, `${agent.name} 1`);
      await toBackground(agent);
      expect(await rig.turn(agent.name, `${agent.name} 2 [shell]`)).toMatchObject({
        delivery: { status: "accepted" },
        wait: { state: "blocked", reason: "permission" },
      });
      await rig.ok(["agent", "answer", agent.name, "yes"]);
      await agent.becomes({ state: "done", turn: 2 });
    }

    // The server that runs both conversations was started by the first agent.
    const [pidOfA, pidOfB] = [await backgroundPid(rig, a), await backgroundPid(rig, b)];
    await rig.ok(["restart", "a"]);
    expect([isAlive(pidOfA), isAlive(pidOfB)]).toEqual([false, true]);
    await rig.turn("a", "a 3");
    expect(rig.requests().at(-1).earlier).toEqual(["a 1", "a 2 [shell]"]);

    await rig.killDaemon();
    await rig.killServer("radar");
    await rig.startDaemon();
    await b.becomes("lost");
    await rig.ok(["start", "b"]);
    expect((await rig.turn("b", "b 3")).status).toBe(0);
    expect(rig.requests().at(-1).earlier).toEqual(["b 1", "b 2 [shell]"]);

    await rig.prompt("b", "/clear", "--as-command");
    await rig.turn("b", "b 4");
    await rig.ok(["restart", "b"]);
    expect(isAlive(pidOfB)).toBe(false);
    await rig.turn("b", "b 5");
    expect(rig.requests().at(-1).earlier).toEqual(["b 4"]);
  });

  test("follows a turn that moves to the background, and another session opened from the list", async () => {
    const rig = await startRig();
    const agent = await rig.start("claude");
    await rig.turn("claude", "first");
    await rig.prompt("claude", "second [long]");
    await agent.becomes({ state: "working", detail: expect.stringContaining("sleep") });
    const { session_id: first } = await agent.get();
    await agent.type("Left");
    await shows(agent, /describe a task/);
    await expect.poll(async () => (await agent.get()).session_id).not.toBe(first);
    const { session_id: moved } = await agent.get();
    expect((await rig.prompt("claude", "not into the list")).delivery.status).toBe("refused");
    await agent.becomes({ state: "done", turn: 2 }, { timeout: 60_000 });
    await leaveList(agent);

    await agent.type("Left");
    await shows(agent, /describe a task/);
    await agent.type("another task");
    await shows(agent, /❯.another task/);
    await agent.type("Enter");
    await expect.poll(() => rig.prompts()).toContain("another task");
    await shows(agent, /enter to open · space/);
    await agent.type("Enter");
    await shows(agent, /❯ another task\n+● PONG/);
    await expect.poll(async () => (await agent.lookedAt()) && (await agent.get()).session_id).not.toBe(moved);
    await rig.ok(["restart", "claude"]);
    await rig.turn("claude", "go on");
    expect(rig.requests().at(-1).earlier).toEqual(["another task"]);
  });

  test("comes back where its conversation went on after /bg", async () => {
    const rig = await startRig();
    const agent = await rig.start("claude");
    await rig.turn("claude", "first");
    const { session_id: left } = await agent.get();
    await rig.prompt("claude", "/bg carry on", "--as-command");
    await agent.becomes("exited");
    await expect.poll(() => rig.prompts()).toContain("carry on");
    expect((await rig.ok(["start", "claude"])).agent.session_id).not.toBe(left);
    await rig.turn("claude", "last");
    expect(rig.requests().at(-1).earlier).toEqual(["first", "carry on"]);
  });

  test("without hooks, tells a finish from an early Esc, an error and spent credit", async () => {
    const rig = await startRig();
    editJson(join(rig.home, ".claude/settings.json"), { disableAllHooks: true });
    const agent = await rig.start("claude");
    expect((await rig.turn("claude", "one")).wait).toMatchObject({ state: "done", reason: null });
    await rig.prompt("claude", "two [hang]");
    await expect.poll(() => rig.prompts()).toContain("two [hang]");
    await agent.type("Escape");
    await agent.becomes({ state: "idle", turn: 2 });
    await agent.type("C-u");
    expect((await rig.turn("claude", "three [err400]")).wait).toMatchObject({ state: "done", reason: "error" });
    await rig.prompt("claude", "four [broke]");
    await agent.becomes({ state: "blocked", reason: "account", turn: 4 });
  });
});

describe.runIf(KINDS.includes("codex"))("codex", () => {
  test("is followed through a rewind", async () => {
    const rig = await startRig();
    const agent = await rig.start("codex");
    for (const prompt of ["kept", "undone"]) await rig.turn("codex", prompt);
    await agent.type("Escape");
    await shows(agent, /esc again/i);
    await agent.type("Escape");
    await expect.poll(() => agent.screen()).not.toMatch(/esc again/i);
    await agent.type("Enter");
    await shows(agent, /reverted/);
    await agent.type("C-u");
    expect(await rig.turn("codex", "after")).toMatchObject({
      delivery: { status: "accepted" },
      wait: { state: "done" },
    });
    await rig.ok(["restart", "codex"]);
    await rig.turn("codex", "again");
    expect(rig.requests().at(-1).earlier).toEqual(["kept", "after"]);
  });

  test("started by hand, two in one shared server each keep their own conversation", async () => {
    const rig = await startRig();
    const wrapper = join(rig.bin, "codex");
    writeFileSync(wrapper, readFileSync(wrapper, "utf8").replace(/^.*--no-daemon.*\n/m, ""));
    await rig.startDaemon();
    const [a, b] = [await byHand(rig, "codex", "a"), await byHand(rig, "codex", "b")];
    for (const agent of [a, b]) {
      await rig.turn(agent.name, `${agent.name} first`);
      await agent.becomes({ session_id: expect.any(String), turn: 1 });
      expect(await answerOf(rig, agent.name)).toMatchObject({ text: "PONG", turn: 1 });
    }
    await rig.prompt("a", "Delegate this [sub]");
    await shows(a, /the tool call is over/);
    await a.becomes({ state: "working", detail: "1 subagent running" });
    await a.becomes({ state: "done", turn: 2 });

    // Its turn must not go on in the server, and the server must go on for the other.
    await rig.prompt("a", "a second [slow]");
    await shows(a, /a second[\s\S]*Step 2/);
    await rig.ok(["restart", "a"]);
    await a.becomes("idle");
    for (const name of ["a", "b"]) {
      expect((await rig.turn(name, `${name} last`)).delivery.status).toBe("accepted");
      expect(rig.requests().at(-1).earlier[0]).toBe(`${name} first`);
    }
  });
});

test.runIf(KINDS.includes("gemini"))(
  "two of gemini, started by hand and prompted at once, are told apart",
  async () => {
    const rig = await startRig();
    await rig.startDaemon();
    for (const _ of "ab") rig.tmux("default", "new-session", "-d", "-x", "120", "-y", "40", "gemini");
    await expect.poll(async () => (await rig.agents()).map(({ state }) => state)).toEqual(["idle", "idle"]);
    const names = (await rig.agents()).map(({ name }) => name);
    await Promise.all(names.map((name) => rig.turn(name, `I am ${name} [slow]`)));
    for (const name of names) {
      await rig.ok(["restart", name]);
      await rig.turn(name, "again");
      expect(rig.requests().at(-1).earlier).toEqual([`I am ${name} [slow]`]);
    }
  },
);

test.runIf(KINDS.includes("gemini"))("gemini goes on in its conversation when it restarts itself", async () => {
  const rig = await startRig();
  const agent = await rig.start("gemini");
  await rig.turn("gemini", "before");
  const { pid, session_id } = await agent.get();
  const { statesOf } = await rig.subscribe();
  await rig.prompt("gemini", "/settings", "--as-command");
  await shows(agent, /Apply To/);
  await agent.type("Alternate Screen");
  await shows(agent, /● Use Alternate Screen/);
  await agent.type("Enter");
  await shows(agent, /Press r to exit/);
  await agent.type("r");
  await expect.poll(async () => (await agent.get()).pid).not.toBe(pid);
  await agent.becomes({ state: "starting" });
  expect((await rig.turn("gemini", "after")).wait).toMatchObject({ state: "done" });
  expect([rig.requests().at(-1).earlier, (await agent.get()).session_id]).toEqual([["before"], session_id]);
  expect(statesOf("gemini")).not.toContain("exited");
});

test.runIf(KINDS.includes("pi"))("pi with no key turns one prompt away, and holds the rest", async () => {
  const rig = await startRig();
  const models = join(rig.home, ".pi/agent/models.json");
  writeFileSync(models, readFileSync(models, "utf8").replace(/"apiKey": "[^"]*"/, '"apiKey": "$UNSET"'));
  const agent = await rig.start("pi");
  expect((await rig.prompt("pi", "one")).status).toBe(1);
  await agent.becomes({ state: "blocked", reason: "account" });
  expect((await rig.prompt("pi", "two")).delivery).toMatchObject({ status: "queued", reason: "account" });
});
