// The whole process table in one reading, for reports. Nothing here is cached.
import { uptime } from "node:os";
import type { ProcessRow, Rows } from "../../model/processes/table.ts";
import { allPids, link, MS_PER_TICK, read, START_TICKS_FIELD, statFields } from "./linux.ts";
import { toolOutput } from "./output.ts";
import { isMacos } from "./platform.ts";
import { durationMs } from "./portable.ts";

export interface ProcessTable {
  /** Empty if the table cannot be read. */
  all(): Promise<Rows>;
  /** A second reading of some processes, with their resident sets. */
  again(pids: readonly number[]): Promise<Rows>;
  /** The file that the kernel is running. Null where the system does not say. */
  executable(pid: number): { path: string; deleted: boolean } | null;
  namesExecutables: boolean;
  /** How far `startedAt` can fall short of the real start. */
  startErrorMs: number;
}

const DELETED = " (deleted)";

const byPid = (rows: readonly ProcessRow[]): Rows => new Map(rows.map((row) => [row.birth.pid, row]));

export function parseStat(line: string, bootId: string, bootedAt: number): ProcessRow | null {
  const fields = statFields(line);
  const [state = "X", parent, group, , , foregroundGroup] = fields;
  const startTicks = Number(fields[START_TICKS_FIELD]);
  if (state === "Z" || state === "X" || Number.isNaN(startTicks)) return null;
  return {
    birth: { bootId, pid: Number.parseInt(line, 10), startTicks },
    parent: Number(parent),
    group: Number(group),
    foregroundGroup: Number(foregroundGroup),
    name: line.slice(line.indexOf("(") + 1, line.lastIndexOf(")")),
    state,
    startedAt: Math.round(bootedAt + startTicks * MS_PER_TICK),
    cpuMs: (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK,
    cpuStepMs: MS_PER_TICK,
    residentBytes: null,
  };
}

function procTable(): ProcessTable {
  const bootId = read("/proc/sys/kernel/random/boot_id").trim();
  const rowsOf = (pids: readonly number[]): ProcessRow[] => {
    const bootedAt = -uptime() * 1000 + Date.now();
    return pids.flatMap((pid) => parseStat(read(`/proc/${pid}/stat`), bootId, bootedAt) ?? []);
  };
  // The figure in `stat` is a rough one, and can be zero for a small process.
  const residentBytes = (pid: number): number | null =>
    Number(/^VmRSS:\s+(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1]) * 1024 || null;
  return {
    all: async () => byPid(rowsOf(allPids())),
    async again(pids) {
      // Sizes first, so that the births read after them vouch for them.
      const sizes = new Map(pids.map((pid) => [pid, residentBytes(pid)]));
      return byPid(rowsOf(pids).map((row) => ({ ...row, residentBytes: sizes.get(row.birth.pid) ?? null })));
    },
    executable(pid) {
      const path = link(`/proc/${pid}/exe`);
      if (!path) return null;
      const deleted = path.endsWith(DELETED);
      return { path: deleted ? path.slice(0, -DELETED.length) : path, deleted };
    },
    namesExecutables: true,
    startErrorMs: 2 * MS_PER_TICK,
  };
}

const COLUMNS = ["pid", "ppid", "pgid", "tpgid", "stat", "time", "rss", "lstart", "ucomm"];

export function parsePsLine(line: string): ProcessRow | null {
  const [pid, parent, group, foregroundGroup, stat = "Z", time = "", rss, ...rest] = line.trim().split(/ +/);
  const startedAt = Date.parse(`${rest.slice(0, 5).join(" ")} UTC`);
  if (stat.startsWith("Z") || rest.length < 5 || Number.isNaN(startedAt)) return null;
  return {
    birth: { bootId: "", pid: Number(pid), startTicks: startedAt / 1000 },
    parent: Number(parent),
    group: Number(group),
    foregroundGroup: Number(foregroundGroup),
    name: rest.slice(5).join(" "),
    state: stat.charAt(0),
    startedAt,
    cpuMs: durationMs(time),
    cpuStepMs: time.includes(".") ? 10 : 1000,
    residentBytes: Number(rss) * 1024 || null,
  };
}

function psTable(): ProcessTable {
  const all = async (): Promise<Rows> => {
    const text = await toolOutput("ps", ["-A", "-ww", ...COLUMNS.flatMap((column) => ["-o", `${column}=`])]);
    return byPid(text.split("\n").flatMap((line) => parsePsLine(line) ?? []));
  };
  // Both the time of boot and the start are cut to whole seconds.
  return { all, again: all, executable: () => null, namesExecutables: false, startErrorMs: 2000 };
}

export function currentTable(): ProcessTable {
  return isMacos() ? psTable() : procTable();
}
