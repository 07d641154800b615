// Reads the T of `--since T`.
import { RadarError } from "./errors.ts";

export const SINCE_FORMS = "a duration such as 2h or 7d, today, yesterday, a date or an ISO time";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const DURATION = /^(\d+(\.\d+)?[smhdw])+$/;
const MOMENT = /^(\d{4})-(\d\d)-(\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|[+-]\d\d:?\d\d)?)?$/;

/** Of `90m` or `1h30m`. Null for anything else. */
export function durationMs(text: string): number | null {
  if (text.length > 64 || !DURATION.test(text)) return null;
  const parts = [...text.matchAll(/([\d.]+)(\w)/g)];
  return Math.round(parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0));
}

function timeOf(text: string, now: number): number {
  if (text === "today" || text === "yesterday") {
    const day = new Date(now);
    // By the calendar: a day on which the clocks change does not have 24 hours.
    return new Date(day.getFullYear(), day.getMonth(), day.getDate() - (text === "today" ? 0 : 1)).getTime();
  }
  const ago = durationMs(text);
  if (ago !== null) return Math.max(0, Math.round(now - ago));
  const [, year, month, day, clock = "00:00", zone = ""] = MOMENT.exec(text) ?? [];
  // Date.parse takes 30 February for a day in March.
  if (new Date(Date.UTC(Number(year), Number(month) - 1, Number(day))).getUTCDate() !== Number(day)) return Number.NaN;
  return Date.parse(`${year}-${month}-${day}T${clock}${zone.toUpperCase().replace(/(\d\d)(\d\d)/, "$1:$2")}`);
}

/** In epoch milliseconds. Days, and times with no offset, are those of this process's time zone. */
export function parseSince(given: string, now: number): number {
  const time = given.length > 64 ? Number.NaN : timeOf(given.trim().toLowerCase(), now);
  if (!Number.isNaN(time)) return time;
  throw new RadarError("usage", `--since cannot be ${JSON.stringify(given.slice(0, 64))}. Give ${SINCE_FORMS}.`);
}
