import { expect, test } from "vitest";
import { epochAt } from "../../src/agents/json.ts";

test("a time that no date can hold is no time", () => {
  const times = [1_798_687_051_063, 1e18, -1e18, Number.NaN, "soon", null];
  expect(times.map((at) => epochAt({ at }, "at"))).toEqual([1_798_687_051_063, 0, 0, 0, 0, 0]);
});
