import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_SPANS, NO_WAITS, waitedSince, withSpan } from "../../src/features/conversations/model/waits.ts";
import { ENTER, ESCAPE } from "../dashboard/driver.ts";
import { block, finishTurn } from "../dashboard/real.ts";
import { startRuns, UNTIL_FIXED } from "../runs/rig.ts";
import { startFleet } from "../support/fleet.ts";
import { Reader, Transcript } from "./reading-rig.ts";

const HOUR_MS = 3_600_000;

test("a recap says what was asked, answered, changed and failed in its time, and nothing of before", async () => {
  const { fleet, main, branchOff, start } = startRuns();
  const worktree = await branchOff("api");
  const shared = await Transcript.of(await fleet.launch("docs"));
  await fleet.launch("quiet");
  const own = await Transcript.of(fleet.agent("api"));
  own.at = Date.now() - 3 * HOUR_MS;
  own.prompt("old").call("Bash", { command: "old" }, "no", { failed: true }).answer("old answer").prompt("Fix it");
  own.at = null;
  own
    .call("Bash", { command: "npm test" }, "3 failing", { failed: true })
    .answer("Looking")
    .answer("Fixed")
    .prompt("Push")
    .error("Overloaded");
  worktree.write({ "made.txt": "a\nb\n" });
  shared.prompt("Write").call("Write", { file_path: join(main.path, "doc.md") }, "ok");
  shared.call("Edit", { file_path: "refused.md" }, "denied", { failed: true });
  shared.subagent("a1").prompt("Help").call("Write", { file_path: "gone.md" }, "ok");
  main.write({ "doc.md": "one\n", "users.txt": "not the agent's\n" });
  const run = await start(`goal = "Fix it"\nagent = "claude"\n${UNTIL_FIXED}`);
  await run.becomes({ attempts: [{ rounds: [{ passed: false }] }] });

  const { recap } = await fleet.ok(["recap", "--since", "1h"]);
  const of = (wanted) => recap.agents.find(({ name }) => name.startsWith(wanted));
  expect([recap.agents.length, recap.quiet]).toEqual([3, 1]);
  expect(of("api")).toMatchObject({
    turns: [
      { asked: "Fix it", answered: "Fixed" },
      { asked: "Push", answered: null },
    ],
    files: [{ path: "made.txt", added: 2, removed: 0 }],
    failures: [
      { what: "command", text: "npm test", detail: "3 failing" },
      { what: "turn", text: "Overloaded" },
    ],
  });
  expect(of("docs")).toMatchObject({
    files: [
      { path: "doc.md", added: 1 },
      { path: "gone.md", added: null },
    ],
    checkout: { files: 2, own: false },
    failures: [{ what: "tool", text: "Edit: refused.md" }],
  });
  expect(of("dates").failures).toMatchObject([{ what: "check", text: "fixed" }]);
  expect((await fleet.radar(["recap"])).stdout).toMatch(
    /changed +1 file, \+2 -0 against main[\s\S]*earlier +old\n +answered old answer/,
  );
  expect(await fleet.json(["recap", "--since", "lunch"])).toMatchObject({ status: 2 });

  const reader = await Reader.open(fleet);
  expect(await reader.press("=")).toMatch(/3 agents[\s\S]*Recap · last 24h/);
  reader.click("docs ");
  expect(reader.screen).toContain("doc.md +1 -0");
  expect(await reader.press(ENTER)).toContain("▸ Edit refused.md ✖");
  expect(await reader.press(ESCAPE)).toContain("Recap · last 24h");
});

test("waits are counted to the millisecond, outlast a crash, and leave out what no daemon saw", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("api");
  const waited = async () => (await fleet.call("radar.recap", { since: 0 })).recap.agents[0].waited;
  const since = async (state) => Date.parse((await agent.becomes(state)).since);
  await finishTurn(agent);
  const doneAt = await since("done");
  await fleet.killDaemon();
  await fleet.startDaemon();
  await fleet.call("radar.agent.dismiss", { agent: "api" });
  const done_ms = (await since("idle")) - doneAt;
  expect(await waited()).toEqual({ total_ms: done_ms, done_ms, blocked_ms: 0, counted_from: null });

  await block(agent);
  const blockedAt = await since("blocked");
  await expect.poll(async () => (await waited()).blocked_ms).toBeGreaterThan(0);
  await fleet.ok(["daemon", "stop"]);
  const stoppedAt = Date.now();
  await fleet.killServer("radar");
  await fleet.startDaemon();
  await agent.becomes("lost");
  const later = await waited();
  expect(later.done_ms).toBe(done_ms);
  expect(later.blocked_ms).toBeGreaterThan(0);
  expect(later.blocked_ms).toBeLessThanOrEqual(stoppedAt - blockedAt);
});

test("only so many waits are kept, and a time before those says so", () => {
  let waits = NO_WAITS;
  for (let at = 0; at < MAX_SPANS + 2; at++) waits = withSpan(waits, ["done", at * 10, at * 10 + 4]);
  expect(waitedSince(waits, 0, 0)).toMatchObject({ done_ms: MAX_SPANS * 4, counted_from: new Date(14).toISOString() });
  expect(waitedSince(waits, 21, 0)).toMatchObject({ done_ms: MAX_SPANS * 4 - 1, counted_from: null });
});

test("a recap reaches back through a new conversation, and counts what that copied once", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const [first, copiedAt] = [await Transcript.of(agent), Date.now() - 1000];
  Object.assign(first, { at: copiedAt - 1000 })
    .prompt("first")
    .answer("one");
  Object.assign(first, { at: copiedAt }).prompt("copied");
  await fleet.ok(["restart", "a", "--fresh"]);
  await fleet.killDaemon();
  const asked = async () => (await fleet.ok(["recap"])).recap.agents[0]?.turns.map((turn) => turn.asked);
  expect(await asked()).toEqual(["first", "copied"]);
  const second = Object.assign(await Transcript.of(agent), { at: copiedAt }).prompt("copied");
  Object.assign(second, { at: null }).prompt("second");
  Object.assign(first, { at: null }).prompt("of whoever resumed it");
  expect(await asked()).toEqual(["first", "copied", "second"]);
});
