import { Cron } from "croner";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSchedule } from "../../src/features/harnesses/model/schedule.ts";

function firings(text, from, count) {
  const { next } = parseSchedule(text);
  const times = [Date.parse(from)];
  while (times.length <= count) times.push(next(times.at(-1)));
  return times.slice(1).map((at) => new Date(at));
}

// New York's clocks jump at 07:00 UTC on 8 March 2026, and go back at 06:00 UTC on 1 November.
test.each([
  ["CRON_TZ=America/New_York 30 2 * * *", "2026-03-07T00:00Z", ["03-07T07:30", "03-08T07:00", "03-09T06:30"]],
  ["TZ=America/New_York 30 1 * * *", "2026-10-31T12:00Z", ["11-01T05:30", "11-02T06:30"]],
  ["TZ=America/New_York 30 1 * * *", "2026-11-01T06:10Z", ["11-02T06:30"]],
  ["TZ=America/New_York 30 * * * *", "2026-11-01T05:00Z", ["11-01T05:30", "11-01T06:30", "11-01T07:30"]],
  ["TZ=America/New_York 30 * * * *", "2026-03-08T06:00Z", ["03-08T06:30", "03-08T07:30"]],
  ["TZ=Australia/Lord_Howe 15 2 * * *", "2026-10-02T00:00Z", ["10-02T15:45", "10-03T15:30", "10-04T15:15"]],
  ["TZ=Asia/Kathmandu @Daily", "2026-01-01T00:00Z", ["01-01T18:15"]],
  ["TZ=UTC 0 9 ? JAN,feb Mon-Tue", "2026-02-23T10:00Z", ["02-24T09:00", "01-04T09:00"]],
  ["TZ=UTC 0 0 13 * 5", "2026-01-08T00:00Z", ["01-09T00:00", "01-13T00:00"]],
  ["TZ=UTC 5/20 0 29 2 *", "2026-01-01T00:00Z", ["02-29T00:05", "02-29T00:25"]],
  ["TZ=UTC 0 0 * * fri-sun", "2026-01-01T00:00Z", ["01-02T00:00", "01-03T00:00", "01-04T00:00", "01-09T00:00"]],
  ["@every 1h30m", "2026-01-01T00:00Z", ["01-01T01:30", "01-01T03:00"]],
])("%s after %s", (text, from, expected) => {
  expect(firings(text, from, expected.length).map((at) => at.toISOString().slice(5, 16))).toEqual(expected);
});

test.each([
  ["* * * * * *", "five fields"],
  ["  ", "five fields"],
  ["2026-01-01T00:00:00", "five fields"],
  ["@reboot", "five fields"],
  ["0 25 * * *", "25"],
  ["*/0 * * * *", "step"],
  ["0 0 L * *", "not a cron field"],
  ["0 0 30 2 *", "no date"],
  ["TZ=Mars/Base @daily", "not a time zone"],
  ["@every 500ms", "from 1s"],
])("%j is refused", (text, why) => {
  expect(() => parseSchedule(text)).toThrow(why);
});

test("a daily schedule fires once on each local day, around any change of the clocks", () => {
  const zones = fc.constantFrom("Europe/Paris", "America/Santiago", "Australia/Lord_Howe", "America/New_York");
  const starts = fc.constantFrom("2026-03-01", "2026-09-01", "2026-10-01");
  const property = fc.property(zones, starts, fc.nat(3), fc.nat(59), (timeZone, start, hour, minute) => {
    const format = new Intl.DateTimeFormat("en-CA", { timeZone });
    const days = firings(`TZ=${timeZone} ${minute} ${hour} * * *`, start, 40).map(
      (at) => Date.parse(format.format(at)) / 86_400_000,
    );
    expect(days).toEqual(days.map((_, index) => days[0] + index));
  });
  fc.assert(property, { seed: 8, numRuns: 60 });
});

test("in UTC, any fields fire when croner says that they do", () => {
  const field = (...more) => fc.constantFrom("*", "*/5", "1", "2-6", "1,7", "1-7/3", ...more);
  const fields = fc.tuple(field("59"), field("0", "23"), field("28-31"), field("12"), field("0", "sat"));
  const property = fc.property(fields, fc.integer({ min: 0, max: 2e9 }), (parts, seconds) => {
    const expected = new Cron(parts.join(" "), { utcOffset: 0 }).nextRun(new Date(seconds * 1000)).getTime();
    expect(parseSchedule(`TZ=UTC ${parts.join(" ")}`).next(seconds * 1000)).toBe(expected);
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});
