// How harnesses are put to the user, by the command line and the dashboard alike.

import { age } from "../../model/words.ts";
import type { Results } from "../../protocol/methods.ts";
import type { Harness } from "./protocol.ts";

export const UNSTARTED =
  'Nothing starts the daemon after a reboot, so schedules would not run until you use Radar. Run "radar service install".';

const HOUR_MS = 3_600_000;
const two = (number: number): string => String(number).padStart(2, "0");

/** The dashboard's clock also notes when to draw again. */
interface Durations {
  age(since: string): string;
  until(at: string): string;
}

const durationsAt = (now: number): Durations => ({
  age: (since) => age(now - Date.parse(since)),
  until: (at) => age(Date.parse(at) - now),
});

/** `in 12s` and `in 40m`, then `02:00` within a day, then `2027-01-01 02:00`. */
function when(moment: string, now: number, durations: Durations): string {
  const [at, left] = [Date.parse(moment), durations.until(moment)];
  if (at - now < HOUR_MS) return `in ${left === "0s" ? "<1s" : left}`;
  const date = new Date(at);
  const time = `${two(date.getHours())}:${two(date.getMinutes())}`;
  return at - now < 24 * HOUR_MS
    ? time
    : `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())} ${time}`;
}

/** Its uptime, or else what happens next. */
export function timing(
  { started_at, next_action, schedule }: Harness,
  now: number,
  durations = durationsAt(now),
): string | null {
  if (started_at) return `up ${durations.age(started_at)}`;
  if (!next_action) return schedule ? "schedule paused" : null;
  return `${next_action.type === "run" ? "next" : "restart"} ${when(next_action.at, now, durations)}`;
}

export function lastExitWords({ last_exit, started_at }: Harness): string | null {
  if (!last_exit) return null;
  return `${started_at ? "last " : ""}${last_exit.code === null ? "run lost" : `exit ${last_exit.code}`}`;
}

export function fileProblem({ path, error }: Results["radar.harness.list"]["file"]): string | null {
  return error && `Using the last good ${path}. ${error.message.replace(/^line/, "Line")}`;
}

/** Whatever keeps the file or one of its entries from taking effect. */
export function harnessProblems({ harnesses, profiles, file }: Results["radar.harness.list"]): string[] {
  return [
    fileProblem(file) ?? [],
    harnesses.flatMap(({ name, problem }) => (problem ? `harness ${name}: ${problem}` : [])),
    profiles.flatMap(({ name, problem }) => (problem ? `profile ${name}: ${problem}` : [])),
  ].flat();
}

export function harnessWarnings({ harnesses, file }: Results["radar.harness.list"]): string[] {
  return [
    ...file.warnings,
    ...harnesses.flatMap(({ name, warnings }) => warnings.map((one) => `harness ${name}: ${one}`)),
  ];
}
