// Text for people. Everything from outside passes through `sanitise` here.

import { homedir } from "node:os";
import { CUT_NOTE, choiceNumber } from "../../model/answer.ts";
import { attentionOrder, isLockedOut } from "../../model/state.ts";
import { SUPERVISION_MARKS, type Supervision, shownSupervision, type Tally, tallyOf } from "../../model/supervision.ts";
import { costWords, fillWords } from "../../model/usage.ts";
import { age, joined, MARKS, stateSentence, stateWords, withTilde } from "../../model/words.ts";
import type { Agent, AgentDetails, Dialog, Explanation } from "../../protocol/views.ts";
import { chop, clip, pad, sanitise, textWidth } from "../../terminal/text.ts";
import type { AgentFacts, SheetRow } from "../command.ts";
import { processRows } from "./process.ts";

type Cell = SheetRow[1];

const MAX_COLUMN = 64;

/** Columns two spaces apart. On a terminal, rows are cut at its edge. */
export function table(rows: readonly (readonly Cell[])[]): string {
  const cells = rows.map((row) => row.map((cell) => sanitise(String(cell ?? "-"))));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [index, cell] of row.slice(0, -1).entries())
      widths[index] = Math.max(widths[index] ?? 0, Math.min(textWidth(cell), MAX_COLUMN));
  }
  const lines = cells.map((row) =>
    row
      .map((cell, index) => pad(cell, widths[index] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  const { columns } = process.stdout;
  return (columns ? lines.map((line) => clip(line, columns)) : lines).join("\n");
}

/** `none` stands in for a table with no rows. */
export function listTable(heading: readonly string[], rows: readonly (readonly Cell[])[], none: string): string {
  return rows.length > 0 ? table([heading, ...rows]) : none;
}

export function plainLines(text: string): string {
  return text
    .split("\n")
    .map((line) => line.split("\t").map(sanitise).join("\t"))
    .join("\n");
}

const ageOf = (time: string): string => age(Date.now() - Date.parse(time));

export function agentLine(agent: Agent): string {
  return sanitise(`${stateSentence(agent.name, agent)}${agent.detail ? ` (${agent.detail})` : ""}`);
}

/** What follows the state of an agent that has just been started. */
export function whatItAsks({ state, reason, detail, name }: Agent): string {
  if (state !== "blocked") return "";
  return isLockedOut(reason) ? ` (${detail})` : ` (${detail}). Answer it: radar attach ${name}`;
}

function detailOf(agent: Agent, facts: readonly AgentFacts[]): string {
  const { supervision, failure, detail, background, queued, adopted, server } = agent;
  const counts = [
    background > 0 && `${background} bg`,
    queued > 0 && `${queued} queued`,
    adopted && `adopted: ${server}`,
    ...facts.flatMap((feature) => feature.detail?.(agent) ?? []),
  ];
  const harness =
    supervision && `harness ${shownSupervision(supervision as Supervision, failure, agent.harness?.scheduled)}`;
  return joined(harness, detail, ...counts);
}

/** Those that need the user come first. */
export function agentTable(agents: readonly Agent[], facts: readonly AgentFacts[]): string {
  const ordered = new Set([...attentionOrder(agents), ...agents]);
  const withUsage = agents.some(({ usage, context }) => usage ?? context);
  return table([
    ["NAME", "KIND", "STATE", "FOR", ...(withUsage ? ["CONTEXT", "COST"] : []), "WORKSPACE", "DETAIL"],
    ...[...ordered].map((agent) => [
      agent.name,
      agent.kind,
      (tallyOf(agent) === "scheduled" ? "scheduled" : stateWords(agent)) +
        (agent.asleep ? " (asleep)" : "") +
        (agent.stale ? " (stale)" : ""),
      ageOf(agent.since),
      ...(withUsage ? [agent.context && fillWords(agent.context), agent.usage && costWords(agent.usage)] : []),
      agent.workspace,
      detailOf(agent, facts),
    ]),
  ]);
}

/** Wide enough for the longest name in a sheet. */
const SHEET_MARGIN = 20;

/** The request is wrapped here, because a table would cut it at the terminal's edge. */
function dialogRows(dialog: Dialog): SheetRow[] {
  const { columns } = process.stdout;
  const lines = [
    ...dialog.text.split("\n"),
    ...(dialog.cut ? [CUT_NOTE] : []),
    ...dialog.choices.map((label, index) => `${choiceNumber(dialog, index)}. ${label}`),
    ...(dialog.multiple ? ["It takes several answers."] : []),
  ].map(sanitise);
  const rows = lines.flatMap((line) =>
    columns ? chop(line, Math.max(10, columns - SHEET_MARGIN)).map((row, at) => (at > 0 ? `↪ ${row}` : row)) : line,
  );
  return [["dialog", dialog.id], ...rows.map((row): SheetRow => ["", row])];
}

export function agentSheet(agent: Agent & Partial<AgentDetails>, facts: readonly AgentFacts[]): string {
  const source = agent.host === "local" ? agent.server : agent.host;
  const rows: SheetRow[] = [
    ["name", agent.name],
    ["state", `${stateWords(agent)}, for ${ageOf(agent.since)}${agent.asleep ? " (asleep)" : ""}`],
    ["stale", agent.stale ? `${source} is not connected, so this is as last seen` : null],
    ["detail", detailOf(agent, facts) || null],
    ...(agent.dialog ? dialogRows(agent.dialog) : []),
    ["kind", agent.kind],
    ["model", agent.model],
    ["turn", agent.turn],
    ["directory", withTilde(agent.cwd, homedir()) || null],
    ["workspace", agent.workspace],
    ["pane", agent.location?.pane],
    ["pid", agent.pid],
    ["session", agent.session_id],
    ["id", agent.id],
    ...(agent.process ? processRows(agent.process) : []),
  ];
  const added = (label: string): SheetRow[] =>
    facts.flatMap(({ rows, after = "id" }) => (after === label && rows?.(agent)) || []);
  return table(rows.flatMap((row) => [row, ...added(row[0])]).filter(([, value]) => value != null));
}

export function explanationText({ evidence, notes, sleep, ...explained }: Explanation): string {
  const rows = evidence.map(({ decided, source, says, rule, detail, at }) => [
    `${decided ? "→" : " "} ${source}`,
    says,
    joined(rule && `rule ${rule}`, detail, at && `${ageOf(at)} ago`),
  ]);
  return [stateWords(explained), table(rows), ...[...notes, ...(sleep ? [sleep] : [])].map(sanitise)].join("\n");
}

const COUNTED: readonly Tally[] = ["blocked", "lost", "failed", "done", "working"];
const TALLY_MARKS = { ...SUPERVISION_MARKS, ...MARKS };

/** One line for a status bar. It holds no outside text. */
export function statusLine(agents: readonly Agent[]): string {
  const counts = (names: readonly Tally[]): string =>
    names
      .map((name) => [name, agents.filter((agent) => tallyOf(agent) === name).length] as const)
      .flatMap(([name, count]) => (count > 0 ? `${TALLY_MARKS[name]} ${count} ${name}` : []))
      .join("  ");
  return counts(COUNTED) || counts(["starting", "running", "waiting", "idle", "unknown"]);
}
