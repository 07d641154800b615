// A pane's process as labelled rows. The sheet that draws them sanitises them, and leaves out those with no value.

import { age } from "../../model/words.ts";
import type { Binary, Metrics, PaneProcess, Reading, Sum } from "../../protocol/processes.ts";
import type { SheetRow } from "../command.ts";

const MIB = 1024 * 1024;
const MAX_LISTED = 20;
const MODES = { raw: "raw, no echo", line: "line by line" };

export const percent = (value: number): string => `${value.toFixed(1)}%`;
const interval = (ms: number): string => (ms < 1000 ? `${ms}ms` : age(ms));
export const mebibytes = (value: number): string => `${(value / MIB).toFixed(1)} MiB`;

export function readingText<T>(reading: Reading<T>, words: (value: T) => string): string {
  return reading.reason === null ? words(reading.value) : `not measured: ${reading.reason}`;
}

export function valueOrDash({ value }: Reading<number>, words: (value: number) => string): string {
  return value === null ? "—" : words(value);
}

export function sumText({ value, lower_bound, reason }: Sum, words: (value: number) => string): string {
  if (value === null) return `not measured: ${reason}`;
  return lower_bound ? `at least ${words(value)}: ${reason}` : words(value);
}

function verdictWords({ verdict, reason, detail, installed_package, package: running }: Binary): string {
  if (verdict === "current") return verdict;
  if (verdict === "unknown") return `${reason}: ${detail}`;
  if (verdict === "other_build") return `other build: ${detail}`;
  return `stale: ${detail}${installed_package && installed_package !== running ? `; installed ${installed_package}` : ""}`;
}

function binaryRows(binary: Binary): SheetRow[] {
  return [
    ["package", binary.package],
    ["exe", binary.exe === binary.package ? null : binary.exe],
    ["binary", verdictWords(binary)],
  ];
}

function descendantRows({ descendants, descendant_sums: sums }: Metrics): SheetRow[] {
  const count: SheetRow = ["descendants", sumText(sums.count, (value) => String(value || "none"))];
  if (descendants.length === 0) return [count];
  const listed = descendants.slice(0, MAX_LISTED).map(({ name, pid, depth, cpu_percent, resident_bytes }): SheetRow => {
    const cpu = valueOrDash(cpu_percent, percent);
    const resident = valueOrDash(resident_bytes, mebibytes);
    return ["", `${"  ".repeat(depth - 1)}${name} · pid ${pid} · ${cpu} · ${resident}`];
  });
  if (descendants.length > MAX_LISTED) listed.push(["", `and ${descendants.length - MAX_LISTED} more, in --json`]);
  return [
    count,
    ...listed,
    ["their cpu", sumText(sums.cpu_percent, percent)],
    ["their resident", sumText(sums.resident_bytes, (value) => `${mebibytes(value)} (shared pages count in each)`)],
  ];
}

function metricRows(metrics: Metrics): SheetRow[] {
  return [
    ["scheduler", readingText(metrics.state, (state) => state.replace("_", " "))],
    [
      "cpu",
      readingText(metrics.cpu_percent, (value) => `${percent(value)} over ${interval(metrics.cpu_interval_ms ?? 0)}`),
    ],
    ["resident", readingText(metrics.resident_bytes, mebibytes)],
    ...descendantRows(metrics),
  ];
}

export function processRows(process: PaneProcess): SheetRow[] {
  const { holder, name, birth, running_ms, terminal_mode, binary, metrics } = process;
  if (!birth || !terminal_mode) return [["process", `inconclusive: ${process.reason}`]];
  const born = birth.boot_id ? `boot ${birth.boot_id} · tick ${birth.start_ticks}` : `started ${process.started_at}`;
  return [
    ["process", `${name}${holder === "shell" ? " (a shell)" : ""}, running for ${age(running_ms ?? 0)}`],
    ["birth", `pid ${birth.pid} · ${born}`],
    ["terminal", readingText(terminal_mode, (mode) => MODES[mode])],
    ...(binary ? binaryRows(binary) : []),
    ...(metrics ? metricRows(metrics) : []),
  ];
}
