import { expect, test } from "vitest";
import { Pacing } from "../../src/model/observation/pacing.ts";

test("looks are eager just after a report, and slow while something better than the screen reports", () => {
  const pacing = new Pacing();
  pacing.hurry(1000);
  expect([pacing.pace(1299, false), pacing.pace(1300, true), pacing.pace(1300, false)]).toEqual([20, 200, 1000]);
  pacing.rewind(1000);
  expect(pacing.pace(300, true)).toBe(200);
});

test("a longer turn is skimmed for longer, but never past a look that was asked for", () => {
  const pacing = new Pacing();
  const skimsAt = (...times) => times.map((time) => pacing.maySkim(time));
  expect(skimsAt(1)).toEqual([false]);
  pacing.allowSkimming(1000, 1000);
  expect(skimsAt(2999, 3000)).toEqual([true, false]);
  pacing.allowSkimming(60_000, 0);
  expect(skimsAt(69_999, 70_000)).toEqual([true, false]);

  pacing.ask(61_000);
  pacing.lookedInFull(60_500);
  expect(skimsAt(60_999, 61_000)).toEqual([true, false]);
  pacing.lookedInFull(61_000);
  expect(skimsAt(61_001)).toEqual([true]);
});
