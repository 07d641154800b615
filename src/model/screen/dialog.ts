import { lastRow, oneLine } from "./rows.ts";
import type { Choice, DialogReading } from "./types.ts";

const NUMBERED = /^( *(?:([❯›>→●▶]) *|[↑↓] *)?(\d{1,3})\. +)(\S.*)$/;
const POINTED = /^( *[❯›→●▶] +)\S/;
const MARK = /^ *[❯›>→●▶↑↓](?: |$)/;
const SCROLL_SIGN = /^(?:\(\d+\/\d+\)|[↑↓▲▼](?: \d+ more.*)?|─+)$/;
const TICKING = /[⠀-⣿]|\b\d+[smh](?: \d+[sm])* ago\b|\b(?:in|for) \d+s\b|\(\d+s\b/g;

/** A key hint such as "esc to cancel" or "enter select"; not a spinner's "esc to cancel, 4s". */
export const KEY_HINT =
  /\b(?:esc|escape|enter)(?:\/\S+| or \S+)?\s+(?:to\s+)?(?:cancel(?!, \d)|close|dismiss|decline|back|go\s+back|exit|quit|skip|select|confirm|continue|submit|save|return)\b/i;

/** A list with a cursor, or a key hint: what tells a dialog from a half-drawn screen. */
export const DIALOG_SIGN = new RegExp(`^[ │]*[❯›>→●] +\\d+\\. |^ +[❯›→●] \\S|\\(y/n\\)|${KEY_HINT.source}`, "im");

/** The label that starts at `column`, with the rows that it wrapped onto and without its description. */
function labelAt(rows: readonly string[], at: number, column: number, width: number): string {
  const [first = "", description] = (rows[at] ?? "").slice(column).split(/ {2,}/);
  let label = first;
  for (let next = at + 1; description === undefined && next < rows.length; next++) {
    const row = rows[next] ?? "";
    const word = row.slice(column).split(" ", 1)[0] ?? "";
    const wouldHaveFitted = (rows[next - 1] ?? "").length + 1 + word.length < width;
    if (row.search(/\S/) !== column || wouldHaveFitted) break;
    label += ` ${row.trim()}`;
  }
  return label;
}

/** The last run of consecutive numbers: a command or a diff above it may hold a numbered list too. */
function numberedChoices(rows: readonly string[], width: number): Choice[] {
  const choices: Choice[] = [];
  for (let at = rows.length - 1; at >= 0 && choices[0]?.number !== 1; at--) {
    const [, lead, cursor, digits] = NUMBERED.exec(rows[at] ?? "") ?? [];
    if (lead === undefined) continue;
    const number = Number(digits);
    if (choices[0] && choices[0].number !== number + 1) continue;
    choices.unshift({ label: labelAt(rows, at, lead.length, width), number, selected: cursor !== undefined });
  }
  return choices.some((choice) => choice.selected) ? choices : choices.map((choice) => ({ ...choice, selected: null }));
}

/** The row with the cursor, and its neighbours that line up with it. */
function pointedChoices(rows: readonly string[], cursor: number): Choice[] {
  const column = POINTED.exec(rows[cursor] ?? "")?.[1]?.length ?? 0;
  const inList = (at: number): boolean => (rows[at] ?? "").search(/\S/) >= column;
  let first = cursor;
  while (inList(first - 1)) first--;
  const choices: Choice[] = [];
  for (let at = first; at === cursor || inList(at); at++) {
    const text = (rows[at] ?? "").slice(column).trim();
    const label = text.replace(/^[✓✔] /, "").split(/ {2,}/)[0] ?? "";
    if (!SCROLL_SIGN.test(text)) choices.push({ label, number: null, selected: at === cursor });
  }
  return choices;
}

/** The choices of a panel whose text wraps at `width`. */
export function readChoices(rows: readonly string[], width: number): Choice[] {
  const cursor = lastRow(rows, POINTED);
  const numbered = cursor < 0 || NUMBERED.test(rows[cursor] ?? "");
  return numbered ? numberedChoices(rows, width) : pointedChoices(rows, cursor);
}

export function readDialog(rows: readonly string[], choices: Choice[]): DialogReading {
  const words = rows.map((row) => row.replace(MARK, "")).join(" ");
  return { text: oneLine(words.replace(/[─-▟]+/g, " ").replace(TICKING, "")), choices };
}

/** The first row that has words, without the glyph before it or what stands at its right. */
export function dialogHeading(rows: readonly string[]): string | null {
  const row = rows.find((candidate) => /\p{L}{2}/u.test(candidate));
  return row?.replace(/^[^\p{L}\p{N}]+/u, "").split(/ {2,}/)[0] ?? null;
}
