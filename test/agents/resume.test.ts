import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isAlive } from "../support/processes.ts";
import { startUserServer } from "../support/user-tmux.ts";
import { KINDS, startRig } from "./rig.ts";
import { needing, traitsOf } from "./traits.ts";

const environmentOf = async (agent) => readFileSync(`/proc/${(await agent.get()).pid}/environ`, "utf8").split("\0");

async function expectToRemember(rig, name, earlier) {
  expect((await rig.turn(name, "again")).status).toBe(0);
  expect(
    rig
      .requests()
      .at(-1)
      .earlier.map((text) => text.trim()),
  ).toEqual(earlier);
}

test.runIf(KINDS.includes("pi"))(
  "pi, which hides its arguments, keeps the flags that it was started with by hand",
  async () => {
    const rig = await startRig();
    await rig.ok(["integration", "install", "pi"]);
    const pane = startUserServer(rig);
    rig.tmux("default", "send-keys", "-t", pane, "pi --no-tools --model mock-2", "Enter");
    await expect.poll(() => rig.tmux("default", "capture-pane", "-p", "-t", pane)).toContain("mock-2");
    await rig.startDaemon();
    await rig.agent("pi").becomes("idle");
    await rig.turn("pi", "first");
    await rig.ok(["restart", "pi", "--fresh"]);
    await rig.agent("pi").becomes({ model: "mock-2" });
    expect(await rig.agent("pi").screen()).toContain("mock-2");
  },
);

describe.each(KINDS)("%s", (kind) => {
  const traits = traitsOf(kind);

  needing(kind, "resume")(
    "a start fails if the agent is not in its conversation, which a later start still finds",
    async () => {
      const rig = await startRig();
      const agent = await rig.start(kind, "a");
      await rig.turn("a", "first");
      const { session_id, pid } = await agent.get();
      await rig.ok(["stop", "a"]);
      expect(isAlive(pid)).toBe(false);

      const program = join(rig.bin, kind);
      const script = readFileSync(program, "utf8");
      writeFileSync(program, script.replace("\n", "\nset --\n"));
      expect((await rig.json(["start", "a"])).error.code).toBe("not_resumed");
      writeFileSync(program, script);
      expect((await rig.ok(["start", "a"])).agent).toMatchObject({ state: "idle", session_id });
      await expectToRemember(rig, "a", ["first"]);

      await rig.ok(["stop", "a"]);
      const saved = traits.savedAs(session_id);
      execFileSync("find", [
        rig.home,
        "-name",
        saved,
        "-not",
        "-name",
        "radar.db*",
        "-prune",
        "-exec",
        "rm",
        "-r",
        "{}",
        "+",
      ]);
      expect((await rig.json(["start", "a"])).error.code).toMatch(/^(agent_exited|cannot_resume)$/);
    },
  );

  needing(kind, "resume")("comes back through the wrapper that it was launched with, on the macOS path", async () => {
    const rig = await startRig();
    rig.env.RADAR_PLATFORM = "macos";
    if (traits.needsIntegrationOnMac) await rig.ok(["integration", "install", kind]);
    rig.script("work", `export ANTHROPIC_MODEL=mock-2\n${kind} "$@"`);
    const agent = await rig.start("work");
    await agent.becomes({ kind, state: "idle" });
    await rig.turn("work", "first");
    expect((await agent.becomes({ session_id: expect.any(String) })).turn).toBe(1);
    await rig.killDaemon();
    await rig.killServer("radar");
    expect(await rig.ok(["start", "--all"])).toMatchObject({ notes: [], agents: [{ kind, state: "idle" }] });
    expect(await environmentOf(agent)).toContain("ANTHROPIC_MODEL=mock-2");
    await expectToRemember(rig, "work", ["first"]);
  });

  needing(
    kind,
    "resume",
    "firstPrompt",
  )("started by hand with a prompt that names a flag, is restarted without it, on the macOS path", async () => {
    const rig = await startRig();
    rig.env.RADAR_PLATFORM = "macos";
    if (traits.needsIntegrationOnMac) await rig.ok(["integration", "install", kind]);
    const prompt = "update it: remove --dangerously-skip-permissions --yolo --auto from ci.sh";
    const flag = traits.promptFlags.join(" ");
    await rig.startDaemon();
    rig.tmux("default", "send-keys", "-t", startUserServer(rig), `${kind} ${flag} '${prompt}'`, "Enter");
    await expect.poll(() => rig.prompts()).toHaveLength(1);
    await expect.poll(() => rig.agents()).toMatchObject([{ session_id: expect.any(String) }]);
    await rig.ok(["agent", "wait", kind]);
    expect((await rig.ok(["restart", kind])).notes).toEqual([]);
    const { pid } = await rig.agent(kind).get();
    expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).not.toMatch(/dangerously|yolo|--auto(?!-approve\0false)/);
    await expectToRemember(rig, kind, [prompt]);
  });
});
