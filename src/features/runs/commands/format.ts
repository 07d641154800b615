// Runs for people. Attempts stand side by side.

import { homedir } from "node:os";
import { plainLines, table } from "../../../commands/format/agent.ts";
import type { Paint } from "../../../commands/format/diff.ts";
import type { Diff } from "../../../model/diff.ts";
import { age, quotable, withTilde } from "../../../model/words.ts";
import { clip, sanitise } from "../../../terminal/text.ts";
import { resultWords } from "../model/words.ts";
import type { RunView } from "../protocol.ts";
import { attemptCells, COLUMN_RULE, diffCells, sessionWords } from "./cells.ts";

const SHOWN_LINES = 30;
const PIPE_COLUMNS = 200;

export function runTable(runs: readonly RunView[]): string {
  if (runs.length === 0) return 'No Runs. Start one with "radar run start FILE".';
  return table([
    ["ID", "NAME", "STATE", "AGE", "DETAIL"],
    ...runs.map((run) => {
      const detail = run.version?.ref ?? (run.ended_at ? (run.reason ?? "") : run.progress);
      return [run.id, run.name, run.state, age(Date.now() - Date.parse(run.created_at)), detail];
    }),
  ]);
}

function failures({ attempts }: RunView): string[] {
  return attempts.flatMap(({ number, rounds }) =>
    (rounds.at(-1)?.evidence ?? [])
      .filter(({ outcome }) => outcome !== "passed")
      .map((one) => {
        const lines = quotable(one.output).trimEnd().split("\n").slice(-SHOWN_LINES);
        return plainLines(
          [
            `${attempts.length > 1 ? `#${number}: ` : ""}${one.name} ${resultWords(one)}`,
            ...lines.filter(Boolean).map((line) => `  ${line}`),
          ].join("\n"),
        );
      }),
  );
}

export function nextSteps({ id, state, version, attempts }: RunView): string {
  if (!version && state === "needs_review" && attempts.some(({ rounds }) => rounds.at(-1)?.redefined.length))
    return `Read the change: radar run diff ${id}\nIf it is right, accept it: radar run accept ${id} --reviewed`;
  if (!version) return state === "passed" ? `Accept it: radar run accept ${id}` : "";
  const draft = attempts[version.attempt - 1]?.draft;
  return sanitise(
    `Version ${version.ref} is ${version.commit.slice(0, 12)}. Merge it: ${draft ? `radar worktree merge ${draft.name}, or ` : ""}git merge ${version.ref}`,
  );
}

export function runSheet(run: RunView): string {
  const sessions = run.attempts.flatMap((attempt) => attempt.sessions);
  const facts = [
    ["goal", run.goal],
    [
      "repository",
      `${withTilde(run.repository, homedir())}, from ${run.base ?? "a commit"} (${run.base_commit.slice(0, 12)})`,
    ],
    ["protected", run.protect.join(", ")],
    ["question", run.question],
    ["summary", run.summary],
    ...sessions.map((session) => ["session", sessionWords(session)]),
  ];
  const shortfalls = run.attempts.flatMap(({ rounds, reason }) => (reason ? [] : (rounds.at(-1)?.reason ?? [])));
  const heading = [`Run ${run.id} (${run.name}): ${run.progress}`, ...shortfalls, ...run.notes]
    .map(sanitise)
    .join("\n");
  return [
    heading,
    table(facts.filter(([, value]) => value)),
    table(attemptCells(run).map(([label = "", ...cells]) => [clip(sanitise(label), 40), ...cells])),
    ...failures(run),
    nextSteps(run),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function sideBySide(diffs: readonly (Diff & { attempt: number })[], paint: Paint): string {
  const rows = diffCells(diffs, process.stdout.columns || PIPE_COLUMNS);
  return rows
    .map((row) =>
      row
        .map(({ type, text }) => paint(type, text))
        .join(COLUMN_RULE)
        .trimEnd(),
    )
    .join("\n");
}
