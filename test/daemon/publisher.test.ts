import { expect, test } from "vitest";
import { Publisher } from "../../src/daemon/fleet/publisher.ts";
import { systemClock } from "../../src/system/clock.ts";

test("a row that goes and comes back within one batch is not reported as removed", () => {
  const publisher = new Publisher(systemClock);
  const pushes = [];
  for (const id of "ab") publisher.put({ id });
  publisher.subscribe({ congested: false, push: (json) => pushes.push(JSON.parse(json)) });
  for (const id of "ab") publisher.remove(id);
  publisher.put({ id: "a" });
  expect(publisher.snapshot().agents).toEqual([{ id: "a" }]);
  expect(pushes.at(-1)).toMatchObject({ changed: [{ id: "a" }], removed: ["b"] });
});
