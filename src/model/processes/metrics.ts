import { measured, type Reading, type Sum, unmeasured } from "./reading.ts";
import { type Branch, type ProcessRow, type SchedulerState, schedulerState } from "./table.ts";

export interface Usage {
  state: Reading<SchedulerState>;
  /** Of one core, since an earlier reading of the same process. */
  cpu_percent: Reading<number>;
  /** How long ago that reading was. */
  cpu_interval_ms: number | null;
  resident_bytes: Reading<number>;
}

export interface Descendant extends Usage {
  name: string;
  pid: number;
  parent: number;
  /** 1 for a child. */
  depth: number;
}

export interface Metrics extends Usage {
  /** Each after its parent, and siblings by PID. */
  descendants: Descendant[];
  /** Of the descendants alone. Shared pages count once in each process that maps them. */
  descendant_sums: { count: Sum; cpu_percent: Sum; resident_bytes: Sum };
}

interface CpuSample {
  at: number;
  cpuMs: number;
}

/** The last two usable readings of one process, the later first. */
export type CpuHistory = readonly CpuSample[];

/** Over fewer steps of the CPU counter than this, a figure is mostly rounding. */
const MIN_STEPS = 10;

const isOldEnough = (sample: CpuSample, row: ProcessRow, at: number): boolean =>
  at - sample.at >= MIN_STEPS * row.cpuStepMs;

/** A reading on the heels of another is not kept, so that two clients do not spoil each other's intervals. */
export function withSample(history: CpuHistory, row: ProcessRow, at: number): CpuHistory {
  const [latest] = history;
  return latest && !isOldEnough(latest, row, at) ? history : [{ at, cpuMs: row.cpuMs }, ...history.slice(0, 1)];
}

export function usageOf(row: ProcessRow, history: CpuHistory, at: number): Usage {
  const since = history.find((sample) => isOldEnough(sample, row, at));
  const tooSoon = `CPU time is counted in steps of ${row.cpuStepMs} ms, and the first reading is too recent`;
  return {
    state: schedulerState(row),
    cpu_percent: since
      ? measured(Math.round((1000 * Math.max(0, row.cpuMs - since.cpuMs)) / (at - since.at)) / 10)
      : unmeasured(history.length > 0 ? tooSoon : "a first reading has no interval"),
    cpu_interval_ms: since ? Math.round(at - since.at) : null,
    resident_bytes: row.residentBytes ? measured(row.residentBytes) : unmeasured("the system gave no resident set"),
  };
}

function sumOf(parts: readonly Reading<number>[], leftOut: string | null): Sum {
  const values = parts.flatMap(({ value }) => value ?? []);
  const missing = parts.length - values.length;
  const why = parts.find(({ reason }) => reason !== null)?.reason;
  const reason = [leftOut, why && `${why} (${missing} of ${parts.length})`].filter(Boolean).join("; ") || null;
  const total = Math.round(10 * values.reduce((sum, value) => sum + value, 0)) / 10;
  // "At least zero" says nothing, and would read as idle.
  if (reason && total === 0) return { value: null, lower_bound: false, reason };
  return { value: total, lower_bound: reason !== null, reason };
}

/** `seen` counts the descendants that the table showed, confirmed or not. */
export function metricsOf(
  root: ProcessRow,
  branches: readonly Branch[],
  seen: number,
  usage: (row: ProcessRow) => Usage,
): Metrics {
  const descendants = branches.map(
    ({ row, depth }): Descendant => ({ name: row.name, pid: row.birth.pid, parent: row.parent, depth, ...usage(row) }),
  );
  const leftOut = seen > branches.length ? `${seen - branches.length} ended or moved while being read` : null;
  const sum = (part: (descendant: Descendant) => Reading<number>): Sum => sumOf(descendants.map(part), leftOut);
  return {
    ...usage(root),
    descendants,
    descendant_sums: {
      count: sum(() => measured(1)),
      cpu_percent: sum(({ cpu_percent }) => cpu_percent),
      resident_bytes: sum(({ resident_bytes }) => resident_bytes),
    },
  };
}

export function noMetrics(reason: string): Metrics {
  const none = unmeasured(reason);
  const noSum: Sum = { value: null, lower_bound: false, reason };
  return {
    state: none,
    cpu_percent: none,
    cpu_interval_ms: null,
    resident_bytes: none,
    descendants: [],
    descendant_sums: { count: noSum, cpu_percent: noSum, resident_bytes: noSum },
  };
}
