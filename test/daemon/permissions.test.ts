// A start that resumes a conversation allows no more than its user last chose in it.
import { expect, test } from "vitest";
import { narrowedTo, UNSEEN_MODE } from "../../src/model/modes.ts";
import { startFleet } from "../support/fleet.ts";

const BYPASS = "--dangerously-skip-permissions";

test.each([
  [["wide", "narrow"], "wide", "narrow"],
  [["wide", "narrow"], undefined, "narrow"],
  [[UNSEEN_MODE, "narrow"], "wide", "narrow"],
  [[UNSEEN_MODE, "narrow"], undefined, null],
  [["narrow", "wide"], "narrow", null],
  [["narrow", "wide", "usual"], "narrow", null],
  [["narrow"], "wide", null],
])("shown %j and given %s, it resumes in %s", (shown, given, mode) => {
  expect(narrowedTo(["narrow", "usual", "wide"], shown, given)).toBe(mode);
});

test("a permission that was given up stays so at a restart, a fork and a start after a crash, but not in a new conversation", async () => {
  const fleet = startFleet();
  await fleet.ok(["launch", "claude", "--name", "a", "--", BYPASS]);
  const agent = fleet.agent("a");
  const flagsOf = async (one) => (await one.log("start")).at(-1).args.join(" ");
  const narrowed = /--allow-dangerously-skip-permissions --permission-mode plan --resume/;
  for (const mode of ["bypass permissions", "plan mode"]) {
    await agent.order({ mode });
    await fleet.ok(["agent", "prompt", "a", "hello", "--wait"]);
  }
  // A dialog hides the mode.
  await agent.order({ permission: { command: "ls", toolMs: 0 } });
  await agent.becomes("blocked");
  await fleet.ok(["agent", "fork", "a", "--name", "b"]);
  await fleet.ok(["restart", "b"]);
  expect(await flagsOf(fleet.agent("b"))).toMatch(narrowed);
  await fleet.ok(["restart", "a"]);
  expect(await flagsOf(agent)).toMatch(narrowed);

  await agent.order({ exit: 3 });
  await agent.becomes("exited");
  await fleet.killDaemon();
  await fleet.ok(["start", "a"]);
  expect(await flagsOf(agent)).toMatch(narrowed);
  expect(await flagsOf(agent)).not.toContain(BYPASS);

  await fleet.ok(["restart", "a", "--fresh"]);
  expect(await flagsOf(agent)).toContain(BYPASS);
});
