// What Radar costs while nobody asks anything of it.
import { atMost, note } from "../report.js";
import { cpuPercent, pssMegabytes, total } from "./usage.js";

/** Radar and plain tmux over the same stretch of time, so that whatever else the machine does falls on both. */
export async function cpuBesidePlainTmux(measure, { radar, plain, durationMs, budget }) {
  const [ours, theirs] = await Promise.all([cpuPercent(radar, durationMs), cpuPercent(plain, durationMs)]);
  note(measure, ours, "%");
  return { measure, value: total(ours), unit: "%", baseline: { name: "plain tmux", value: total(theirs) }, budget };
}

export function memory(measure, { daemon, dashboard }) {
  const parts = pssMegabytes({ daemon, dashboard });
  note(measure, parts, "MB");
  return { measure, value: total(parts), unit: "MB", budget: atMost(100) };
}
