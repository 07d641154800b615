import { describe, expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";
import { append } from "./settings.ts";

describe.runIf(KINDS.includes("kimi"))("kimi", () => {
  test("holds a long prompt that its steering key would lose, and tells of a hook's refusal", async () => {
    const rig = await startRig();
    const command = "! grep -q SECRET || { echo no secrets here >&2; exit 2; }";
    append(rig, ".kimi-code/config.toml", `[[hooks]]\nevent = "UserPromptSubmit"\ncommand = "${command}"`);
    await rig.start("kimi");
    await rig.prompt("kimi", "go [slow]");
    const long = Array.from({ length: 30 }, (_, index) => `line ${index}`).join("\n");
    expect((await rig.prompt("kimi", long, "--if-busy", "steer")).delivery.status).toBe("queued");
    await rig.ok(["agent", "wait", "kimi"]);
    expect(rig.prompts()).toEqual(["go [slow]", long]);

    expect((await rig.turn("kimi", "a SECRET")).delivery).toMatchObject({
      status: "refused",
      message: expect.stringMatching(/no secrets here$/),
    });
    await rig.ok(["restart", "kimi"]);
    expect((await rig.turn("kimi", "hello")).delivery.status).toBe("accepted");
  });

  test("two that are sent one prompt at once each get their own conversation", async () => {
    const rig = await startRig();
    const agents = [await rig.start("kimi", "a"), await rig.start("kimi", "b")];
    await Promise.all(agents.map(({ name }) => rig.turn(name, "the same")));
    for (const agent of agents) {
      const { session_id: id } = await agent.becomes({ session_id: expect.any(String) });
      expect(await agent.screen()).toContain(id);
    }
  });
});
