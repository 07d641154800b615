import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { uptime } from "node:os";
import type { Written } from "../../model/observation/rhythm.ts";
import type { ProcessInfo } from "../../model/process.ts";
import { attempt } from "../../model/values.ts";
import { variablesIn } from "../environment.ts";
import { listFolder } from "../files.ts";
import { noteShortage } from "../shortage.ts";
import type { ProcessSource } from "./source.ts";
import { WriteCounts } from "./write-counts.ts";

// USER_HZ is 100 on every architecture that Node runs on.
export const MS_PER_TICK = 10;

/** Empty once the process has gone. Having no descriptor to read it with is no sign of that. */
export function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (noteShortage(error)) throw error;
    return "";
  }
}

export function link(path: string): string | null {
  return attempt(() => readlinkSync(path));
}

/** A descriptor's link has the permissions that it was opened with. */
function isWritable(handle: string): boolean {
  return ((attempt(() => lstatSync(handle).mode) ?? 0) & 0o200) !== 0;
}

export function allPids(): number[] {
  return listFolder("/proc").map(Number).filter(Number.isInteger);
}

/** The fields of a `stat` line from the third on. The command name before them may hold anything. */
export function statFields(line: string): string[] {
  return line.slice(line.lastIndexOf(")") + 2).split(" ");
}

export const START_TICKS_FIELD = 19;

export class LinuxProcesses implements ProcessSource {
  private readonly writeCounts = new WriteCounts();
  private readonly bootId = read("/proc/sys/kernel/random/boot_id").trim();
  // Kernels built without this file need a pass over every process.
  private readonly listsChildren = existsSync(`/proc/self/task/${process.pid}/children`);
  private families: { at: number; children: Map<number, number[]> } | null = null;

  info(pid: number): ProcessInfo | null {
    const line = read(`/proc/${pid}/stat`);
    const fields = statFields(line);
    const [state, parent, group, , terminal = "0", foregroundGroup] = fields;
    if (!line || state === "Z" || state === "X") return null;
    const startTicks = Number(fields[START_TICKS_FIELD]);
    return {
      birth: { bootId: this.bootId, pid, startTicks },
      parent: Number(parent),
      foreground: group === foregroundGroup,
      terminal,
      cpuMs: (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK,
      state: state === "T" ? "stopped" : state === "R" || state === "D" ? "running" : "sleeping",
      get startedAt(): number {
        return Math.round(Date.now() - uptime() * 1000 + startTicks * MS_PER_TICK);
      },
    };
  }

  written(pid: number): Written | null {
    return this.writeCounts.of(pid);
  }

  children(pid: number): number[] {
    if (!this.listsChildren) return this.scanFamilies().get(pid) ?? [];
    return listFolder(`/proc/${pid}/task`).flatMap((thread) =>
      read(`/proc/${pid}/task/${thread}/children`).split(" ").filter(Boolean).map(Number),
    );
  }

  argv(pid: number): string[] {
    return read(`/proc/${pid}/cmdline`).replace(/\0+$/, "").split("\0");
  }

  isExact(): boolean {
    return true;
  }

  cwd(pid: number): string | null {
    return link(`/proc/${pid}/cwd`);
  }

  environment(pid: number): Record<string, string> | null {
    const variables = variablesIn(read(`/proc/${pid}/environ`).split("\0"));
    return Object.keys(variables).length > 0 ? variables : null;
  }

  openFiles(pid: number, written = false): string[] {
    return listFolder(`/proc/${pid}/fd`).flatMap((fd) => {
      const handle = `/proc/${pid}/fd/${fd}`;
      const path = link(handle);
      return path && (!written || (path.startsWith("/") && isWritable(handle))) ? path : [];
    });
  }

  executable(pid: number): string | null {
    const handle = `/proc/${pid}/exe`;
    const path = link(handle);
    // After an upgrade the path names another build, and only the handle reaches this one.
    return path?.endsWith(" (deleted)") ? handle : path;
  }

  marked(name: string, value: string): number[] {
    return allPids().filter((pid) => `\0${read(`/proc/${pid}/environ`)}`.includes(`\0${name}=${value}\0`));
  }

  listener(socket: string): number | null {
    const LISTENING = "00010000";
    const handles = read("/proc/net/unix")
      .split("\n")
      .filter((row) => row.endsWith(` ${socket}`))
      .map((row) => row.split(/ +/))
      .filter((columns) => columns[3] === LISTENING)
      .map((columns) => `socket:[${columns[6]}]`);
    if (handles.length === 0) return null;
    return allPids().findLast((pid) => this.openFiles(pid).some((file) => handles.includes(file))) ?? null;
  }

  refresh(): void {
    this.families = null;
  }

  private scanFamilies(): Map<number, number[]> {
    if (this.families && Date.now() - this.families.at < 100) return this.families.children;
    const children = new Map<number, number[]>();
    for (const pid of allPids()) {
      const parent = Number(statFields(read(`/proc/${pid}/stat`))[1]);
      children.set(parent, [...(children.get(parent) ?? []), pid]);
    }
    this.families = { at: Date.now(), children };
    return children;
  }
}
