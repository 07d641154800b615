import { homedir } from "node:os";
import { table } from "../../../commands/format/agent.ts";
import { SUPERVISION_MARKS, shownSupervision } from "../../../model/supervision.ts";
import { age, joined, withTilde } from "../../../model/words.ts";
import type { Results } from "../../../protocol/methods.ts";
import { sanitise } from "../../../terminal/text.ts";
import type { Harness, HarnessExecution, Profile } from "../protocol.ts";
import { lastExitWords, timing } from "../words.ts";

const SHOWN_EXECUTIONS = 10;

function stateOf({ state, failure, next_action }: Harness): string {
  const shown = shownSupervision(state, failure, next_action?.type === "run");
  return `${SUPERVISION_MARKS[shown]} ${shown}`;
}

export function harnessTable(harnesses: readonly Harness[]): string {
  const rows = harnesses.map((harness) => [
    harness.name,
    harness.kind,
    stateOf(harness),
    harness.restarts,
    timing(harness, Date.now()),
    joined(
      lastExitWords(harness),
      harness.outdated && "restart to apply changes",
      harness.description ?? harness.summary,
    ),
  ]);
  return table([["NAME", "KIND", "STATE", "RESTARTS", "WHEN", "DETAIL"], ...rows]);
}

function executionRow(execution: HarnessExecution): (string | null)[] {
  const { started_at, ended_at, trigger, outcome, code, problem, count } = execution;
  const ran = count === 1 && ended_at !== started_at;
  const facts = [code !== null && `status ${code}`, ran && age(Date.parse(ended_at) - Date.parse(started_at)), problem];
  return [started_at, trigger, count > 1 ? `${outcome} ×${count}` : outcome, joined(...facts)];
}

export function harnessSheet({ harness, values, runs, logs }: Results["radar.harness.get"]): string {
  const { profiles: _, ...keys } = values;
  const facts = [
    ["name", harness.name],
    ["state", joined(stateOf(harness), timing(harness, Date.now()), lastExitWords(harness))],
    ["restarts", harness.restarts],
    ["changes", harness.outdated ? "wait for its next start" : null],
    ["profiles", harness.profiles.join(", ") || null],
    ["logs", withTilde(logs, homedir())],
    ...Object.entries(keys).map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
  ];
  const faults = [...(harness.problem ? [`It cannot start: ${harness.problem}`] : []), ...harness.warnings];
  return [
    table(facts.filter(([, value]) => value !== null)),
    faults.map(sanitise).join("\n"),
    runs.length > 0 && table([["STARTED", "BY", "OUTCOME", ""], ...runs.slice(-SHOWN_EXECUTIONS).map(executionRow)]),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function profileTable(profiles: readonly Profile[]): string {
  const rows = profiles.map(({ name, active, harnesses, autostart, description, problem }) => [
    `${active ? "*" : " "} ${name}`,
    harnesses.length,
    autostart ? "yes" : "no",
    problem ? `✖ ${problem}` : (description ?? harnesses.join(", ")),
  ]);
  return table([["  NAME", "MEMBERS", "AUTOSTART", ""], ...rows]);
}
