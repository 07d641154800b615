import { expect, test } from "vitest";
import { withLatest, withOlder } from "../../src/features/conversations/model/held.ts";
import { sortChoices } from "../../src/model/answer.ts";

test.each([
  ["permission", ["Yes", "Yes, and don't ask again for npm", "No"], "once wider refusal"],
  ["permission", ["Allow once", "Allow always", "Reject"], "once wider refusal"],
  ["permission", ["Yes, and auto-accept edits", "Sure", "Tell Claude what to change"], "wider wider words"],
  ["permission", ["Yes", "Allow"], "wider wider"],
  ["trust", ["No, exit", "Yes, I trust this folder"], "refusal once"],
  ["trust", ["Trust folder (shop)", "Trust parent folder (code)", "Don't trust"], "wider wider refusal"],
  ["question", ["All of them", "No", "Yes, always", "Type something else"], "plain plain wider words"],
])("only a choice that is known to be one-time is offered as that: %s %j", (reason, labels, sorts) => {
  expect(sortChoices(labels, reason).join(" ")).toBe(sorts);
});

const page = (positions, more = {}) => ({
  conversation: { id: "a" },
  entries: positions.map((position) => ({ position, index: 0, role: "user", at: null })),
  older: true,
  ...more,
});
const positionsOf = ({ entries }) => entries.map(({ position }) => position);

test("a held conversation takes what is new, drops what was rewound, and never holds a gap", () => {
  const held = withOlder(page([3, 4, 5]), page([1, 2], { older: false }), 3);
  expect(withLatest(held, page([4, 5, 6]))).toEqual(page([1, 2, 3, 4, 5, 6], { older: false }));
  expect(positionsOf(withLatest(held, page([2, 9])))).toEqual([1, 2, 9]);
  expect(withLatest(held, page([], { unchanged: true }))).toBe(held);
  expect(withLatest(held, page([8, 9]))).toEqual(page([8, 9]));
  expect(positionsOf(withLatest(held, page([4], { conversation: { id: "b" } })))).toEqual([4]);
  expect(positionsOf(withOlder(page([8, 9]), page([1, 2]), 3))).toEqual([8, 9]);
});
