import { afterEach, expect, test, vi } from "vitest";
import { newRecord, newRun } from "../../src/model/agent.ts";
import { hear } from "../../src/model/observation/observation.ts";
import { latestTime, rewindRun } from "../../src/model/observation/rewind.ts";
import { ClockSetbacks } from "../../src/system/clock.ts";

afterEach(() => vi.useRealTimers());

test("a clock that is set back is noticed once, and one that jumps forward is not", () => {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  const setbacks = new ClockSetbacks();
  vi.advanceTimersByTime(5000);
  expect(setbacks.take()).toBe(0);
  vi.setSystemTime(Date.now() - 3_600_000);
  expect([setbacks.take(), setbacks.take()]).toEqual([3_600_000, 0]);
  vi.setSystemTime(Date.now() + 7_200_000);
  expect(setbacks.take()).toBe(0);
});

test("what was heard before the clock went back does not outweigh what is heard after", () => {
  const run = { ...newRun("run", true, 9000), readUntil: 9500 };
  const record = newRecord({ recipe: { kind: "claude" } }, 9000);
  record.observation = hear(record.observation, { source: "hook", at: 9800, signal: { type: "working" } }, false);
  const rested = () => hear(record.observation, { source: "transcript", at: 2000, signal: { type: "idle" } }, false);
  expect([latestTime(record, run), rested().report.activity]).toEqual([9800, "working"]);
  rewindRun(record, run, 8000);
  expect([latestTime(record, run), rested().report.activity]).toEqual([1800, "idle"]);
});
