// Claude's layout for screen readers: plain rows with no frames, a `$` for the input box, and choices that are typed.
import { KEY_HINT, readChoices } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastRow, NO_LAYOUT, trimRows } from "../../model/screen/rows.ts";
import type { Choice, Layout, Screen } from "../../model/screen/types.ts";

const INPUT = /^[$!](?: {2}|$)/;
const MODE = /^(?:[a-z']+ ){1,2}on\b(?: \(| +·|$)|^(?:paste again to expand|! for shell mode|Press Ctrl-C again)/i;
// The mode's row, hints, and a status line of the user's.
const MAX_FOOTER_ROWS = 6;
const MIN_TALL_ROWS = 8;
const ITEM = /^(?:you|claude|tool|tool error|error): |^\S+ for \d+[hms]\b[^…]*$|^(?:Interrupted|Declined|Rejected)\b/;
const HEADING = /^(?:Permission Required|Questions?): /;
const ASKS = /^(?:Select with numbers \[|Enter y\/n:|Enter text for option )/;
const FIELD = /(?:cancel|y\/n|\nText):(.*)/s;
const HINT = /to cancel|to amend|to edit/;

/** With the marks that the usual layout has in place of these words, so that the same rules read both. */
function marked(row: string): string {
  if (!ITEM.test(row)) return row && `  ${row}`;
  if (/^(?:Interrupted|Rejected)/.test(row)) return `∷ Interrupted · ${row}`;
  if (row.startsWith("Declined")) return `● ${row}`;
  const [, who, said] = /^(you|claude|tool|tool error|error): (.*)/.exec(row) ?? [];
  return who === undefined ? `✻ ${row}` : `${who === "you" ? "❯" : who === "error" ? "∷" : "●"} ${said}`;
}

/** What stands in the prompt's field, without the rows of hints beneath. */
function typedIn(prompt: string): string | undefined {
  const rows = FIELD.exec(prompt)?.[1]?.split("\n");
  const last = rows?.findLastIndex((row, at) => at === 0 || !HINT.test(row)) ?? 0;
  return rows
    ?.slice(0, last + 1)
    .join("\n")
    .trim();
}

function panelLayout(lines: readonly string[], asks: number): Layout | null {
  const prompt = lines.slice(asks).join("\n");
  const typed = typedIn(prompt);
  if (typed === undefined || (typed.includes("\n") && !prompt.includes("\nText:"))) return null;
  const heading = lastRow(lines, HEADING, asks);
  const item = lastRow(lines, ITEM, asks);
  const top = heading > item ? heading : item + 1;
  const panel = lines.slice(top).map((row) => row.replace(/^(?:Permission Required: |>(?: |$))/, ""));
  const rows = panel.slice(0, asks - top);
  const lettered = rows.flatMap((row, at) => (/^[yn]\. /.test(row) ? at : []));
  const { choices, start } = prompt.startsWith("Enter y/n")
    ? {
        choices: lettered.map((at): Choice => {
          const row = rows[at] ?? "";
          return { label: row.slice(3), number: null, selected: null, key: row.slice(0, 1) };
        }),
        start: lettered[0] ?? rows.length,
      }
    : readChoices(rows, 0);
  // Rows wrap at the left edge, so a label runs to the next choice. Its description follows a dash.
  const labels = rows
    .slice(start)
    .join("\n")
    .split(/^(?:\d+|[yn])\. /m)
    .slice(1);
  const several = /for\sseveral/.test(prompt);
  const list = choices.map((choice, index) => ({
    ...choice,
    label: (labels[index] ?? choice.label).replace(/\s+/g, " ").split(" — ")[0]?.trim() ?? "",
    ...(several && { checked: false }),
  }));
  const transcript = lines.slice(0, top).map(marked);
  return { ...NO_LAYOUT, transcript, panel, list: { choices: list, start }, traits: { typed, cut: top === 0 } };
}

/** The box does not scroll, so a draft that is taller than the pane leaves nothing else on it but Claude's title. */
function tallDraft({ title, lines }: Screen, input: number): Layout | null {
  const isOther = (row: string): boolean => /^[●⏺❯✻∷] |^ *╌{3}|^ +❯ /.test(row) || ITEM.test(row) || KEY_HINT.test(row);
  const fills = lines.length >= MIN_TALL_ROWS && input < MAX_FOOTER_ROWS && lines[input]?.length !== 1;
  if (!fills || !title.startsWith("✳") || lines.some(isOther) || endsInShellPrompt(lines)) return null;
  const rows = input < 0 ? lines : [lines[input]?.slice(3), ...lines.slice(input + 1)];
  return { ...NO_LAYOUT, draft: rows.join("\n") };
}

/** Null unless the screen is in this layout. */
export function screenReaderLayout(screen: Screen): Layout | null {
  const { lines } = screen;
  if (lines.some((row) => /^[─▔]{3}/.test(row))) return null;
  const input = lastRow(lines, INPUT);
  const asks = lastRow(lines, ASKS);
  if (asks > input) return endsInShellPrompt(lines) ? null : panelLayout(lines, asks);
  const mode = lastRow(lines, MODE, Math.max(0, input));
  const ownsInput = mode >= 0 && input - mode <= MAX_FOOTER_ROWS && lastRow(lines, INPUT, input) < mode;
  const more = lines.slice(input + 1);
  // An empty box is the last row: anything beneath it was written after Claude left.
  if (!ownsInput) return tallDraft(screen, input);
  if (endsInShellPrompt(more) || (lines[input]?.length === 1 && more.length > 0)) return null;

  const above = trimRows(lines.slice(0, mode));
  // The box is still drawn beneath a side question, whose panel has the keys.
  const side = /\besc to close$/.test(above.at(-1) ?? "") ? lastRow(above, /^\/btw\b/) : -1;
  if (side >= 0) return { ...NO_LAYOUT, transcript: above.slice(0, side).map(marked), panel: above.slice(side) };
  const spinner = lastRow(above, /^\S.*…(?: \(.*\))?$/);
  const live = spinner > lastRow(above, ITEM) && spinner >= above.length - 3;
  const transcript = (live ? above.slice(0, spinner) : above).map(marked);
  const typed = [lines[input]?.slice(3), ...more].join("\n");
  return {
    transcript,
    notice: transcript.slice(Math.max(0, lastRow(transcript, /^\S/))),
    status: live ? [`✻ ${above[spinner]}`] : [],
    draft: lines[input]?.startsWith("!") ? `!${typed}` : typed,
    footer: lines.slice(mode, input),
    panel: null,
  };
}
