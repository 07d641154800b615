import { afterEach, expect, test, vi } from "vitest";
import { latestTime, newProcess, newRecord } from "../../src/model/agent.ts";
import { reduce } from "../../src/model/changes.ts";
import { hear } from "../../src/model/observation/observation.ts";
import { ClockSetbacks, systemClock } from "../../src/system/clock.ts";

afterEach(() => vi.useRealTimers());

test("a clock that is set back is noticed once, and one that jumps forward is not", () => {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  const setbacks = new ClockSetbacks(systemClock);
  vi.advanceTimersByTime(5000);
  expect(setbacks.take()).toBe(0);
  vi.setSystemTime(Date.now() - 3_600_000);
  expect([setbacks.take(), setbacks.take()]).toEqual([3_600_000, 0]);
  vi.setSystemTime(Date.now() + 7_200_000);
  expect(setbacks.take()).toBe(0);
});

test("what was heard before the clock went back does not outweigh what is heard after", () => {
  const run = { ...newProcess("run", true, 9000), readUntil: 9500 };
  let record = { ...newRecord({ recipe: { kind: "claude" } }, 9000), run };
  record.observation = hear(record.observation, { source: "hook", at: 9800, signal: { type: "working" } }, false);
  const rested = () => hear(record.observation, { source: "transcript", at: 2000, signal: { type: "idle" } }, false);
  expect([latestTime(record, record.run), rested().report.activity]).toEqual([9800, "working"]);
  record = reduce(record, { type: "clock-set-back", ms: 8000 });
  expect([latestTime(record, record.run), rested().report.activity]).toEqual([1800, "idle"]);
});
