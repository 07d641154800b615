// CPU and memory, from /proc.
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { readProc, statFields } from "../rig/processes.js";
import { spreadOf } from "./percentile.js";

const MS_PER_TICK = 10;
const WINDOWS = 4;
const OWN_FIELDS = [11, 12];
const REAPED_CHILDREN_FIELDS = [13, 14];

export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const total = (parts) => sum(Object.values(parts));

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** Its threads' time to the nanosecond, which loses a thread that ends; the same in ticks; and its reaped children's. */
function timesOf(pid) {
  const fields = statFields(pid).map(Number);
  const ticksMs = (...indexes) => sum(indexes.map((index) => fields[index] ?? 0)) * MS_PER_TICK;
  const threads = fields.length > 0 ? readdirSync(`/proc/${pid}/task`) : [];
  const exactMs = sum(threads.map((thread) => Number(readProc(`${pid}/task/${thread}/schedstat`).split(" ")[0]))) / 1e6;
  if (threads.length > 0 && exactMs === 0)
    throw new Error("This kernel keeps no scheduler statistics (CONFIG_SCHED_INFO).");
  return { exactMs, ownMs: ticksMs(...OWN_FIELDS), childrenMs: ticksMs(...REAPED_CHILDREN_FIELDS) };
}

function cpuMsSince(pid, before) {
  const { exactMs, ownMs, childrenMs } = timesOf(pid);
  return (
    Math.max(0, exactMs - before.exactMs, ownMs - before.ownMs - 2 * MS_PER_TICK) +
    Math.max(0, childrenMs - before.childrenMs)
  );
}

/** From names and pids, to names and percentages of one core over the next `durationMs`. */
export async function cpuPercent(processes, durationMs) {
  const before = mapValues(processes, timesOf);
  const startedAt = performance.now();
  await sleep(durationMs);
  const elapsedMs = performance.now() - startedAt;
  return mapValues(processes, (pid, name) => (100 * cpuMsSince(pid, before[name])) / elapsedMs);
}

/** The same for several tools at once, in four windows: each tool's mean by process, its total, and the spread of that. */
export async function cpuOfTools(tools, durationMs) {
  const windows = [];
  while (windows.length < WINDOWS)
    windows.push(await Promise.all(tools.map((tool) => cpuPercent(tool, durationMs / WINDOWS))));
  return tools.map((tool, index) => {
    const own = windows.map((window) => window[index]);
    const parts = mapValues(tool, (_, name) => sum(own.map((window) => window[name])) / WINDOWS);
    return { parts, value: total(parts), spread: spreadOf(own.map(total)) };
  });
}

export function pssMegabytes(processes) {
  return mapValues(
    processes,
    (pid) => (Number(/^Pss:\s+(\d+)/m.exec(readProc(`${pid}/smaps_rollup`))?.[1] ?? 0) * 1024) / 1e6,
  );
}
