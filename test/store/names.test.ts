import { expect, test } from "vitest";
import { Fleet } from "../../src/daemon/fleet/fleet.ts";

test("a default name is found in one pass over the fleet, and avoids ids, registrations and promised names", () => {
  let reads = 0;
  const records = Array.from({ length: 1600 }, (_, index) => ({
    id: index === 0 ? "claude-1601" : `id-${index}`,
    registration: index === 0 ? "claude-1602" : null,
    get name() {
      reads++;
      return index === 0 ? "claude" : `claude-${index + 1}`;
    },
  }));
  const fleet = new Fleet({ load: () => records });
  reads = 0;
  expect([fleet.freeName("claude", ["claude-1603"]), reads]).toEqual(["claude-1604", records.length]);
});
