// What holds a pane, as clients see it. It never carries a process's arguments, which can hold a prompt.
import type { Binary } from "../model/processes/binary.ts";
import type { Metrics } from "../model/processes/metrics.ts";
import type { Reading, Sum } from "../model/processes/reading.ts";
import type { TerminalMode } from "../model/processes/terminal-mode.ts";

export type { Descendant } from "../model/processes/metrics.ts";
export type { SchedulerState } from "../model/processes/table.ts";
export type { Binary, Metrics, Reading, Sum, TerminalMode };

export interface PaneProcess {
  holder: "shell" | "program" | "inconclusive";
  /** Why it is inconclusive. Every field below is then null. */
  reason: string | null;
  /** The kernel's short name for it. */
  name: string | null;
  pid: number | null;
  /** From `ps` there is no boot id, and `start_ticks` is the start in seconds since 1970. */
  birth: { boot_id: string | null; pid: number; start_ticks: number } | null;
  started_at: string | null;
  running_ms: number | null;
  terminal_mode: Reading<TerminalMode> | null;
  /** Null for a shell. */
  binary: Binary | null;
  /** Null unless asked for. */
  metrics: Metrics | null;
}
