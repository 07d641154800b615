// What Radar costs while nobody asks anything of it.
import { atMost, note } from "../report.js";
import { cpuOfTools, pssMegabytes, total } from "./usage.js";

/** Radar and plain tmux over the same stretch of time, so that whatever else the machine does falls on both. */
export async function cpuBesidePlainTmux(measure, { radar, plain, durationMs, budget }) {
  const [{ parts, ...ours }, { value }] = await cpuOfTools([radar, plain], durationMs);
  note(measure, parts, "%");
  return { measure, ...ours, unit: "%", baseline: { name: "plain tmux", value }, budget };
}

export function memory(measure, { daemon, dashboard }, budget = atMost(100)) {
  const parts = pssMegabytes({ daemon, dashboard });
  note(measure, parts, "MB");
  return { measure, value: total(parts), unit: "MB", budget };
}
