// OpenCode and its forks, on a machine so busy that seconds pass between a prompt's leaving the box and its turn.
import { expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";
import { write } from "./settings.ts";

const SLOW = `export const Slow = async () => ({ "chat.message": () => new Promise((go) => setTimeout(go, 6000)) });`;

test.for(["opencode", "kilo"])("%s: the wait for a first prompt outlasts a slow start", async (kind, { skip }) => {
  skip(!KINDS.includes(kind));
  const rig = await startRig();
  const agent = await rig.start(kind);
  await rig.turn(kind, "Explain in steps [slow]");
  write(rig, `.config/${kind}/plugins/slow.js`, SLOW);
  await rig.ok(["restart", kind]);
  await expect.poll(() => agent.screen()).toContain("Step 16");
  // Its first words are on the screen already, with more after them, as if it had been answered.
  expect(await rig.turn(kind, "Step 15\nis wrong.\nSay why.")).toMatchObject({
    delivery: { status: "accepted" },
    wait: { state: "done" },
  });
  expect((await rig.ok(["agent", "read", kind, "--source", "answer"])).text).toBe("PONG");
});
