import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { mergeChanges } from "../../src/client/fleet.ts";
import { ChangeBatcher } from "../../src/dashboard/io/batcher.ts";
import { agent, Driver } from "./driver.ts";

const change = (changed, removed = [], sections = undefined) => ({
  type: "changes",
  revision: 1,
  changed,
  removed,
  servers: [],
  sections,
});

test("changes taken together leave the same fleet as one by one", () => {
  const name = fc.constantFrom("a", "b", "c");
  const row = fc.tuple(name, fc.constantFrom("idle", "working")).map(([id, state]) => agent(id, { state }));
  const sections = fc.constantFrom(undefined, { problems: ["x"] }, { problems: [] }, { hosts: [] });
  const one = fc.tuple(fc.array(row, { maxLength: 2 }), fc.array(name, { maxLength: 2 }), sections);
  const fleetAfter = (events) => {
    const driver = new Driver([agent("a")]);
    for (const event of events) driver.send(event);
    return [Object.fromEntries(driver.state.agents), driver.state.sections];
  };
  fc.assert(
    fc.property(fc.array(one, { minLength: 1, maxLength: 5 }), (parts) => {
      const events = parts.map((part) => change(...part));
      expect(fleetAfter([events.reduce(mergeChanges)])).toEqual(fleetAfter(events));
    }),
    { seed: 1 },
  );
});

test("only what follows a dear change is held, and not for long", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const taken = [];
  let costMs = 0;
  const batcher = new ChangeBatcher(({ changed }) => {
    taken.push(changed.map(({ id }) => id).join(""));
    vi.advanceTimersByTime(costMs);
  });
  for (const id of "ab") batcher.add(change([{ id }]));
  costMs = 10;
  for (const id of "cde") batcher.add(change([{ id }]));
  expect(taken).toEqual(["a", "b", "c"]);
  costMs = 0;
  vi.advanceTimersByTime(40);
  expect(taken).toEqual(["a", "b", "c", "de"]);
});
