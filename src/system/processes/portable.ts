// Process facts from `ps` and `lsof`, for macOS. Start times are whole seconds, and arguments are split at spaces.
import { spawnSync } from "node:child_process";
import type { ProcessInfo } from "../../model/process.ts";
import type { ProcessSource } from "./source.ts";

const TABLE_TTL_MS = 1000;
const FILES_TTL_MS = 2000;

function output(program: string, args: string[]): string {
  const env = { PATH: `${process.env.PATH}:/usr/bin:/bin:/usr/sbin`, LC_ALL: "C", TZ: "UTC" };
  return spawnSync(program, args, { env, encoding: "utf8", timeout: 5000, maxBuffer: 256 << 20 }).stdout ?? "";
}

interface Row {
  info: ProcessInfo;
  argv: string[];
}

const COLUMNS = ["pid", "ppid", "pgid", "tpgid", "tty", "stat", "time", "lstart", "args"];

/** `1-02:03:04` on Linux, `123:04.56` on macOS. */
export function durationMs(time: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = time.split(/[-:]/).map(Number).reverse();
  return Math.round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000);
}

function parseProcessTable(table: string): Map<number, Row> {
  const rows = new Map<number, Row>();
  for (const line of table.split("\n")) {
    const [pid, parent, group, foregroundGroup, terminal = "", stat = "Z", time = "", ...rest] = line
      .trim()
      .split(/ +/);
    const startedAt = Date.parse(`${rest.slice(0, 5).join(" ")} UTC`);
    if (stat.startsWith("Z") || Number.isNaN(startedAt)) continue;
    const info: ProcessInfo = {
      // The start is a date, so it needs no boot id to be unique.
      birth: { bootId: "", pid: Number(pid), startTicks: startedAt / 1000 },
      parent: Number(parent),
      foreground: group === foregroundGroup,
      terminal,
      state: stat.startsWith("T") ? "stopped" : /^[RUD]/.test(stat) ? "running" : "sleeping",
      startedAt,
      cpuMs: durationMs(time),
    };
    rows.set(Number(pid), { info, argv: rest.slice(5) });
  }
  return rows;
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function lsofNames(args: string[]): string[] {
  return output("lsof", ["-n", "-P", "-Fn", ...args])
    .split("\n")
    .flatMap((line) => (line.startsWith("n") ? line.slice(1) : []));
}

export class PortableProcesses implements ProcessSource {
  private table: { at: number; rows: Map<number, Row> } | null = null;
  private readonly files = new Map<number, { at: number; names: string[] }>();

  info(pid: number): ProcessInfo | null {
    // A cheap probe says when the table is out of date for this process.
    if (exists(pid) !== this.rows().has(pid)) this.refresh();
    return this.rows().get(pid)?.info ?? null;
  }

  children(pid: number): number[] {
    return [...this.rows()].flatMap(([child, { info }]) => (info.parent === pid ? child : []));
  }

  argv(pid: number): string[] {
    return (this.info(pid) && this.rows().get(pid)?.argv) ?? [];
  }

  cwd(pid: number): string | null {
    return lsofNames(["-a", "-p", String(pid), "-d", "cwd"])[0] ?? null;
  }

  environment(): null {
    return null;
  }

  openFiles(pid: number): string[] {
    for (const [owner, { at }] of this.files) if (Date.now() - at > FILES_TTL_MS) this.files.delete(owner);
    const known = this.files.get(pid) ?? { at: Date.now(), names: lsofNames(["-p", String(pid)]) };
    this.files.set(pid, known);
    return known.names;
  }

  executable(): null {
    return null;
  }

  marked(name: string, value: string): number[] {
    const withEnvironments = process.platform === "darwin" ? ["-xEww"] : ["xeww"];
    return output("ps", [...withEnvironments, "-o", "pid=", "-o", "args="])
      .split("\n")
      .filter((line) => line.split(" ").includes(`${name}=${value}`))
      .map((line) => Number.parseInt(line, 10));
  }

  listener(): null {
    return null;
  }

  refresh(): void {
    this.table = null;
  }

  private rows(): Map<number, Row> {
    if (!this.table || Date.now() - this.table.at > TABLE_TTL_MS) {
      const text = output("ps", ["-A", "-ww", ...COLUMNS.flatMap((column) => ["-o", `${column}=`])]);
      // An empty table is a failed read, not a machine with no processes.
      if (!text) throw new Error("ps printed nothing");
      this.table = { at: Date.now(), rows: parseProcessTable(text) };
    }
    return this.table.rows;
  }
}
