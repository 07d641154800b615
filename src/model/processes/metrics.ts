import type { Reading, Sum } from "./reading.ts";

export type SchedulerState = "running" | "sleeping" | "disk_wait" | "stopped" | "traced" | "idle";

export interface Usage {
  state: Reading<SchedulerState>;
  /** Of one core, since an earlier reading of the same process. */
  cpu_percent: Reading<number>;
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
