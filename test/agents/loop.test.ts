import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFailed, test } from "vitest";
import { READING_MS } from "../../src/dashboard/overlays/consent.ts";
import { openDashboard } from "../dashboard/real.ts";
import { makeRepository } from "../worktrees/repo.ts";
import { KINDS, startRig } from "./rig.ts";

const TASK = "Write the release notes [edit]";
const NAME = "write-release-notes-edit";

test.each(KINDS)("%s: from an empty dashboard to a merged, cleaned-up change in eight keys", async (kind) => {
  const rig = await startRig();
  const main = makeRepository(rig);
  // It is the only agent that this user has installed.
  for (const other of KINDS) if (other !== kind) rmSync(join(rig.bin, other));
  const { terminal } = await openDashboard(rig, { columns: 120, rows: 40 });
  const keys = [];
  onTestFailed(() => console.log(keys.join("\n")));
  const press = (key) => {
    keys.push(`${terminal.screen()}\n${key}`);
    terminal.press(key);
  };

  await terminal.shows("No agents yet");
  press("B");
  terminal.press("-l", TASK);
  press("Enter");
  await terminal.shows(`Launched ${NAME}`);
  const agent = rig.agent(NAME);
  const { cwd } = await agent.get();

  // Whether to trust the new folder, for those that ask, and then whether to write the file.
  const answered = new Set();
  const finishedTurn = async () => {
    const { state, dialog } = await agent.get();
    if (!dialog || answered.has(dialog.id)) return state;
    answered.add(dialog.id);
    await terminal.shows(/^ (\d yes|1… answer)/m);
    const digit = /^ (\d) yes/m.exec(terminal.screen())?.[1] ?? "1";
    for (let tries = 0; tries < 2 && (await agent.get()).dialog?.id === dialog.id; tries++) {
      // A person reads it, and the dashboard takes no answer sooner.
      await sleep(4 * READING_MS);
      press(digit);
      await expect
        .poll(async () => terminal.screen().includes(`${NAME} asks`) || (await agent.get()).dialog?.id !== dialog.id)
        .toBe(true);
    }
    return "answered";
  };
  await expect.poll(finishedTurn, { timeout: 120_000 }).toBe("done");
  await terminal.shows("V review");

  press("V");
  await terminal.shows(/edited\.txt.*\+ ?written by the mock/s);
  press("F");
  await terminal.shows(new RegExp(`Finish ${NAME}\\?.*Message`, "s"));
  press("Enter");
  await terminal.shows(/No agents yet.*Finished/s);

  console.log(`${kind}: ${keys.map((one) => one.split("\n").at(-1)).join(" ")}`);
  expect(keys.length).toBeLessThanOrEqual(8);
  expect(rig.prompts()).toEqual([TASK]);
  expect(main.git("show", "HEAD:edited.txt")).toBe("written by the mock");
  expect(main.git("log", "--format=%s")).not.toContain("Work of");
  expect([main.git("status", "--short"), main.git("branch", "--list", "radar/*"), existsSync(cwd)]).toEqual([
    "",
    "",
    false,
  ]);
  expect(await rig.agents()).toEqual([]);
});
