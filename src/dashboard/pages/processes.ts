// The process that holds a row's pane. Its arguments are never drawn: they can carry a prompt.

import { basename, dirname, relative } from "node:path";
import { locationOf } from "../../client/tree/nodes.ts";
import type { Node } from "../../client/tree/types.ts";
import { mebibytes, percent, readingText, sumText } from "../../commands/format/process.ts";
import { keysOf } from "../../config/keys/keymap.ts";
import { keyLabel } from "../../config/keys/names.ts";
import { hasEnded } from "../../model/state.ts";
import { joined } from "../../model/words.ts";
import type { Binary, Descendant, Metrics, PaneProcess, SchedulerState } from "../../protocol/processes.ts";
import { answerTo, failureOf, want } from "../requests.ts";
import type { Dashboard, Page, PageLine, PageScene, Want } from "../state.ts";
import { STALE_MARK } from "../widgets/row.ts";
import { BLANK, block, type Fact, facts, heading, prose, section, TERMINAL_MODES } from "./facts.ts";
import { cursorIn, onTableAction, rowsOf, TABLE_BLOCK, tableLines, tableOf } from "./process-table.ts";

const MEANINGS: Record<SchedulerState, string> = {
  running: "It is on a processor, or waiting for one.",
  sleeping: "It waits for an event, such as input. That says nothing of whether its work is done.",
  disk_wait: "It waits for a device, and cannot be interrupted.",
  stopped: "A signal has paused it.",
  traced: "A debugger has paused it.",
  idle: "It is a kernel thread with nothing to do.",
};

function readingOf(node: Node): Want<"radar.process.list"> | null {
  const pane =
    node.kind === "pane" || (node.kind === "agent" && !hasEnded(node.agent.state)) ? locationOf(node)?.pane : undefined;
  return pane ? want("radar.process.list", { pane, metrics: true }, { everyMs: 1000 }) : null;
}

/** The process, or why it is withheld. */
function processOf(state: Dashboard, node: Node): PaneProcess | string {
  const wanted = readingOf(node);
  if (node.kind === "task") return "A task's PID is only published, so it is never sampled.";
  if (!wanted)
    return node.kind === "agent" ? "It has no live process that Radar can observe." : "Select an agent or a pane.";
  if (state.source.status !== "current") return "Withheld: the source is not current.";
  const process = answerTo(state, wanted)?.processes[0]?.process;
  if (!process) return failureOf(state, wanted) ?? "Reading…";
  return process.holder === "inconclusive" ? `Inconclusive: ${process.reason}.` : process;
}

function verdict({ theme }: PageScene, { verdict: word, reason, installed_package }: Binary): Fact {
  const installed = installed_package ? ` installed ${installed_package}` : "";
  if (word === "stale") return ["binary", `${STALE_MARK} (stale)${installed}`, theme.stale];
  return ["binary", word === "other_build" ? "other build" : word === "unknown" && reason];
}

function longFacts({ binary, birth, metrics }: PaneProcess): Fact[] {
  const { running_root: running, installed_root: installed } = binary ?? {};
  const store = running && basename(dirname(running)) === "store" ? dirname(running) : null;
  const part = (root: string | null | undefined): string | null | undefined =>
    store && root?.startsWith(`${store}/`) ? relative(store, root) : root;
  const state = metrics?.state.value;
  return [
    ["store", store && `${store}/`],
    ["running", part(running)],
    ["installed", part(installed)],
    ["executable", binary?.exe],
    [
      "birth",
      birth && joined(`pid ${birth.pid}`, birth.boot_id && `boot ${birth.boot_id}`, `start ticks ${birth.start_ticks}`),
    ],
    ["comparison", binary?.detail],
    ["state", state && `${state.replace("_", " ")}: ${MEANINGS[state]}`],
    [
      "sums",
      "The processes observed beneath this one in one reading of the process table. They are no measure of a workload.",
    ],
  ];
}

const usage = ({ state, cpu_percent, resident_bytes }: Metrics | Descendant): Fact[] => [
  ["state", readingText(state, (word) => word.replace("_", " "))],
  ["cpu", readingText(cpu_percent, percent)],
  ["resident", readingText(resident_bytes, mebibytes)],
];

function measured(scene: PageScene, process: PaneProcess, metrics: Metrics): PageLine[] {
  const { state } = scene;
  const { count, cpu_percent, resident_bytes } = metrics.descendant_sums;
  const table = tableOf(state, process);
  const rows = rowsOf(process, metrics, table);
  const chosen = rows[table.active ? cursorIn(rows, table) : 0] ?? { ...metrics, name: "", pid: 0 };
  const key = keyLabel(keysOf(state.keymap, "details", "table")[0] ?? "");
  const mode = table.active
    ? ` · moving in rows, ${key} leaves`
    : state.details.open.has(TABLE_BLOCK) && ` · ${key} moves in its rows`;
  const any = count.value !== 0;
  const memory = (value: number): string => `${mebibytes(value)} resident; shared pages count in each`;
  const beneath: Fact[] = [
    ["descendants", sumText(count, (value) => String(value || "none"))],
    ["their cpu", any && sumText(cpu_percent, percent)],
    ["their memory", any && sumText(resident_bytes, memory)],
  ];
  return [
    ...section(scene, "Beneath it", facts(scene, beneath)),
    ...section(scene, `Process ${chosen.name} · pid ${chosen.pid}`, facts(scene, usage(chosen))),
    ...(count.value === null
      ? []
      : block(scene, TABLE_BLOCK, TABLE_BLOCK + (mode || ""), () => tableLines(scene, process, metrics))),
  ];
}

export const PROCESSES: Page = {
  title: "Processes",
  diagnostic: true,
  wants: (_state, node) => [readingOf(node) ?? []].flat(),
  onAction(state, node, action) {
    const process = processOf(state, node);
    const next =
      typeof process === "string" || !process.metrics ? null : onTableAction(state, process, process.metrics, action);
    return next && [next];
  },
  lines(scene) {
    const { node, state, theme, clock } = scene;
    const process = processOf(state, node);
    const title = node.kind === "pane" ? node.pane.id : node.label;
    if (typeof process === "string") return [heading(scene, title), BLANK, ...prose(scene, process, theme.subtle)];
    const { holder, name, pid, binary, started_at, terminal_mode, metrics } = process;
    const isProgram = holder === "program";
    return [
      heading(scene, "Foreground root"),
      ...facts(scene, [
        isProgram ? ["observed", name] : ["holder", "a shell at its prompt"],
        ["package", binary?.package],
        ["exe", binary?.exe !== binary?.package && binary?.exe],
        ...(binary ? [verdict(scene, binary)] : []),
        ["pid", pid],
        ["running for", started_at && clock.age(started_at)],
        ["terminal", terminal_mode && readingText(terminal_mode, (mode) => TERMINAL_MODES[mode])],
      ]),
      ...(isProgram ? block(scene, "details", "details", () => facts(scene, longFacts(process))) : []),
      ...(metrics ? measured(scene, process, metrics) : []),
    ];
  },
};
