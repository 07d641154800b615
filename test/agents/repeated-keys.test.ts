// A busy agent reads all the presses that came meanwhile at once, before its box is seen to empty.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { kindNamed } from "../../src/agents/kinds.ts";
import { KINDS, startRig } from "./rig.ts";

async function started(kind) {
  const rig = await startRig();
  const agent = await rig.start(kind);
  const { pid } = await agent.becomes("idle");
  const args = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
  const keymap = kindNamed(kind).input.keymap({ pid, cwd: rig.project, env: { HOME: rig.home }, args });
  const paste = (text, flags) =>
    rig.tmux("radar", "set-buffer", "--", text, ";", "paste-buffer", flags, "-t", `project:${kind}`);
  return { rig, agent, keymap, paste };
}

test.for(KINDS)("%s sends a prompt once, however often its key is pressed", async (kind, { skip }) => {
  skip(!kindNamed(kind).input.bearsRepeats, `Radar presses the key of ${kind} once`);
  const { rig, agent, keymap, paste } = await started(kind);
  const keys = keymap.submit.filter((key) => !key.onlyAtWork);
  const presses = [0, 1, 2].map((at) => keys[Math.min(at, keys.length - 1)].bytes);

  // The first prompt also makes the conversation, which takes longer.
  const rounds = { "first together": [presses.join("")], "then apart": presses };
  for (const [text, writes] of Object.entries(rounds)) {
    paste(text, "-drp");
    await expect.poll(() => agent.screen()).toContain(text);
    for (const bytes of writes) paste(bytes, "-dr");
    // Some take presses that come together for text.
    const isSent = () => rig.prompts().join().includes(text) || void paste(presses[0], "-dr");
    await expect.poll(isSent, { interval: 1000 }).toBe(true);
    await agent.becomes("done");
  }
  await rig.turn(kind, "end");
  expect(rig.prompts().map((prompt) => prompt.trim())).toEqual([...Object.keys(rounds), "end"]);
});

for (const kind of KINDS.filter((name) => ["opencode", "kilo"].includes(name)))
  test(`${kind} is interrupted by two presses that it reads together`, async () => {
    const { rig, agent, keymap, paste } = await started(kind);
    await rig.prompt(kind, "go [hang]");
    await expect.poll(() => rig.prompts()).toEqual(["go [hang]"]);
    await expect.poll(() => agent.screen()).toContain("esc interrupt");
    paste(keymap.interrupt.join(""), "-dr");
    await agent.becomes("idle");
  });
