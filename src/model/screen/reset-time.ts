import { attempt } from "../values.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = { d: DAY_MS, h: 60 * MINUTE_MS, m: MINUTE_MS, s: 1000 };
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

// Abbreviations that say whether summer time is in force. Ambiguous ones (IST, BST) are left out.
const ZONE_HOURS: Record<string, number> = {
  UTC: 0,
  GMT: 0,
  CET: 1,
  CEST: 2,
  JST: 9,
  EST: -5,
  EDT: -4,
  CST: -6,
  CDT: -5,
  MST: -7,
  MDT: -6,
  PST: -8,
  PDT: -7,
};

const LEAD = /\b(?:resets?|try again|retry(?:ing)?|available again|continuing(?: automatically)?|until)\b/i;
const SPAN = /(\d+(?:\.\d+)?) ?(d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])/gi;
const CLOCK = /(?<![\d:+-])(\d{1,2})(?::(\d\d)(?::\d\d)?)? ?([ap])\.?m\b|(?<![\d:+-])(\d{1,2}):(\d\d)/i;
const MONTH_DAY = new RegExp(`\\b(${MONTHS.join("|")})[a-z]*\\.? (\\d{1,2})(?:st|nd|rd|th)?\\b(?:,? (\\d{4}))?`, "i");
const WEEKDAY = /\b(sun|mon|tue|wed|thu|fri|sat)(?:s|r|rs|nes|ur)?(?:day)?\b/i;

/** A zone's distance from UTC at an instant, in ms. */
type Offset = (at: number) => number;

export function namedOffset(timeZone: string): Offset | null {
  const format = attempt(() => new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }));
  return format && ((at) => writtenOffset(format.format(at)) ?? 0);
}

function writtenOffset(text: string): number | null {
  const [, sign, hours, minutes] = /(?:GMT|UTC)([+-])(\d\d?)(?::?(\d\d))?/.exec(text) ?? [];
  return sign ? Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes ?? 0)) * MINUTE_MS : null;
}

/** The zone that the text names, or this machine's, which the agent shares. Null for a name that is no zone. */
function zoneOf(text: string): Offset | null {
  const name = /\(([A-Z][a-z]+(?:\/[\w+-]+)+)\)/.exec(text.replaceAll(" ", ""))?.[1];
  if (name) return namedOffset(name);
  const hours = text
    .match(/\b[A-Z]{3,4}\b/g)
    ?.map((word) => ZONE_HOURS[word])
    .find((value) => value !== undefined);
  const fixed = writtenOffset(text) ?? (hours === undefined ? null : hours * 60 * MINUTE_MS);
  return fixed === null ? (at) => -new Date(at).getTimezoneOffset() * MINUTE_MS : () => fixed;
}

function timeOfDayMs(text: string): number | null {
  const clock = CLOCK.exec(text);
  if (!clock) return null;
  const half = clock[3]?.toLowerCase();
  const hour = Number(clock[1] ?? clock[4]);
  const minute = Number(clock[2] ?? clock[5] ?? 0);
  if (hour > (half ? 12 : 23) || minute > 59) return null;
  return ((half ? (hour % 12) + (half === "p" ? 12 : 0) : hour) * 60 + minute) * MINUTE_MS;
}

function wallClockTime(text: string, now: number): number | null {
  const offset = zoneOf(text);
  const date = MONTH_DAY.exec(text);
  const time = timeOfDayMs(text) ?? (date ? 0 : null);
  if (!offset || time === null) return null;
  // The second look-up corrects the first where summer time starts or ends in between.
  const on = (day: number): number => day + time - offset(day + time - offset(day + time));
  const today = Math.floor((now + offset(now)) / DAY_MS) * DAY_MS;

  if (date) {
    const inYear = (year: number): number =>
      on(Date.UTC(year, MONTHS.indexOf(date[1]?.toLowerCase() ?? ""), Number(date[2])));
    if (date[3]) return inYear(Number(date[3]));
    // No limit lasts half a year, so a date just gone means that it is over, not that it ends next year.
    const year = new Date(today).getUTCFullYear();
    return [year - 1, year, year + 1].map(inYear).find((at) => at > now - 183 * DAY_MS) ?? null;
  }
  const weekday = WEEKDAYS.indexOf(WEEKDAY.exec(text)?.[1]?.toLowerCase() ?? "");
  for (let ahead = /\btomorrow\b/i.test(text) ? 1 : 0; ahead <= 7; ahead++) {
    const day = today + ahead * DAY_MS;
    if (weekday >= 0 && new Date(day).getUTCDay() !== weekday) continue;
    if (on(day) > now) return on(day);
    // A notice leaves out the seconds, so the minute that it names may have begun.
    if (on(day) + MINUTE_MS > now) return on(day) + MINUTE_MS;
  }
  return null;
}

/** When the limit in a usage-limit notice resets, in epoch ms; null if it does not say. */
export function resetTime(notice: string, now: number): number | null {
  const line = notice.replace(/\s+/g, " ");
  const epochSeconds = /\|(\d{10})\b/.exec(line)?.[1];
  if (epochSeconds) return Number(epochSeconds) * 1000;

  // What comes before may hold other numbers, as in "5-hour limit reached".
  const text = line.slice(Math.max(0, line.search(LEAD)));
  const stamp = Date.parse(/\d{4}-\d\d-\d\dT[\d:.]+\d(?:Z|[+-]\d\d:\d\d)?/.exec(text)?.[0] ?? "");
  if (!Number.isNaN(stamp)) return stamp;

  const relative = /\b(?:in|after) (?:about |~)?(\d(?:[^.·(]|\.\d)*)/i.exec(text)?.[1] ?? "";
  const spans = [...relative.matchAll(SPAN)].map(
    ([, count, unit]) => Number(count) * (UNIT_MS[unit?.[0]?.toLowerCase() ?? ""] ?? 0),
  );
  return spans.length > 0 ? now + Math.round(spans.reduce((sum, span) => sum + span)) : wallClockTime(text, now);
}
