import { execFileSync } from "node:child_process";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { parseSince } from "../../src/model/since.ts";

// The day after New York's clocks went forward.
const NOW = Date.parse("2026-03-09T15:00:00Z");

const TIMES = [
  ["2h", "2026-03-09T13:00:00.000Z"],
  ["1h30m", "2026-03-09T13:30:00.000Z"],
  ["7D", "2026-03-02T15:00:00.000Z"],
  ["99999999999999w", "1970-01-01T00:00:00.000Z"],
  ["today", "2026-03-09T04:00:00.000Z"],
  ["yesterday", "2026-03-08T05:00:00.000Z"],
  ["2026-01-05", "2026-01-05T05:00:00.000Z"],
  ["2026-01-05 09:30", "2026-01-05T14:30:00.000Z"],
  ["2026-01-05T09:30:00.250Z", "2026-01-05T09:30:00.250Z"],
  ["2026-01-05T09:30+0900", "2026-01-05T00:30:00.000Z"],
];

test("durations count back from now, and days begin in the user's time zone", () => {
  const contents = `import { parseSince } from "./src/model/since.ts";
    for (const [given] of ${JSON.stringify(TIMES)}) console.log(new Date(parseSince(given, ${NOW})).toISOString());`;
  const [bundle] = buildSync({ stdin: { contents, resolveDir: "." }, bundle: true, write: false }).outputFiles;
  // A test's thread cannot change its own time zone.
  const output = execFileSync(process.execPath, { input: bundle?.text, env: { TZ: "America/New_York" } });
  expect(String(output).trim().split("\n")).toEqual(TIMES.map(([, expected]) => expected));
});

test.each(["", "5", "-2h", "2 fortnights", "2026-02-30", "2026-13-01", "2026-01-05T25:00"])(
  "--since %j is refused, with the forms that it takes",
  (given) => expect(() => parseSince(given, NOW)).toThrow(/2h or 7d/),
);
