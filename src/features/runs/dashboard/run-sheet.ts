// What the Runs view shows of one Run, and what it opens to read.

import { inKeys } from "../../../dashboard/advice.ts";
import { READER, readerText } from "../../../dashboard/overlays/reader.ts";
import type { Dashboard } from "../../../dashboard/state.ts";
import { type Ink, PATCH_INKS, type Theme } from "../../../dashboard/style/theme.ts";
import { paragraph } from "../../../dashboard/widgets/shapes.ts";
import type { Diff } from "../../../model/diff.ts";
import { quotable } from "../../../model/words.ts";
import { joinLines, type Line, span } from "../../../terminal/spans.ts";
import { clip, pad, sanitise, textWidth } from "../../../terminal/text.ts";
import { attemptCells, COLUMN_RULE, diffCells, sessionWords } from "../commands/cells.ts";
import { resultWords } from "../model/words.ts";
import type { AttemptView, RunState, RunView } from "../protocol.ts";

const MIN_COLUMN = 16;
export const RUN_LOOKS: Partial<Record<RunState, [mark: string, ink: Ink]>> = {
  passed: ["✓", "done"],
  failed: ["✗", "failed"],
  cancelled: ["⊘", "subtle"],
  needs_review: ["◐", "blocked"],
  escalated: ["◐", "blocked"],
};

export function lookOf({ state, attempts }: RunView): [mark: string, ink: Ink] {
  return RUN_LOOKS[state] ?? (attempts.some(({ waiting_for }) => waiting_for) ? ["◐", "blocked"] : ["◇", "working"]);
}

/** As many attempts as fit, with the chosen one among them. */
function grid(theme: Theme, run: RunView, chosen: number, width: number): Line[] {
  const rows = attemptCells(run).map((row) => row.map(sanitise));
  const label =
    Math.min(
      Math.floor(width / (run.attempts.length > 1 ? 4 : 2)),
      Math.max(...rows.map(([text = ""]) => textWidth(text))),
    ) + 2;
  const count = Math.max(1, Math.min(run.attempts.length, Math.floor((width - label) / MIN_COLUMN)));
  const column = Math.min(40, Math.floor((width - label) / count));
  const first = Math.max(0, chosen - count + 1);
  const cell = (text: string, columns: number): string => pad(clip(text, Math.max(1, columns - 2)), columns);
  return rows.map(([name = "", ...cells], row) => [
    span(cell(name, label), theme.subtle),
    ...cells.slice(first, first + count).map((text, index) => {
      if (row === 0 && first + index === chosen && cells.length > 1) return span(cell(`▌${text}`, column), theme.key);
      return span(
        cell(text, column),
        text.startsWith("✓") ? theme.done : text.startsWith("✗") ? theme.failed : theme.muted,
      );
    }),
  ]);
}

export function runSheet({ theme, keymap }: Dashboard, run: RunView, chosen: number, width: number): Line[] {
  const { reason, waiting_for, rounds, sessions } = run.attempts[chosen] as AttemptView;
  const told: [string | null | undefined | false, Ink][] = [
    [run.runtime === "down" && "tmux is down. Its sessions are as last seen.", "error"],
    [waiting_for && inKeys(keymap, waiting_for), "warning"],
    [reason ?? rounds.at(-1)?.reason, "muted"],
    [run.version && `Accepted as ${run.version.ref}`, "done"],
  ];
  const more = [
    ...sessions.map(sessionWords),
    ...(run.summary ? [`Its orchestrator says: ${run.summary}`] : []),
    ...run.notes,
  ];
  return [
    ...paragraph(run.goal, width, 2),
    ...told.flatMap(([text, ink]) => (text ? paragraph(text, width, 3, theme[ink]) : [])),
    [],
    ...grid(theme, run, chosen, width),
    [],
    ...more.flatMap((text) => paragraph(text, width, 3, theme.subtle)),
  ];
}

export function openEvidence(state: Dashboard, { name }: RunView, { number, rounds }: AttemptView): Dashboard {
  const parts = rounds
    .toReversed()
    .flatMap(({ number: round, tree, reason, evidence }) => [
      `Round ${round}, tree ${tree.slice(0, 12)}: ${reason ?? "passed"}`,
      ...(evidence ?? []).map((one) =>
        `$ ${one.command}\n${quotable(one.output).trimEnd()}\n(${resultWords(one)}, ${one.started_at})`.replace(
          "\n\n(",
          "\n(",
        ),
      ),
    ]);
  return READER.open(state, {
    ...readerText(parts.join("\n\n") || "The checks have not run yet."),
    title: `Evidence of ${name} #${number}`,
    scroll: 0,
  });
}

export function openDiffs(
  state: Dashboard,
  { name }: RunView,
  diffs: readonly (Diff & { attempt: number })[],
): Dashboard {
  let last: { width: number; lines: Line[] } | undefined;
  const lines = ({ theme }: Dashboard, width: number): Line[] => {
    if (last?.width !== width) {
      const rows = diffCells(diffs, width).map((row) =>
        row.map(({ type, text }) => [span(text, theme[PATCH_INKS[type]])]),
      );
      last = { width, lines: rows.map((row) => joinLines(row, span(COLUMN_RULE, theme.subtle))) };
    }
    return last.lines;
  };
  return READER.open(state, { title: `Changes of ${name}`, width: 120 * diffs.length, lines, scroll: 0 });
}
