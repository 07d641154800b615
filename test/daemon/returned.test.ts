import { expect, test } from "vitest";
import { clearReturned, noteOpening } from "../../src/daemon/delivery/returned.ts";

/** The keys that go to an agent whose screen shows work for two seconds after its turn, and then this draft. */
async function keysAfter(draft: string): Promise<string[]> {
  let now = 0;
  const keys = [];
  const tracker = {
    record: { observation: { turn: 0 } },
    run: { pane: {} },
    clock: { monotonic: () => now, sleep: async (ms) => (now += ms) },
    server: { mux: { paste: async (_, sent) => keys.push(...sent) } },
    lookNow: async () => {},
    get reading() {
      return now < 2000 ? { activity: "working", draft: "" } : { activity: "idle", draft: keys.length ? "" : draft };
    },
  };
  noteOpening(tracker, "fix the tests");
  tracker.record.observation.turn++;
  await clearReturned(tracker, { clear: "\x03" });
  return keys;
}

test("a prompt that comes back late is cleared, and a person's words are not", async () => {
  expect(await keysAfter("fix the tests")).toEqual(["\x03"]);
  expect(await keysAfter("something else")).toEqual([]);
});
