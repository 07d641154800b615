import { expect, onTestFinished, test, vi } from "vitest";
import { callTool } from "../../src/features/orchestration/commands/tool-calls.ts";

test("a call's progress rises while the clock is set back", () => {
  vi.useFakeTimers({ toFake: ["setInterval", "Date", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const told = [];
  const silent = { origin: {}, dial: () => new Promise(() => {}) };
  void callTool(silent, { name: "list_agents", args: {}, onProgress: (seconds) => told.push(seconds) });
  vi.advanceTimersByTime(2000);
  vi.setSystemTime(Date.now() - 3_600_000);
  vi.advanceTimersByTime(2000);
  expect(told).toEqual([2, 4]);
});
