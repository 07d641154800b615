import { expect, test } from "vitest";
import { Tree } from "../../src/features/budgets/model/tree.ts";
import { amountOf, dollarsIn, parseDollars } from "../../src/model/dollars.ts";

test("amounts are read as people type them, and a doubtful one is refused", () => {
  const good = ["5", "$5", "0.50", ".5", "5$", " 5 USD ", "$1,000.25", 2.5];
  expect(good.map(dollarsIn)).toEqual([5, 5, 0.5, 0.5, 5, 5, 1000.25, 2.5]);
  const bad = ["", "0", "-1", "5,50", "0,500", "1e3", "0x10", "€5", "NaN", "2000000", -1, Number.NaN, true, [5]];
  expect(bad.map(dollarsIn)).toEqual(bad.map(() => null));
  expect(() => parseDollars("")).toThrow("quote it");
  expect([5, 0.5, 0.05, 0.0004, 0].map(amountOf)).toEqual(["$5.00", "$0.50", "$0.05", "$0.0004", "$0.00"]);
});

test("a budget counts all beneath it once, even if a crash has left a circle", () => {
  const entry = (id, parent, spent, usd = null) => ({ id, name: id, parent, spent, usd, unpriced: [] });
  const tree = new Tree([entry("a", "c", 0.1, 0.3), entry("b", "a", 0.2), entry("c", "b", 0), entry("d", null, 9)]);
  expect(tree.standing(tree.get("a"))).toEqual({ usd: 0.3, spent: 0.3, unpriced: [] });
  expect(tree.covering("c").map(({ id }) => id)).toEqual(["a"]);
});
