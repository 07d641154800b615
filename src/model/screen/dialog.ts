import { lastRow, oneLine, trimRows } from "./rows.ts";
import type { Choice, ChoiceList, DialogReading } from "./types.ts";

const NUMBERED = /^( *(?:([❯›>→●▶]) *|[↑↓] *)?(\d{1,3})\. +)(\S.*)$/;
const POINTED = /^( *[❯›→●▶] +)\S/;
const MARK = /^ *[❯›>→●▶↑↓](?: |$)/;
const SCROLL_SIGN = /^(?:\(\d+\/\d+\)|[↑↓▲▼](?: \d+ more.*)?|─+)$/;
const CHECKBOX = /^\[([ x✔✓])\] +/;
const END_ROW = /^ *[❯●] +(?:Next|Submit|Done)$/;
const LIST_SCROLLS = /^ *(?:[▲▼↑↓]$|[↑↓] +\d+(?:\. | more)|\+\d+ more options?$|\(\d+\/\d+\)$)/;
/** An agent's note that it left rows out. */
const LEFT_OUT = /^ *(?:[↑↓] \d+ more\b|\[… \d+ lines?\]|\.\.\. .*\bhidden\b.*\.\.\.$|… \+\d+ lines?\b)/;
const FRAME = /^ *[╭╰]?[─╌▔▲▼]+[╮╯]?$/;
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

/** The last run of consecutive numbers that line up: a command or a plan above it may hold a numbered list too. */
function numberedChoices(rows: readonly string[], width: number): ChoiceList {
  const choices: Choice[] = [];
  let start = rows.length;
  let column = 0;
  for (let at = rows.length - 1; at >= 0 && choices[0]?.number !== 1; at--) {
    const [, lead, cursor, digits] = NUMBERED.exec(rows[at] ?? "") ?? [];
    if (lead === undefined) continue;
    const number = Number(digits);
    if (choices[0] && (choices[0].number !== number + 1 || Math.abs(lead.length - column) > 1)) continue;
    const [box = "", tick] = CHECKBOX.exec(rows[at]?.slice(lead.length) ?? "") ?? [];
    const label = labelAt(rows, at, lead.length + box.length, width);
    choices.unshift({ label, number, selected: cursor !== undefined, ...(box && { checked: tick !== " " }) });
    [start, column] = [at, lead.length];
  }
  const hasCursor = choices.some((choice) => choice.selected) || isOnEndRow(rows);
  return { choices: hasCursor ? choices : choices.map((choice) => ({ ...choice, selected: null })), start };
}

/** The row with the cursor, and its neighbours that line up with it. */
function pointedChoices(rows: readonly string[], cursor: number): ChoiceList {
  const column = POINTED.exec(rows[cursor] ?? "")?.[1]?.length ?? 0;
  const inList = (at: number): boolean => (rows[at] ?? "").search(/\S/) >= column;
  let start = cursor;
  while (inList(start - 1)) start--;
  const choices: Choice[] = [];
  for (let at = start; at === cursor || inList(at); at++) {
    const text = (rows[at] ?? "").slice(column).trim();
    const label = text.replace(/^[✓✔] /, "").split(/ {2,}/)[0] ?? "";
    if (!SCROLL_SIGN.test(text)) choices.push({ label, number: null, selected: at === cursor });
  }
  return { choices, start };
}

function isOnEndRow(rows: readonly string[]): boolean {
  return END_ROW.test(rows[lastRow(rows, POINTED)] ?? "") && rows.some((row) => /^[ ↑↓]*\d+\. +\[.\] /.test(row));
}

/** The choices of a panel whose text wraps at `width`. */
export function readChoices(rows: readonly string[], width: number): ChoiceList {
  const cursor = lastRow(rows, POINTED);
  const numbered = cursor < 0 || NUMBERED.test(rows[cursor] ?? "") || isOnEndRow(rows);
  return numbered ? numberedChoices(rows, width) : pointedChoices(rows, cursor);
}

/** The list of a page that only asks whether to send the answers given before it. */
export function submitOnly(start: number): ChoiceList {
  return { choices: [{ label: "Submit answers", number: null, selected: true }], start };
}

const unframed = (row: string): string => row.replace(/^( *)│(?: |$)(.*?)(?: +│)?$/, "$1$2").trimEnd();

/** Rows as plain text: no frame, no margin, and no notes of rows left out. */
export function plainText(rows: readonly string[]): string {
  const kept = trimRows(rows.map(unframed).filter((row) => !FRAME.test(row) && !LEFT_OUT.test(row)));
  const margin = Math.min(...kept.filter(Boolean).map((row) => row.search(/\S/)));
  return kept
    .map((row) => row.slice(margin))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n");
}

/** The key that the hints name for an action, where the user has bound that to a combination. */
function reboundKey(hints: string, action: string): string | undefined {
  const key = new RegExp(`(?:^|\\s)((?:\\^|ctrl\\+|alt\\+)\\w)\\s+(?:to\\s+)?(?:${action})\\b`).exec(hints)?.[1];
  return key?.replace("^", "ctrl+");
}

export function readDialog(rows: readonly string[], { choices, start }: ChoiceList): DialogReading {
  const unmarked = rows.map((row) => row.replace(MARK, "").replace(/(?<=\d\. +)\[.\]/, ""));
  const words = oneLine(
    unmarked
      .join(" ")
      .replace(/[─-▟]+/g, " ")
      .replace(TICKING, ""),
  );
  const hints = rows.slice(start + choices.length).findLast(Boolean) ?? "";
  const confirm = /\benter\b/i.test(hints) ? undefined : reboundKey(hints, "select|confirm|submit");
  const cancel = /\besc/i.test(hints) ? undefined : reboundKey(hints, "cancel");
  const asked = plainText(rows.slice(0, start));
  const scrolls = (choices[0]?.number ?? 1) > 1 || rows.some((row) => LIST_SCROLLS.test(row));
  return {
    text: /[\p{L}\p{N}]/u.test(asked) ? asked : plainText(rows),
    words,
    choices,
    cut: rows.some((row) => LEFT_OUT.test(unframed(row))),
    ...(choices.length > 0 && (confirm || cancel) && { keys: { Enter: confirm, Escape: cancel } }),
    ...(scrolls && { scrolls }),
    ...(isOnEndRow(rows) && { onEndRow: true }),
  };
}

/** The first row that has words, without the glyph before it or what stands at its right. */
export function dialogHeading(rows: readonly string[]): string | null {
  const row = rows.find((candidate) => /\p{L}{2}/u.test(candidate));
  return row?.replace(/^[^\p{L}\p{N}]+/u, "").split(/ {2,}/)[0] ?? null;
}
