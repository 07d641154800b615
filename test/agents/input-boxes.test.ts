// Input boxes that fill themselves, or that change a prompt in one of their modes.
import { expect, test } from "vitest";
import { kindNamed } from "../../src/agents/kinds.ts";
import { KINDS, startRig } from "./rig.ts";
import { merge } from "./settings.ts";
import { traitsOf } from "./traits.ts";

const RETURNING = KINDS.filter((kind) => kindNamed(kind).input.keymap({ pid: 0, cwd: "/", env: {}, args: [] }).clear);

for (const kind of RETURNING)
  test(`${kind}: an interrupted prompt that comes back holds up no other, and a long one gets through vim's modes`, async () => {
    const rig = await startRig();
    traitsOf(kind).vim?.(rig);
    const agent = await rig.start(kind);
    for (const text of ["first [hang]\nof two lines", "second [hang]"]) {
      expect((await rig.prompt(kind, text)).delivery.status).toBe("accepted");
      await expect.poll(() => rig.prompts().at(-1)).toBe(text);
      expect((await rig.ok(["agent", "interrupt", kind])).agent.state).toBe("idle");
    }
    await expect.poll(() => agent.screen()).toContain("NORMAL");
    const long = Array.from({ length: 40 }, (_, index) => `line ${index} of a prompt`).join("\n");
    expect(await rig.turn(kind, long)).toMatchObject({ status: 0, wait: { state: "done" } });
    expect(rig.prompts().at(-1)).toBe(long);
  });

test.runIf(KINDS.includes("qwen"))("qwen: its suggestion is no draft, and the same words typed are one", async () => {
  const rig = await startRig();
  merge(rig, ".qwen/settings.json", { ui: { enableFollowupSuggestions: true } });
  const agent = await rig.start("qwen");
  for (const text of ["one", "two"]) await rig.turn("qwen", text);
  await expect.poll(() => agent.screen()).toMatch(/^> (run the tests|Mock session)/m);
  expect((await rig.turn("qwen", "three")).delivery.status).toBe("accepted");

  await agent.type("-l", "run the tests");
  await agent.type("Home");
  await expect.poll(() => agent.screen()).toMatch(/^> run the tests$/m);
  expect((await rig.prompt("qwen", "four")).delivery).toMatchObject({ status: "queued", reason: "draft" });
});
