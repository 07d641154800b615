import { describe, expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";
import { has, needing, traitsOf } from "./traits.ts";

describe.each(KINDS)("%s", (kind) => {
  const traits = traitsOf(kind);

  needing(kind, "resume")(
    "two in one directory each come back in their own conversation after the tmux server is killed",
    async () => {
      const rig = await startRig();
      const [a, b] = [await rig.start(kind, "a"), await rig.start(kind, "b")];
      if (traits.newConversation) await rig.turn("a", "a, before the clear");
      const { session_id: cleared } = await a.get();
      if (traits.newConversation) await rig.prompt("a", traits.newConversation, "--as-command");
      await rig.turn("a", "a, first");
      await rig.turn("b", "b, first");
      if (traits.newConversation) await expect.poll(async () => (await a.get()).session_id).not.toBe(cleared);

      await rig.killDaemon();
      await rig.killServer("radar");
      await rig.startDaemon();
      for (const agent of [a, b]) await agent.becomes({ state: "lost", recoverable: true });
      expect((await rig.ok(["start", "--all"])).agents).toHaveLength(2);
      for (const name of ["a", "b"]) {
        expect((await rig.turn(name, `${name}, second`)).status).toBe(0);
        expect(rig.requests().at(-1)).toMatchObject({ prompt: `${name}, second`, earlier: [`${name}, first`] });
      }

      await rig.ok(["restart", "b"]);
      await rig.turn("b", "b, third");
      expect(rig.requests().at(-1).earlier).toEqual(["b, first", "b, second"]);
    },
  );

  test("restarts before it has a conversation, and does not repeat a prompt given as an argument", async () => {
    const rig = await startRig();
    await rig.start(kind, "empty");
    expect((await rig.ok(["restart", "empty"])).agent.state).toBe("idle");
    await rig.ok(["stop", "empty"]);

    if (!traits.promptFlags) return;
    const model = has(kind, "model") ? ["--model", traits.otherModel] : [];
    const agent = await rig.start(kind, "given", "--", ...model, ...traits.promptFlags, "say it once");
    await agent.becomes("done");
    await rig.ok(["restart", "given", ...(has(kind, "resume") ? [] : ["--fresh"])]);
    await rig.turn("given", "again");
    expect(rig.prompts()).toEqual(["say it once", "again"]);
    expect(rig.requests().at(-1).earlier).toEqual(has(kind, "resume") ? ["say it once"] : []);
    if (model.length > 0) expect((await agent.get()).model).toBe("mock-2");
  });
});
