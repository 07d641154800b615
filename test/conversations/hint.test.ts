import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Follower } from "../../src/features/conversations/daemon/follower.ts";
import { NO_WORK } from "../../src/features/conversations/model/work.ts";
import { systemClock } from "../../src/system/clock.ts";

const MINUTE_MS = 60_000;

/** A follower of a real Claude transcript, on a clock that the test moves. `shown` is what it last told the fleet. */
function followed() {
  const home = mkdtempSync(join(tmpdir(), "radar-test-"));
  vi.useFakeTimers();
  onTestFinished(() => void [vi.useRealTimers(), rmSync(home, { recursive: true })]);
  mkdirSync(join(home, ".claude/projects/-app"), { recursive: true });
  const observation = { turn: 1, turnStartedAt: Date.now() };
  const recipe = { args: [], env: {} };
  const record = {
    id: "a",
    kind: "claude",
    state: "working",
    since: Date.now(),
    session: { id: "id" },
    recipe,
    observation,
  };
  record.run = { id: "run" };
  const one = { record, shown: undefined };
  const refresh = () => {
    one.shown = follower.row().hint;
  };
  const fleet = { byId: () => undefined, refresh, store: { censored: (_id, text) => text.replace("hunter2", "***") } };
  const parts = { services: { clock: systemClock, fleet }, onStored() {}, onChange() {} };
  const stored = { agent: "a", id: "id", home: { kind: "claude", env: { HOME: home } }, work: NO_WORK };
  const follower = new Follower(record, stored, parts);
  let serial = 0;
  const write = (role, content) => {
    const ids = { parentUuid: serial ? `m${serial}` : null, uuid: `m${++serial}` };
    const line = { ...ids, type: role, timestamp: new Date().toISOString(), message: { role, content } };
    appendFileSync(join(home, ".claude/projects/-app/id.jsonl"), `${JSON.stringify(line)}\n`);
    follower.hear({ signal: { type: "session", id: "id" }, source: "transcript" });
    follower.update();
  };
  const call = (command) =>
    write("assistant", [{ type: "tool_use", id: `c${serial}`, name: "Bash", input: { command } }]);
  const run = (command, error) => {
    call(command);
    write("user", [{ type: "tool_result", tool_use_id: `c${serial - 1}`, content: error ?? "ok", is_error: !!error }]);
  };
  write("user", "Fix it");
  return Object.assign(one, { follower, write, call, run });
}

test("a command that fails three times running is named with its output, until it passes or a prompt comes", () => {
  const agent = followed();
  for (const error of ["first", undefined, "second", "third"]) agent.run("npm test", error);
  for (const other of ["ls a", "ls b"]) agent.run(other, "not found");
  expect(agent.shown).toBeUndefined();
  agent.run("npm test", "bad hunter2");
  expect(agent.shown).toEqual({ type: "repeating", command: "Bash: npm test", count: 3, output: "bad ***" });
  agent.run("npm test");
  expect(agent.shown).toBeUndefined();
  for (let tries = 0; tries < 4; tries++) agent.run("make", "no");
  expect(agent.shown).toMatchObject({ count: 4 });
  agent.write("user", "Try another way");
  agent.run("make", "no");
  expect(agent.shown).toBeUndefined();
});

test("ten minutes of work with nothing new is told by one timer, which an agent at rest does not have", () => {
  const agent = followed();
  vi.advanceTimersByTime(9 * MINUTE_MS);
  agent.call("make");
  const since = new Date().toISOString();
  vi.advanceTimersByTime(9 * MINUTE_MS);
  expect([agent.shown, vi.getTimerCount()]).toEqual([undefined, 1]);
  vi.advanceTimersByTime(MINUTE_MS);
  expect([agent.shown, vi.getTimerCount()]).toEqual([{ type: "silent", since, last: "Bash: make" }, 0]);

  agent.record.observation.report = { subagents: ["s"] };
  expect(agent.follower.row().hint).toBeUndefined();
  agent.record.observation.report = undefined;
  agent.write("assistant", "Still here");
  expect([agent.shown, vi.getTimerCount()]).toEqual([undefined, 1]);

  // The time for which it waited for an answer is not its own silence.
  agent.record.state = "blocked";
  agent.follower.update();
  expect(vi.getTimerCount()).toBe(0);
  vi.advanceTimersByTime(60 * MINUTE_MS);
  Object.assign(agent.record, { state: "working", since: Date.now() });
  agent.follower.update();
  expect(agent.follower.row().hint).toBeUndefined();
});
