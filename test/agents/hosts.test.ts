import { describe, expect, test } from "vitest";
import { addByCommand } from "../hosts/rig.ts";
import { startFleet } from "../support/fleet.ts";
import { KINDS, startRig } from "./rig.ts";

const PATIENT = { timeout: 90_000 };

describe.each(KINDS)("%s", (kind) => {
  test("is launched, prompted and typed to from another machine", async () => {
    const there = await startRig();
    const here = startFleet();
    await addByCommand(here, "box", there);
    const launch = [
      "launch",
      kind,
      "--host",
      "box",
      "--name",
      "far",
      "--cwd",
      "project",
      "--prompt",
      "first",
      "--wait",
    ];
    expect((await here.ok(launch)).wait.state).toBe("done");

    const terminal = await here.openTerminal();
    terminal.run("radar attach box/far");
    await terminal.shows(/PONG[\s\S]*box\/far · idle/);
    terminal.press("-l", "one é");
    await terminal.shows("one é");
    here.tmux("terminal", "set-buffer", ", pasted", ";", "paste-buffer", "-dp", "-t", terminal.pane);
    await terminal.shows("one é, pasted");
    // Some agents take an Enter that follows a paste closely for part of it.
    const submit = () => {
      terminal.press("Enter");
      return there.prompts();
    };
    await expect.poll(submit, { ...PATIENT, interval: 1000 }).toHaveLength(2);
    expect(there.prompts()).toEqual(["first", "one é, pasted"]);
    terminal.press("C-q");
    await terminal.shows(/ready\$$/);
  });
});
