import { expect, test } from "vitest";
import { resetTime } from "../../src/model/screen/reset-time.ts";

// A Saturday, the day before New York's clocks go forward.
const NOW = Date.parse("2026-03-07T16:00:00Z");

test.each([
  ["You've hit your 5-hour limit · resets 10:07pm (UTC)", "2026-03-07T22:07:00Z"],
  ["You've hit your limit · resets 3pm (UTC)", "2026-03-08T15:00:00Z"],
  ["resets 12am (Asia/Kolkata)", "2026-03-07T18:30:00Z"],
  ["Your limit will reset at 9am (America/New_York).", "2026-03-08T13:00:00Z"],
  ["Weekly limit reached ∙ resets Mon 9am (UTC)", "2026-03-09T09:00:00Z"],
  ["resets Mar 12, 12:30pm (Europe/Paris)", "2026-03-12T11:30:00Z"],
  ["resets Mar 7 at 3pm (UTC)", "2026-03-07T15:00:00Z"],
  ["Access resets at 11:15 AM PST.", "2026-03-07T19:15:00Z"],
  ["Access resets at 23:00 GMT+5:30.", "2026-03-07T17:30:00Z"],
  ["It will reset in 2 hours 5 minutes.", "2026-03-07T18:05:00Z"],
  ["usage limit reached, retrying in 2h 4m", "2026-03-07T18:04:00Z"],
  ["Your quota will reset after 1h2m3s.", "2026-03-07T17:02:03Z"],
  ["Try again in ~90 min.", "2026-03-07T17:30:00Z"],
  ["try again in 4 days 1 hour", "2026-03-11T17:00:00Z"],
  ["Claude AI usage limit reached|1772906400", "2026-03-07T18:00:00Z"],
])("%s", (notice, expected) => {
  expect(resetTime(notice, NOW)).toBe(Date.parse(expected));
});

test("a time without a zone is local", () => {
  expect(resetTime("or try again at Apr 2nd, 2026 3:05 PM.", NOW)).toBe(new Date(2026, 3, 2, 15, 5).getTime());
});

test("a date in January is next year's in December", () => {
  expect(resetTime("resets Jan 2, 9am (UTC)", Date.parse("2026-12-30T00:00:00Z"))).toBe(
    Date.parse("2027-01-02T09:00:00Z"),
  );
});

test.each(["Try again later.", "5-hour limit reached", "resets 3pm (Mars/Olympus)", "resets 27:99"])(
  "%s gives no time",
  (notice) => {
    expect(resetTime(notice, NOW)).toBeNull();
  },
);
