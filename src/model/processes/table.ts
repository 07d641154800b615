import { type Birth, sameBirth } from "../process.ts";
import { measured, type Reading, unmeasured } from "./reading.ts";

export type SchedulerState = "running" | "sleeping" | "disk_wait" | "stopped" | "traced" | "idle";

export interface ProcessRow {
  birth: Birth;
  parent: number;
  group: number;
  /** The group that its terminal gives input to. Below 1 without a terminal. */
  foregroundGroup: number;
  name: string;
  /** The kernel's letter. */
  state: string;
  startedAt: number;
  cpuMs: number;
  /** The smallest change in `cpuMs` that can be seen. */
  cpuStepMs: number;
  /** Null where it was not read. */
  residentBytes: number | null;
}

/** By PID. Zombies are left out. */
export type Rows = ReadonlyMap<number, ProcessRow>;

export const birthKey = ({ bootId, pid, startTicks }: Birth): string => `${pid} ${startTicks} ${bootId}`;

export function rowOf(rows: Rows, birth: Birth): ProcessRow | null {
  const row = rows.get(birth.pid);
  return row && sameBirth(row.birth, birth) ? row : null;
}

const STATES: Record<string, SchedulerState> = {
  R: "running",
  S: "sleeping",
  D: "disk_wait",
  U: "disk_wait",
  T: "stopped",
  t: "traced",
  I: "idle",
};

export function schedulerState({ state }: ProcessRow): Reading<SchedulerState> {
  const known = STATES[state];
  return known ? measured(known) : unmeasured(`the kernel's state ${state} is not one that Radar knows`);
}

/** Rows that share a parent or a group, by PID. */
export function indexBy(rows: Rows, field: "parent" | "group"): Map<number, ProcessRow[]> {
  const index = new Map<number, ProcessRow[]>();
  for (const row of [...rows.values()].sort((a, b) => a.birth.pid - b.birth.pid)) {
    const others = index.get(row[field]);
    if (others) others.push(row);
    else index.set(row[field], [row]);
  }
  return index;
}

/** The leader of the group that holds a pane's terminal or, once a pipeline's leader has gone, its oldest member. */
export function foregroundOf(first: ProcessRow | undefined, groups: Map<number, ProcessRow[]>): Reading<ProcessRow> {
  if (!first) return unmeasured("the pane's first process has ended or cannot be read");
  if (first.foregroundGroup < 1) return unmeasured("nothing holds the pane's terminal");
  const members = groups.get(first.foregroundGroup) ?? [];
  const holder =
    members.find(({ birth, group }) => birth.pid === group) ??
    members.toSorted((a, b) => a.birth.startTicks - b.birth.startTicks)[0];
  return holder ? measured(holder) : unmeasured("what held the pane's terminal has ended or cannot be read");
}

export interface Branch {
  row: ProcessRow;
  depth: number;
}

/** Everything beneath a process, each after its parent. */
export function branchesOf(root: ProcessRow, children: Map<number, ProcessRow[]>): Branch[] {
  const found: Branch[] = [];
  // A table is not read in an instant, so reused PIDs can make its links circular.
  const seen = new Set([root.birth.pid]);
  const pending: Branch[] = [{ row: root, depth: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.depth > 0) found.push(next);
    for (const row of (children.get(next.row.birth.pid) ?? []).toReversed()) {
      if (seen.has(row.birth.pid) || row.birth.startTicks < next.row.birth.startTicks) continue;
      seen.add(row.birth.pid);
      pending.push({ row, depth: next.depth + 1 });
    }
  }
  return found;
}

/** Those whose birth and parent are the same in a second reading, as are those of every process above them. */
export function confirmed(root: ProcessRow, branches: readonly Branch[], again: Rows): Branch[] {
  const kept = new Set([root.birth.pid]);
  return branches.flatMap(({ row, depth }) => {
    const now = rowOf(again, row.birth);
    if (now?.parent !== row.parent || !kept.has(row.parent)) return [];
    kept.add(row.birth.pid);
    return { row: now, depth };
  });
}
