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
    for (const [keys, shown] of [
      [["-l", "one é"], "one é"],
      [["-H", ...Buffer.from("\x1b[200~, pasted\x1b[201~").toString("hex").match(/../g)], "one é, pasted"],
    ]) {
      terminal.press(...keys);
      await terminal.shows(shown);
    }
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
