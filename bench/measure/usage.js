// CPU and memory, from /proc.
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { readProc, statFields } from "../rig/processes.js";

const MS_PER_TICK = 10;
const REAPED_CHILDREN_FIELDS = [13, 14];

export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const total = (parts) => sum(Object.values(parts));

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** Its threads' time to the nanosecond, and that of the children it has reaped, which comes only in ticks. */
function cpuMs(pid) {
  const threadNs = (thread) => Number(readProc(`${pid}/task/${thread}/schedstat`).split(" ")[0]);
  const ownMs = sum(readdirSync(`/proc/${pid}/task`).map(threadNs)) / 1e6;
  if (ownMs === 0) throw new Error("This kernel keeps no scheduler statistics (CONFIG_SCHED_INFO).");
  const fields = statFields(pid);
  return ownMs + sum(REAPED_CHILDREN_FIELDS.map((field) => Number(fields[field]))) * MS_PER_TICK;
}

/** From names and pids, to names and percentages of one core over the next `durationMs`. */
export async function cpuPercent(processes, durationMs) {
  const before = mapValues(processes, cpuMs);
  const startedAt = performance.now();
  await sleep(durationMs);
  const elapsedMs = performance.now() - startedAt;
  return mapValues(processes, (pid, name) => (100 * (cpuMs(pid) - before[name])) / elapsedMs);
}

export function pssMegabytes(processes) {
  return mapValues(
    processes,
    (pid) => (Number(/^Pss:\s+(\d+)/m.exec(readProc(`${pid}/smaps_rollup`))[1]) * 1024) / 1e6,
  );
}
