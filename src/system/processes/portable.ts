// Process facts from `ps` and `lsof`, for macOS. Start times are whole seconds.
import { existsSync } from "node:fs";
import { codeOf } from "../../model/errors.ts";
import type { ProcessInfo } from "../../model/process.ts";
import { guessArguments, readStarted, type Started } from "./arguments.ts";
import { toolOutputSync } from "./output.ts";
import type { ProcessSource } from "./source.ts";

const TABLE_TTL_MS = 1000;
const FILES_TTL_MS = 2000;

const output = (program: string, args: string[]): string => toolOutputSync(program, args).toString();

interface Row {
  info: ProcessInfo;
  /** Its command line, split at spaces. */
  words: string[];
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
    rows.set(Number(pid), { info, words: rest.slice(5) });
  }
  return rows;
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", "\\": "\\" };

/** lsof prints `é` as `\xc3\xa9`. Some versions leave a backslash as it is, so the name as printed may be the true one. */
function unescapeName(printed: string): string {
  if (!printed.includes("\\") || existsSync(printed)) return printed;
  return printed.replace(/(?:\\x[\da-f]{2})+|\\([bfnrt\\])/gi, (all, letter?: string) =>
    letter ? (ESCAPES[letter] ?? all) : Buffer.from(all.replaceAll("\\x", ""), "hex").toString(),
  );
}

interface OpenFile {
  path: string;
  written: boolean;
}

/** lsof prints one field to a line: a file's descriptor, its access mode, its name. */
function lsof(args: string[]): OpenFile[] {
  const files = output("lsof", ["-n", "-P", "-Ffan", ...args]).matchAll(/^(?:a(.?)\n)?n(.*)$/gm);
  return Array.from(files, ([, mode, name = ""]) => ({
    path: unescapeName(name),
    written: mode === "w" || mode === "u",
  }));
}

export class PortableProcesses implements ProcessSource {
  private table: { at: number; rows: Map<number, Row> } | null = null;
  private readonly files = new Map<number, { at: number; open: OpenFile[] }>();
  private readonly starts = new Map<number, { line: string; started: Started | null }>();

  info(pid: number): ProcessInfo | null {
    // A cheap probe says when the table is out of date for this process.
    if (exists(pid) !== this.rows().has(pid)) this.refresh();
    return this.rows().get(pid)?.info ?? null;
  }

  children(pid: number): number[] {
    return [...this.rows()].flatMap(([child, { info }]) => (info.parent === pid ? child : []));
  }

  argv(pid: number): string[] {
    return this.started(pid)?.argv ?? guessArguments(this.rows().get(pid)?.words ?? []);
  }

  isExact(pid: number): boolean {
    return this.started(pid) !== null;
  }

  cwd(pid: number): string | null {
    return lsof(["-a", "-p", String(pid), "-d", "cwd"])[0]?.path ?? null;
  }

  environment(pid: number): Record<string, string> | null {
    return this.started(pid)?.environment ?? null;
  }

  openFiles(pid: number, written = false): string[] {
    for (const [owner, { at }] of this.files) if (Date.now() - at > FILES_TTL_MS) this.files.delete(owner);
    const known = this.files.get(pid) ?? { at: Date.now(), open: lsof(["-p", String(pid)]) };
    this.files.set(pid, known);
    return known.open.flatMap((file) => (written && !file.written ? [] : file.path));
  }

  executable(): null {
    return null;
  }

  marked(name: string, value: string): number[] {
    const withEnvironments = process.platform === "darwin" ? ["-xEww"] : ["xeww"];
    // `ps` prints arguments and variables alike.
    const isNoMention = (pid: number): boolean => !this.isExact(pid) || this.environment(pid)?.[name] === value;
    return output("ps", [...withEnvironments, "-o", "pid=", "-o", "args="])
      .split("\n")
      .filter((line) => line.split(" ").includes(`${name}=${value}`))
      .map((line) => Number.parseInt(line, 10))
      .filter(isNoMention);
  }

  listener(): null {
    return null;
  }

  refresh(): void {
    this.table = null;
  }

  /** Read once for each program that a process runs. */
  private started(pid: number): Started | null {
    const row = this.info(pid) && this.rows().get(pid);
    if (!row) return null;
    const line = `${row.info.startedAt} ${row.words.join(" ")}`;
    if (this.starts.get(pid)?.line !== line) this.starts.set(pid, { line, started: readStarted(pid) });
    return this.starts.get(pid)?.started ?? null;
  }

  private rows(): Map<number, Row> {
    if (!this.table || Date.now() - this.table.at > TABLE_TTL_MS) {
      const text = output("ps", ["-A", "-ww", ...COLUMNS.flatMap((column) => ["-o", `${column}=`])]);
      // An empty table is a failed read, not a machine with no processes.
      if (!text) throw new Error("ps printed nothing");
      this.table = { at: Date.now(), rows: parseProcessTable(text) };
      for (const pid of this.starts.keys()) if (!this.table.rows.has(pid)) this.starts.delete(pid);
    }
    return this.table.rows;
  }
}
