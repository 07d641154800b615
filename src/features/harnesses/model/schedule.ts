// Cron fields are matched against the wall clock, and the changes of that clock are dealt with here.

import type { CronPattern } from "croner";
import { messageOf } from "../../../model/errors.ts";
import { namedOffset } from "../../../model/screen/reset-time.ts";
import { oncePerKey } from "../../../model/values.ts";

export interface Schedule {
  text: string;
  /** The first firing after this time. */
  next(after: number): number | null;
}

/** How far a zone's clocks are ahead of UTC at an instant. */
type Zone = (at: number) => number;

/** The first matching minute after a reading of the wall clock, both written as if they were UTC. */
type Calendar = (after: number) => number | null;

const MINUTE_MS = 60_000;
/** 29 February can be eight years off. */
const SEARCHED_DAYS = 8 * 366;
const KEPT_SCHEDULES = 2000;
const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = { d: DAY_MS, h: 3_600_000, m: 60_000, s: 1000 };
const LONGEST_INTERVAL_MS = 366 * DAY_MS;

const NICKNAMES: Record<string, string> = {
  "@hourly": "0 * * * *",
  "@daily": "0 0 * * *",
  "@midnight": "0 0 * * *",
  "@weekly": "0 0 * * 0",
  "@monthly": "0 0 1 * *",
  "@yearly": "0 0 1 1 *",
  "@annually": "0 0 1 1 *",
};

const localZone: Zone = (at) => -new Date(at).getTimezoneOffset() * 60_000;

const zoneNamed = oncePerKey((timeZone): Zone => {
  const zone = namedOffset(timeZone);
  if (zone) return zone;
  throw new Error(`${JSON.stringify(timeZone)} is not a time zone, such as Europe/Paris`);
});

/** The first instant after `from` at which the clocks have changed. They have by `to`. */
function changeBetween(zone: Zone, from: number, to: number): number {
  const offset = zone(from);
  let [before, after] = [from, to];
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    if (zone(middle) === offset) before = middle;
    else after = middle;
  }
  return after;
}

function isSecondTimeRound(zone: Zone, at: number): boolean {
  const setBackMs = zone(at - DAY_MS) - zone(at);
  return setBackMs > 0 && zone(at - setBackMs) !== zone(at);
}

/** A time of day that the clocks skip fires at the jump, and one that they repeat fires once. */
function nextFiring(calendar: Calendar, zone: Zone, namesHours: boolean, after: number): number | null {
  for (let from = after; ; ) {
    const offset = zone(from + 1);
    const wall = calendar(from + offset);
    if (wall === null) return null;
    const at = wall - offset;
    if (zone(at) === offset) {
      if (!namesHours || !isSecondTimeRound(zone, at)) return at;
      from = at;
      continue;
    }
    const change = changeBetween(zone, from + 1, at);
    if (namesHours && wall < change + zone(change)) return change;
    from = change - 1;
  }
}

function interval(duration: string): Schedule["next"] {
  const parts = /^(\d+(\.\d+)?[dhms])+$/.test(duration) ? [...duration.matchAll(/([\d.]+)(\w)/g)] : [];
  const ms = Math.round(parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0));
  if (ms < 1000 || ms > LONGEST_INTERVAL_MS) throw new Error("@every takes a time from 1s to 366d, such as 1h30m");
  return (after) => after + ms;
}

/** Only these fields are kept of the library's pattern, which weighs 80 KB. */
function calendarOf({ minute, hour, day, month, dayOfWeek, starDOM, starDOW }: CronPattern): Calendar {
  const isDue = (date: Date): boolean => {
    const [byDate, byWeekday] = [!!day[date.getUTCDate() - 1], !!dayOfWeek[date.getUTCDay()]];
    return !!month[date.getUTCMonth()] && (starDOM || starDOW ? byDate && byWeekday : byDate || byWeekday);
  };
  return (after) => {
    const today = Math.floor(after / DAY_MS);
    for (let midnight = today * DAY_MS; midnight <= (today + SEARCHED_DAYS) * DAY_MS; midnight += DAY_MS) {
      if (!isDue(new Date(midnight))) continue;
      for (let count = 0; count < DAY_MS / MINUTE_MS; count++) {
        const at = midnight + count * MINUTE_MS;
        if (at > after && hour[Math.floor(count / 60)] && minute[count % 60]) return at;
      }
    }
    return null;
  };
}

function cron(expression: string, zone: Zone): Schedule["next"] {
  const fields = (NICKNAMES[expression] ?? expression).replaceAll("?", "*").split(/\s+/);
  if (fields.length !== 5)
    throw new Error("give five fields (minute hour day month weekday), or a word such as @daily or @every 15m");
  const odd = fields.find((field) => !/^(\d+|[a-z]{3}|\*)([,/-](\d+|[a-z]{3}|\*))*$/.test(field));
  if (odd !== undefined) throw new Error(`${JSON.stringify(odd)} is not a cron field`);
  let calendar: Calendar;
  try {
    const croner = require("croner") as typeof import("croner");
    calendar = calendarOf(new croner.CronPattern(fields.join(" "), undefined, { sloppyRanges: true }));
  } catch (error) {
    throw new Error(messageOf(error).replace(/^CronPattern: |\.$/g, ""));
  }
  if (calendar(0) === null) throw new Error("no date ever matches it");
  return (after) => nextFiring(calendar, zone, fields[1] !== "*", after);
}

const parsed = new Map<string, Schedule>();

/** Throws with the reason. */
export function parseSchedule(given: string): Schedule {
  const schedule = parsed.get(given) ?? parse(given.trim());
  if (parsed.size >= KEPT_SCHEDULES) parsed.clear();
  parsed.set(given, schedule);
  return schedule;
}

function parse(text: string): Schedule {
  const [prefix = "", name] = /^(?:CRON_)?TZ=(\S*)\s*/i.exec(text) ?? [];
  const zone = name === undefined ? localZone : zoneNamed(name);
  const expression = text.slice(prefix.length).toLowerCase();
  const every = expression.startsWith("@every") ? expression.slice("@every".length).replace(/\s/g, "") : null;
  return { text, next: every === null ? cron(expression, zone) : interval(every) };
}
