// Searching what a real agent has scrolled out of sight, wherever it keeps its history.
import { expect, test } from "vitest";
import { openDashboard } from "../dashboard/real.ts";
import { KINDS, startRig } from "./rig.ts";

test.each(KINDS)("%s: scrollback finds a prompt that has left the screen", { timeout: 200_000 }, async (kind) => {
  const rig = await startRig();
  await rig.ok(["launch", kind, "--name", "api"]);
  for (const text of ["needle", ...Array.from({ length: 10 }, (_, n) => `filler ${n}`)])
    await rig.ok(["agent", "prompt", "api", `Say ${text}`, "--wait"]);
  const { terminal } = await openDashboard(rig);
  terminal.press("l");
  await terminal.shows(/(frozen · line [1-9]|keeps its own history).*filler 9/s);
  expect(terminal.screen()).not.toContain("needle");
  terminal.press("/", "needle", "Enter");
  await terminal.shows("Say needle");
});
