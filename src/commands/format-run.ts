// Runs for people. Attempts stand side by side.
import { homedir } from "node:os";
import { resultCell, resultWords } from "../model/runs/words.ts";
import { age, plural, withTilde } from "../model/words.ts";
import { patchLines } from "../model/worktrees/patch.ts";
import type { Diff } from "../model/worktrees/types.ts";
import { countWords, quotable } from "../model/worktrees/words.ts";
import type { AttemptView, RunView } from "../protocol/runs.ts";
import { clip, pad, sanitise } from "../terminal/text.ts";
import { plainLines, table } from "./format.ts";
import { diffSummary, type Paint } from "./format-diff.ts";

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

function attemptTable({ attempts, checks, rounds }: RunView): string {
  const row = (
    label: string,
    cell: (attempt: AttemptView) => string | null | undefined,
  ): (string | null | undefined)[] => [label, ...attempts.map(cell)];
  const last = ({ rounds: all }: AttemptView): AttemptView["rounds"][number] | undefined => all.at(-1);
  return table([
    row("attempt", ({ number, kind, model }) => `#${number} ${kind}${model ? ` (${model})` : ""}`),
    row("state", ({ state }) => state),
    row("rounds", (one) => `${last(one)?.number ?? 0} of ${rounds}`),
    row("draft", ({ draft }) => draft?.name),
    row(
      "changes",
      (one) =>
        last(one) &&
        `${plural(last(one)?.files ?? 0, "file")}, ${countWords(last(one) as { added: number; removed: number })}`,
    ),
    row("tree", (one) => last(one)?.tree.slice(0, 12)),
    ...checks.map(({ name }, index) => row(clip(sanitise(name), 40), (one) => resultCell(last(one)?.results[index]))),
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
    ...sessions.map(({ name, role, state, authorised_by, problem }) => [
      "session",
      `${name}: ${role}, ${problem ?? state ?? "no agent"}, authorised by the ${authorised_by}`,
    ]),
  ];
  const unsettled = run.attempts.flatMap(({ rounds, reason }) =>
    reason || rounds.at(-1)?.results.some(({ outcome }) => outcome !== "passed") ? [] : (rounds.at(-1)?.reason ?? []),
  );
  const heading = [`Run ${run.id} (${run.name}): ${run.progress}`, ...unsettled, ...run.notes].map(sanitise).join("\n");
  return [heading, table(facts.filter(([, value]) => value)), attemptTable(run), ...failures(run), nextSteps(run)]
    .filter(Boolean)
    .join("\n\n");
}

/** One column for each attempt, with each file starting on the same row in all of them. */
export function sideBySide(diffs: readonly (Diff & { attempt: number })[], paint: Paint): string {
  const width = Math.max(10, Math.floor(((process.stdout.columns || PIPE_COLUMNS) + 3) / diffs.length) - 3);
  const cell = (text: string): string => pad(clip(sanitise(text.replaceAll("\t", "  ")), width), width);
  const parts = diffs.map(({ patch, files }) => {
    const byPath = new Map(files.map(({ path }) => [path, [paint("file", cell(path))]]));
    for (const { type, path, text } of patchLines(patch, files))
      if (type !== "file" && !(type === "note" && /^(index|---|\+\+\+) /.test(text)))
        byPath.get(path)?.push(paint(type, cell(text)));
    return byPath;
  });
  const rows = [diffs.map((diff) => cell(`#${diff.attempt} ${diffSummary(diff)}`))];
  for (const path of [...new Set(parts.flatMap((part) => [...part.keys()]))].sort()) {
    const columns = parts.map((part) => part.get(path) ?? []);
    const height = Math.max(...columns.map(({ length }) => length));
    for (let index = 0; index < height; index++) rows.push(columns.map((lines) => lines[index] ?? cell("")));
  }
  return rows.map((row) => row.join(" │ ").trimEnd()).join("\n");
}
