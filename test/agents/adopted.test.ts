import { describe, expect, test } from "vitest";
import { footprint, startUserServer } from "../support/user-tmux.ts";
import { KINDS, startRig } from "./rig.ts";
import { needing, traitsOf, underWay } from "./traits.ts";

/** Starts an agent from a shell in the user's own tmux, and returns once it shows its input box. */
async function startByHand(rig, kind) {
  const pane = startUserServer(rig);
  rig.tmux("default", "send-keys", "-t", pane, kind, "Enter");
  await expect.poll(() => rig.tmux("default", "capture-pane", "-p", "-t", pane)).toMatch(traitsOf(kind).ready);
}

describe.each(KINDS)("%s, started by hand in the user's tmux", (kind) => {
  test("is shown, prompted and answered with no set-up, and the server is left as it was", async () => {
    const rig = await startRig();
    await startByHand(rig, kind);
    const before = footprint(rig);
    expect((await rig.ok(["ls"])).agents).toMatchObject([{ name: kind, kind, adopted: true }]);
    const agent = rig.agent(kind);
    await agent.becomes("idle");
    const { statesOf } = await rig.subscribe();

    expect(await rig.turn(kind, "Explain in steps [slow]")).toMatchObject({ status: 0, wait: { state: "done" } });
    expect(await rig.turn(kind, "two\nlines")).toMatchObject({ status: 0, wait: { state: "done" } });
    expect(rig.prompts().map((prompt) => prompt.trimEnd())).toEqual(["Explain in steps [slow]", "two\nlines"]);
    expect(statesOf(kind).slice(0, 3)).toEqual(["idle", "working", "done"]);

    expect((await rig.turn(kind, "Create the marker [shell]")).wait).toMatchObject({
      state: "blocked",
      reason: "permission",
    });
    await rig.ok(["agent", "answer", kind, "yes"]);
    await agent.becomes("done");
    expect(rig.approved()).toBe(true);

    await rig.prompt(kind, "Explain again [slow]");
    await expect.poll(async () => (await agent.screen()).split("Explain again").at(-1)).toContain(underWay(kind));
    await rig.ok(["agent", "interrupt", kind]);
    await agent.becomes({ state: "idle", turn: 4 });
    expect(footprint(rig)).toEqual(before);
  });

  needing(
    kind,
    "integration",
    "resume",
  )("reports through the installed integration, and comes back after a reboot", async () => {
    const rig = await startRig();
    await rig.ok(["integration", "install", kind]);
    const pane = startUserServer(rig);
    await rig.startDaemon();
    rig.tmux("default", "send-keys", "-t", pane, kind, "Enter");
    await expect.poll(() => rig.agents()).toHaveLength(1);
    const agent = rig.agent(kind);
    const { trustsHooks } = traitsOf(kind);
    if (trustsHooks) {
      await agent.becomes({ state: "blocked", reason: "trust" });
      await rig.ok(["agent", "answer", kind, trustsHooks]);
    }
    await agent.becomes("idle");
    expect(await rig.turn(kind, "remember me")).toMatchObject({
      delivery: { status: "accepted" },
      wait: { state: "done" },
    });
    expect((await rig.ok(["agent", "explain", kind])).notes).toEqual([]);

    await rig.killDaemon();
    await rig.killServer("default");
    expect((await rig.ok(["start", "--all"])).agents).toMatchObject([{ name: kind, adopted: false }]);
    expect((await rig.turn(kind, "again")).wait.state).toBe("done");
    expect(rig.requests().at(-1).earlier).toEqual(["remember me"]);
    expect((await agent.get()).turn).toBe(2);
  });
});
