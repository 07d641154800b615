import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

test("a dialog that is reported before it is drawn is announced with its whole command and its choices", async () => {
  const fleet = startFleet({ config: '[notify]\ncommand = ["sh", "-c", "cat >> $HOME/events.jsonl"]\n' });
  const agent = await fleet.launch("a");
  const command = "echo harmless\ntouch SECOND_LINE";
  await agent.order({ screen: ["✻ Waiting for permission…"], permission: { command, toolMs: 0 } });
  await agent.becomes({ state: "blocked", dialog: null });
  // The first line is above the top of the pane.
  await agent.order({ screen: [" │ touch SECOND_LINE", "╌╌╌╌", " Do you want to proceed?", " ❯ 1. Yes", "   2. No"] });
  const { dialog } = await agent.becomes({ dialog: { text: expect.stringContaining(command), cut: false } });
  const first = () => JSON.parse(readFileSync(join(fleet.home, "events.jsonl"), "utf8").split("\n")[0]);
  await expect.poll(() => first().agent.dialog).toMatchObject({ id: dialog.id, choices: dialog.choices });
  expect((await fleet.radar(["ls"])).stdout).toContain("wants to run: echo harmless ⏎ touch SECOND_LINE");
  expect((await fleet.radar(["agent", "get", "a"])).stdout).toMatch(
    / echo harmless\n +touch SECOND_LINE\n.*1\. Yes\n/s,
  );

  // A resize draws the same request in other words, by way of a frame that says nothing.
  await agent.order({ screen: ["half drawn"] });
  await agent.becomes({ dialog: null });
  await agent.order({ screen: [" │ SECOND_LINE", "╌╌╌╌", " Do you want to proceed?", " ❯ 1. Yes", "   2. No"] });
  expect((await agent.becomes({ dialog: { id: expect.any(String) } })).dialog.id).toBe(dialog.id);

  // Its screen now stays as it is, whatever it is sent.
  const { status, error } = await fleet.json(["agent", "answer", "a", "yes"]);
  expect([status, error.code]).toEqual([1, "answer_unconfirmed"]);
});
