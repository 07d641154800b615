// What holds each pane. It reads only when asked, and runs nothing in between.

import { isShell } from "../../agents/recognise.ts";
import { type AgentRecord, workerOf } from "../../model/agent.ts";
import type { Binary, Program } from "../../model/processes/binary.ts";
import {
  type CpuHistory,
  type Metrics,
  metricsOf,
  noMetrics,
  usageOf,
  withSample,
} from "../../model/processes/metrics.ts";
import { measured, type Reading, unmeasured } from "../../model/processes/reading.ts";
import {
  birthKey,
  branchesOf,
  confirmed,
  foregroundOf,
  indexBy,
  type ProcessRow,
  type Rows,
  rowOf,
} from "../../model/processes/table.ts";
import type { TerminalMode } from "../../model/processes/terminal-mode.ts";
import type { PaneProcess } from "../../protocol/processes.ts";
import { Installed } from "../../system/processes/installed.ts";
import { living } from "../../system/processes/source.ts";
import { currentTable } from "../../system/processes/table.ts";
import { terminalModes } from "../../system/processes/terminal-modes.ts";
import type { Core } from "../core.ts";
import { iso } from "../fleet/handles.ts";
import type { PaneTarget } from "../observe/server-watch.ts";
import { Binaries } from "./binaries.ts";

interface Memory {
  birth: ProcessRow["birth"];
  cpu: CpuHistory;
  targets: Map<string, Program>;
}

function inconclusive(reason: string): PaneProcess {
  return {
    holder: "inconclusive",
    reason,
    name: null,
    pid: null,
    birth: null,
    started_at: null,
    running_ms: null,
    terminal_mode: null,
    binary: null,
    metrics: null,
  };
}

function identityOf({ name, birth, startedAt }: ProcessRow) {
  return {
    name,
    pid: birth.pid,
    birth: { boot_id: birth.bootId || null, pid: birth.pid, start_ticks: birth.startTicks },
    started_at: iso(startedAt),
    running_ms: Math.max(0, Date.now() - startedAt),
  } satisfies Partial<PaneProcess>;
}

function modeOf({ group, foregroundGroup }: ProcessRow, mode: TerminalMode | undefined): Reading<TerminalMode> {
  if (group !== foregroundGroup) return unmeasured("it is not in the foreground");
  return mode ? measured(mode) : unmeasured("the terminal's settings cannot be read");
}

/** An agent inside a launched shell or wrapper is not the program of the recipe. */
const programOf = ({ kind, recipe }: AgentRecord): string => (kind === recipe.kind ? recipe.program : kind);

export class ProcessReports {
  private readonly table = currentTable();
  /** By birth identity. Each request drops the processes that have gone, so it never outgrows the process table. */
  private readonly memories = new Map<string, Memory>();

  constructor(private readonly core: Core) {}

  /** In the order of `panes`. */
  async of(panes: readonly PaneTarget[], withMetrics: boolean): Promise<PaneProcess[]> {
    if (panes.length === 0) return [];
    const { observer } = this.core;
    // The terminals first, so that the helper which reads them has ended before anything is counted.
    const modes = await terminalModes(panes.flatMap(({ info }) => (info.dead || !info.tty ? [] : info.tty)));
    const records = panes.map(({ server, ref }) => observer.trackerIn(server, ref.id)?.record);
    const rows = await this.table.all();
    if (rows.size === 0) return panes.map(() => inconclusive("the process table cannot be read"));
    this.forgetAllBut(rows);

    const groups = indexBy(rows, "group");
    const holders = panes.map((pane, index) => ({ pane, ...holderOf(pane, records[index], rows, groups) }));
    const roots = holders.flatMap(({ value }) => value ?? []);
    const metrics = withMetrics ? await this.measure(roots, rows) : null;
    const binaries = new Binaries(this.table, new Installed());
    return holders.map(({ pane, value: row, reason }, index): PaneProcess => {
      if (!row) return inconclusive(reason);
      const { pid } = row.birth;
      const record = records[index];
      const argv = observer.processes.argv(pid);
      const isPrompt = isShell(argv) && argv.slice(1).every((word) => word.startsWith("-"));
      return {
        holder: isPrompt ? "shell" : "program",
        reason: null,
        ...identityOf(row),
        terminal_mode: modeOf(row, modes.get(pane.info.tty)),
        binary: isPrompt ? null : this.binaryOf(binaries, row, argv, record),
        metrics: metrics?.get(row) ?? null,
      };
    });
  }

