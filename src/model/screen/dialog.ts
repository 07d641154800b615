import { lastRow, oneLine } from "./rows.ts";
import type { Choice, DialogReading } from "./types.ts";

const NUMBERED = /^( *(?:([❯›>→●▶])|[↑↓])? *(\d{1,3})\. +)(\S.*)$/;
const POINTED = /^( *[❯›→●▶] +)\S/;
const MARK = /^ *[❯›>→●▶↑↓] /;
const TICKING = /[⠀-⣿]|\b\d+(?:\.\d+)?(?:ms|[smh])\b/g;

/** A key hint such as "esc to cancel" or "enter select". */
export const KEY_HINT =
  /\b(?:esc|escape|enter)(?:\/\S+)?\s+(?:to\s+)?(?:cancel|close|dismiss|decline|back|go\s+back|exit|quit|skip|clear|select|confirm|continue|submit|save)\b/i;

/** A list with a cursor, or a key hint: what tells a dialog from a half-drawn screen. */
export const DIALOG_SIGN = new RegExp(`^ *[❯›>→●] +\\d+\\. |^ +[❯›→] \\S|${KEY_HINT.source}`, "im");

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
function pointedChoices(rows: readonly string[], cursor: number, width: number): Choice[] {
  const column = POINTED.exec(rows[cursor] ?? "")?.[1]?.length;
  if (column === undefined) return [];
  const inList = (at: number): boolean => /^ *$/.test(rows[at]?.slice(0, column) ?? "x") && /\S/.test(rows[at] ?? "");
  let first = cursor;
  while (inList(first - 1)) first--;
  const choices: Choice[] = [];
  for (let at = first; at === cursor || inList(at); at++) {
    const label = (rows[at] ?? "").slice(column).trim().split(/ {2,}/)[0] ?? "";
    if (!/^\(\d+\/\d+\)$/.test(label)) choices.push({ label, number: null, selected: at === cursor });
  }
  return width > 0 ? choices : [];
}

export function readChoices(rows: readonly string[], width: number): Choice[] {
  const cursor = lastRow(rows, POINTED);
  return cursor < 0 || NUMBERED.test(rows[cursor] ?? "")
    ? numberedChoices(rows, width)
    : pointedChoices(rows, cursor, width);
}

export function readDialog(rows: readonly string[], choices: Choice[]): DialogReading {
  const words = rows.map((row) => row.replace(MARK, "")).join(" ");
  return { text: oneLine(words.replace(/[─-▟]+/g, " ").replace(TICKING, "")), choices };
}

/** The first row that has words, without the glyph before it or a hint at its right. */
export function dialogHeading(rows: readonly string[]): string | null {
  const row = rows.find((candidate) => /\p{L}{2}/u.test(candidate));
  return row?.replace(/^[^\p{L}\p{N}]+/u, "").split(/ {3,}/)[0] ?? null;
}
