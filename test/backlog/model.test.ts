import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cycleFrom } from "../../src/features/backlog/model/after.ts";
import { readList } from "../../src/features/backlog/model/list.ts";
import { schedule, standstill } from "../../src/features/backlog/model/schedule.ts";
import { statsOf } from "../../src/features/backlog/model/stats.ts";
import { afterLanding } from "../../src/features/backlog/model/step.ts";
import { runs } from "../support/runs.ts";

const SEEDED = { seed: 23, numRuns: runs(200) };
const texts = (source) => readList(source).items.map(({ text }) => text);

describe("a list", () => {
  test.each([
    ["every marker", "- a\n* b\n+ c\n1. d\n2) e\n• f\n-g\n(3) h\n– i", [..."abcdefghi"]],
    ["boxes", "- [ ] a\n- [x] b\n* [X] c\n[ ] d\n1. [] e\n☐ f\n- ~~g~~", [..."adef"]],
    ["a link, which is no box", "- [x](http://a) b", ["[x](http://a) b"]],
    [
      "CRLF, headings and rules",
      "# Now\r\n- a\r\n## Later\r\n- b\r\n---\r\nOld\r\n===\r\n- c\r\n* * *\r\n",
      [..."abc"],
    ],
    [
      "nested lines",
      "- a\n  more\n  - one\n    - two\n\n  last\n- b\n\t- tab",
      ["a\nmore\n- one\n  - two\n\nlast", "b\n- tab"],
    ],
    ["colours, and spaces that do not break", "\x1b[31m-\xa0[\xa0]\xa0a\xa0b\x1b[m\n\xa0\xa0c", ["a b\nc"]],
    ["a wrapped line", "- a\nwrapped\n- b", ["a\nwrapped", "b"]],
    ["labels", "Backend:\n- a\nFrontend:\n- b\n**Docs**\n- c", [..."abc"]],
    ["an indented list with aligned numbers", "     9. a\n    10. b", [..."ab"]],
    ["code", "- a\n```\n- no\n# no\n```\n- b", ["a\n```\n- no\n# no\n```", "b"]],
    ["front matter and comments", "---\ntags:\n- no\n---\n<!--\n- no\n-->\n- a", ["a"]],
    ["a ticked item with an open part", "- [x] a\n  - [ ] b", ["a\n- [ ] b"]],
    ["emphasis and numbers, which are no markers", "- a\n\n*note* this\n1.5 is out\n--force", ["a"]],
  ])("with %s", (_, source, wanted) => expect(texts(source)).toEqual(wanted));

  test("names the lines that it leaves out", () => {
    expect(readList("Some words\n\n- [x] a\n- b\n\nThe end")).toEqual({
      items: [{ text: "b", line: 4 }],
      done: [3],
      prose: [1, 6],
    });
  });

  test("gives its tasks back, however they are marked and spaced", () => {
    const task = fc.stringMatching(/^[A-Z][a-z]{2,6}( [a-z]{1,6}){0,3}$/);
    const entry = fc.tuple(
      fc.constantFrom("- ", "* ", "12. ", "- [ ] ", "•\t"),
      task,
      fc.constantFrom("", "\n", "\n\n## Next"),
    );
    const holds = (entries, end, indent) => {
      const source = entries.map(([marker, text, gap]) => indent + marker + text + gap).join("\n");
      expect(texts(source.replaceAll("\n", end))).toEqual(entries.map(([, text]) => text));
    };
    fc.assert(
      fc.property(fc.array(entry), fc.constantFrom("\n", "\r\n", "\r"), fc.constantFrom("", "  ", "\t"), holds),
      SEEDED,
    );
  });
});

test("a cycle is found and named, in a chain of any length", () => {
  const chain = (last) => (name) => (name === "5000" ? last : [String(Number(name) + 1)]);
  expect(cycleFrom(["0"], chain([]))).toBeNull();
  expect(cycleFrom(["0"], chain(["4999"]))).toEqual(["4999", "5000", "4999"]);
  expect(cycleFrom(["a"], (name) => ({ a: ["b", "c"], b: ["d"], c: ["d"] })[name] ?? [])).toBeNull();
});

describe("what starts", () => {
  const limits = { parallel: 2, maxReview: 10, maxBlocked: 3, budget: null };
  const standing = { backlog: { land: false, failuresInARow: 0 }, limits, running: [], inReview: 0, spent: 0 };
  const some = (count, more = {}) => Array.from({ length: count }, () => ({ source: "person", ...more }));
  const started = (change, ready = some(20)) => schedule({ ...standing, ...change }, ready, () => null).start.length;

  test("blocked items give up their places, up to a limit", () => {
    expect([0, 1, 3, 4, 5].map((count) => started({ running: some(count, { blocked: true }) }))).toEqual([
      2, 2, 2, 1, 0,
    ]);
    expect(started({ running: some(1) })).toBe(1);
  });

  test("no more starts than could wait for review, unless it would land by itself", () => {
    expect([8, 9, 10].map((inReview) => started({ inReview }))).toEqual([2, 1, 0]);
    const backlog = { land: true, failuresInARow: 0 };
    expect(started({ backlog, inReview: 9 })).toBe(2);
    expect(started({ backlog, inReview: 9 }, some(2, { source: "issue" }))).toBe(1);
  });

  test("a budget that is spent or cannot be counted, and a streak of failures, hold everything", () => {
    const halts = [5, null, 4.99].map((spent) => standstill({ ...standing, limits: { ...limits, budget: 5 }, spent }));
    expect(halts).toEqual([expect.stringContaining("$5.00 of $5.00"), expect.stringContaining("a price"), null]);
    expect([4, 5].map((failuresInARow) => started({ backlog: { land: false, failuresInARow } }))).toEqual([2, 0]);
  });
});

test("a landing fails its item only where the work is at fault", () => {
  const after = (code, returns = 0) => afterLanding({ state: "failed", code, returns }, { from: "review" });
  expect([after("merge_conflict"), after("busy", 1), after("untrusted"), after("checks_changed", 1)]).toEqual([
    "failed",
    "failed",
    "review",
    "review",
  ]);
});

test("the figures for each landed change include the Runs that failed, and an unknown cost is null", () => {
  const tally = (kind, passed, costs) => ({
    kind,
    model: null,
    passed,
    landed: !!passed,
    rounds: 2,
    workMs: 1000,
    costs,
  });
  const tallies = [
    tally("a", true, { x: 1 }),
    tally("a", false, { y: 2 }),
    tally("a", null, { z: 9 }),
    tally("b", true, {}),
    tally("c", false, { w: 1 }),
  ];
  expect(statsOf(tallies)).toMatchObject([
    { kind: "b", pass_rate: 1, cost_usd: null },
    { kind: "a", runs: 2, pass_rate: 0.5, landed: 1, rounds: 4, time_ms: 2000, cost_usd: 3 },
    { kind: "c", pass_rate: 0, rounds: null, time_ms: null, cost_usd: null },
  ]);
});
