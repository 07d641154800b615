// A Run's attempts in columns, for the command line and the dashboard alike.

import { countWords, type Diff, diffSummary, fileName, linesByFile, type PatchLine } from "../../../model/diff.ts";
import { plural } from "../../../model/words.ts";
import { clip, pad, sanitise } from "../../../terminal/text.ts";
import { resultCell } from "../model/words.ts";
import type { AttemptView, RoundView, RunView, SessionView } from "../protocol.ts";

export const COLUMN_RULE = " │ ";
const MAX_DIFF_ROWS = 20_000;

/** Each row is a label, and then a cell for each attempt. The criteria come last. */
export function attemptCells({ attempts, checks, rounds }: RunView): string[][] {
  const row = (
    label: string,
    cell: (attempt: AttemptView, last: RoundView | undefined) => string | undefined,
  ): string[] => [label, ...attempts.map((attempt) => cell(attempt, attempt.rounds.at(-1)) ?? "-")];
  return [
    row("attempt", ({ number, kind, model }) => `#${number} ${kind}${model ? ` (${model})` : ""}`),
    row("state", ({ state }) => state),
    row("rounds", (_, last) => `${last?.number ?? 0} of ${rounds}`),
    row("draft", ({ draft }) => draft?.name),
    row("changes", (_, last) => last && `${plural(last.files, "file")}, ${countWords(last)}`),
    row("tree", (_, last) => last?.tree.slice(0, 12)),
    ...checks.map(({ name }, index) => row(name, (_, last) => resultCell(last?.results[index]))),
  ];
}

export const sessionWords = ({ name, role, state, problem, authorised_by }: SessionView): string =>
  `${name}: ${role}, ${problem ?? state ?? "no agent"}, authorised by the ${authorised_by}`;

type Cell = Pick<PatchLine, "type" | "text">;

/** Sanitised cells of one width, with each file starting on the same row in every column. */
export function diffCells(diffs: readonly (Diff & { attempt: number })[], columns: number): Cell[][] {
  const width = Math.max(4, Math.floor((columns + COLUMN_RULE.length) / diffs.length) - COLUMN_RULE.length);
  const parts = diffs.map((diff) => linesByFile(diff, fileName));
  const rows = [diffs.map((diff): Cell => ({ type: "note", text: `#${diff.attempt} ${diffSummary(diff)}` }))];
  for (const path of [...new Set(parts.flatMap((part) => [...part.keys()]))].sort()) {
    const cells = parts.map((part) => part.get(path) ?? []);
    for (let index = 0; cells.some(({ length }) => index < length); index++)
      rows.push(cells.map((lines) => lines[index] ?? { type: "context", text: "" }));
  }
  if (rows.length > MAX_DIFF_ROWS)
    rows.splice(MAX_DIFF_ROWS, rows.length, [{ type: "note", text: "The rest is too long to show." }]);
  const fit = (text: string): string =>
    pad(clip(sanitise(text.slice(0, 4 * width).replaceAll("\t", "  ")), width), width);
  return rows.map((row) => row.map(({ type, text }) => ({ type, text: fit(text) })));
}