  /** The agents whose program has been replaced. It reads their own processes and no others. */
  async staleAmong(records: readonly AgentRecord[]): Promise<AgentRecord[]> {
    const rows = await this.table.again(records.flatMap((record) => workerOf(record.run)?.pid ?? []));
    const { processes } = this.core.observer;
    for (const [key, { birth }] of this.memories) if (!living(processes, birth)) this.memories.delete(key);
    const binaries = new Binaries(this.table, new Installed());
    return records.filter((record) => {
      const birth = workerOf(record.run);
      const row = birth && rowOf(rows, birth);
      return row && this.binaryOf(binaries, row, processes.argv(row.birth.pid), record).verdict === "stale";
    });
  }

  private binaryOf(binaries: Binaries, row: ProcessRow, argv: string[], record: AgentRecord | undefined): Binary {
    const cwd = (): string | null => this.core.observer.processes.cwd(row.birth.pid);
    const program = record ? programOf(record) : null;
    return binaries.of({ row, argv, cwd, program, targets: this.memoryOf(row).targets });
  }

  private async measure(roots: readonly ProcessRow[], rows: Rows): Promise<Map<ProcessRow, Metrics>> {
    const children = indexBy(rows, "parent");
    const trees = roots.map((root) => ({ root, branches: branchesOf(root, children) }));
    const wanted = new Set(trees.flatMap(({ root, branches }) => [root, ...branches.map(({ row }) => row)]));
    const again = await this.table.again([...wanted].map(({ birth }) => birth.pid));
    const at = this.core.clock.monotonic();
    const metrics = trees.map(({ root, branches }): [ProcessRow, Metrics] => {
      const now = rowOf(again, root.birth);
      if (!now) return [root, noMetrics("it ended, or could not be read again")];
      const kept = confirmed(root, branches, again);
      return [root, metricsOf(now, kept, branches.length, (row) => usageOf(row, this.memoryOf(row).cpu, at))];
    });
    for (const { birth } of wanted) {
      const row = rowOf(again, birth);
      if (row) this.memoryOf(row).cpu = withSample(this.memoryOf(row).cpu, row, at);
    }
    return new Map(metrics);
  }

  private memoryOf({ birth }: ProcessRow): Memory {
    const memory = this.memories.get(birthKey(birth)) ?? { birth, cpu: [], targets: new Map() };
    this.memories.set(birthKey(birth), memory);
    return memory;
  }

  private forgetAllBut(rows: Rows): void {
    const alive = new Set([...rows.values()].map(({ birth }) => birthKey(birth)));
    for (const key of this.memories.keys()) if (!alive.has(key)) this.memories.delete(key);
  }
}

function holderOf(
  { server, info }: PaneTarget,
  record: AgentRecord | undefined,
  rows: Rows,
  groups: Map<number, ProcessRow[]>,
): Reading<ProcessRow> {
  if (record) {
    const birth = workerOf(record.run);
    if (record.run && !birth) return unmeasured("the agent's process has not started yet");
    const row = birth && rowOf(rows, birth);
    return row ? measured(row) : unmeasured("the agent's process has ended");
  }
  // The PID in an old listing may be another process's by now.
  if (server.status !== "running") return unmeasured("its server cannot be read");
  return info.dead ? unmeasured("the pane's program has ended") : foregroundOf(rows.get(info.pid), groups);
}
