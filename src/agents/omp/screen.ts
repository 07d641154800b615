// omp draws its input box in one of eight shapes, and its frames in Unicode or in ASCII. Dialogs take the box's place.
import { KEY_HINT, readChoices, submitOnly } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastItem, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import {
  blockedTitle,
  dialogRule,
  limitRule,
  PRESENT,
  permissionRule,
  type ScreenSpec,
} from "../../model/screen/rules.ts";
import type { Choice, Layout, Screen } from "../../model/screen/types.ts";

const FRAME_TOP = /^(?:╭─|\+-)/;
const FRAME_BOTTOM = /^(?:╰─[─┴]+╯|\+-[-+]+\+)$/;
const DIVIDER = /^(?:├─.*┤|\+-[-+]+\+)$/;
const RULE = /^[─-]{8}/;
const HINTS = /\b(?:enter|esc)\b|^Finish or clear|↑\/?↓|up\/down/im;
/** The status row, and a row of extensions' statuses, in the shapes that have them under the box. */
const MAX_FOOTER_ROWS = 3;
/** What it is doing, or a pause before a retry. */
const LOADER = /^ {1,2}(?:⎋|󱊷|esc|[⠀-⣿]) \S/u;
/** The conversation's title stands at the right, over the box. */
const TITLE_ROW = /^ {12,}\S/;
const NERD_CURSOR = /^( ?)\uf054 /;
const OPTION = /^ ?([❯>] | {2})([○◉●☐☑]|\([ *o]\)|\[[ x]\]|[\uf000-\uf2ff]) (.+)$/;

/** `top`: its first row, with the status row if that is above. `start` to `end`: the rows of its text. */
interface Box {
  top: number;
  start: number;
  end: number;
  bottom: number;
  margin: number;
  chrome?: RegExp;
}

function runStart(lines: readonly string[], last: number, row: RegExp): number {
  let start = last;
  while (row.test(lines[start - 1] ?? "")) start--;
  return start;
}

/** A draft's later rows are indented, and may be blank. */
function draftEnd(lines: readonly string[], start: number, margin: number, limit = lines.length): number {
  let end = start + 1;
  while (end < limit && (lines[end] === "" || (lines[end] ?? "").search(/\S/) >= margin)) end++;
  return end;
}

/** All of a conversation is indented or framed, so each shape is known by what it has at the left edge. */
function findBox(lines: readonly string[]): Box | null {
  const band = lastRow(lines, /^╰─(?: |$)|^\+- .* -\+$/);
  const floor = lastRow(lines, FRAME_BOTTOM);
  if (band > floor) {
    const top = runStart(lines, band, /^[│|] /) - 1;
    if (/[╯+]$/.test(lines[band] ?? "") && FRAME_TOP.test(lines[top] ?? ""))
      return { top, start: top + 1, end: band + 1, bottom: band + 1, margin: 3, chrome: /(?:[─-]?[╯+]|[│|█])$/ };
    const end = draftEnd(lines, band, 3);
    return { top: band - 1, start: band, end, bottom: end, margin: 3 };
  }
  const filled = lastRow(lines, /^[▐▎]/);
  if (filled > floor) {
    const start = runStart(lines, filled, /^[▐▎]/);
    return { top: start, start, end: filled + 1, bottom: filled + 1, margin: 2, chrome: /[▌█]$/ };
  }
  const [prompt, rule] = [lastRow(lines, /^❯(?: |$)/), lastRow(lines, RULE)];
  const above = lastRow(lines, RULE, rule);
  if (prompt > floor && prompt > above && (prompt > rule || prompt === above + 1)) {
    // With no rule beneath, the last row is the status.
    const end = prompt > rule ? draftEnd(lines, prompt, 2, lines.length - 1) : rule;
    const top = RULE.test(lines[prompt - 1] ?? "") ? prompt - 1 : prompt;
    return end < lines.length ? { top, start: prompt, end, bottom: Math.max(end, rule + 1), margin: 2 } : null;
  }
  // An error stands between two rules as well, with a blank row after them.
  const isBetweenRules = above > floor && !!lines[rule + 1] && lines.length - rule - 1 <= MAX_FOOTER_ROWS;
  return isBetweenRules ? { top: above, start: above + 1, end: rule, bottom: rule + 1, margin: 1 } : null;
}

function unframed(row: string): string {
  if (DIVIDER.test(row)) return "";
  return row
    .replace(/^(?:╭─|\+-)[─┬-]*(?![─┬-]) ?(.*?)(?:(?<![─┬-])[─┬-]+)?[╮+]$|^[│|] ?(.*)[│|]$/, "$1$2")
    .replace(NERD_CURSOR, "$1❯ ")
    .trimEnd();
}

/** The list of its question tool, whose options have a sign each and no number. */
function question(panel: readonly string[]): Partial<Layout> {
  const submit = lastRow(panel, /^[❯>] Submit$/);
  if (submit >= 0) return { list: submitOnly(submit) };
  const options = panel.map((row) => OPTION.exec(row.replace(/ {2,}[│█]$/, "")));
  const several = options.some((option) => /[☐☑[]/.test(option?.[2] ?? "")) || /^Space toggle/.test(panel.at(-1) ?? "");
  const choices = options
    .filter((option) => option !== null)
    .map(
      ([, cursor = "", sign = "", label = ""], index): Choice => ({
        label: label.replace(/ \(Recommended\)$/, "").replace(/^Other \(type your own\).*/, "Type your own answer"),
        number: several ? index + 1 : null,
        selected: cursor.trim() !== "",
        ...(several && { checked: /[☑x\uf14a]/.test(sign) }),
      }),
    );
  const start = choices.length > 0 ? options.findIndex(Boolean) : panel.length;
  return { list: { choices, start }, traits: several ? { tickKey: "Space", endKey: "Enter" } : {} };
}

/** A frame that ends in key hints, at the bottom of the screen. */
function framedDialog(lines: readonly string[]): Layout | null {
  const end = lastRow(lines, FRAME_BOTTOM);
  if (end < 0 || lines.length - end - 1 > MAX_FOOTER_ROWS) return null;
  const top = lines.findLastIndex((row, at) => at < end && !DIVIDER.test(row) && !/^[│|]/.test(row));
  const isWhole = FRAME_TOP.test(lines[top] ?? "");
  const start = isWhole ? top : top + 1;
  const panel = trimRows(lines.slice(start, end).map(unframed));
  if (!HINTS.test(panel.slice(-3).join("\n"))) return null;
  const base = { ...NO_LAYOUT, transcript: lines.slice(0, start), panel };
  const hints = panel.at(-1) ?? "";
  if (/^Ask\b/.test(panel[0] ?? "") && isWhole) return { ...base, panel: panel.slice(1), ...question(panel.slice(1)) };
  if (/ · ↑\/↓ (?:move|scroll)\b/.test(hints)) return { ...base, ...question(panel) };
  const traits = { cut: !isWhole || panel.some((row) => row.includes("[…")) };
  // Only the plain selector is known to choose the row with the cursor on Enter.
  if (!/^up\/down navigate/m.test(panel.slice(-2).join("\n")))
    return { ...base, list: { choices: [], start: panel.length } };
  const rows = panel.map((row) => row.replace(/^ > (?=Approve$|Deny$)/, " ❯ "));
  return { ...base, panel: rows, list: readChoices(rows, lines[end]?.length ?? 0), traits };
}

/** The wizard of a first start, and the view that rewinds, fill the screen and end in their hints. */
function fullScreen(lines: readonly string[]): Layout | null {
  const hints = lines.at(RULE.test(lines.at(-1) ?? "") ? -2 : -1) ?? "";
  const isOne = /^ +(?:\d+\/\d+ +)?↑\/↓ \w+/.test(hints) || (/ · /.test(hints) && KEY_HINT.test(hints));
  return isOne ? { ...NO_LAYOUT, panel: lines, list: { choices: [], start: lines.length } } : null;
}

function layout({ lines }: Screen): Layout | null {
  if (endsInShellPrompt(lines) && !/^╰─ /.test(lines.at(-1) ?? "")) return null;
  const box = findBox(lines);
  if (!box) return framedDialog(lines) ?? fullScreen(lines) ?? NO_LAYOUT;

  const above = lines.slice(0, Math.max(0, box.top));
  // Placeholders are drawn only beside a command, so the styles have nothing to add.
  const draft = readDraft({ title: "", lines }, box);
  // A question that comes during a draft stands right on the box, which keeps the keys. A tool's frame has a gap beneath.
  const asked = FRAME_BOTTOM.test(above.at(-1) ?? "") && framedDialog(above);
  if (asked) {
    const obstacle = `has a draft in its input box, which takes the keys until it is sent or cleared`;
    return { ...asked, traits: { ...asked.traits, ...(draft !== "" && { obstacle }) } };
  }
  const live = lastRow(above, /\S/);
  const isLoading = LOADER.test(above[live] ?? "") && live >= above.length - 2 && above[live - 1] === "";
  const isTitled = live === above.length - 1 && TITLE_ROW.test(above[live] ?? "");
  const transcript = trimRows(isLoading || isTitled ? above.slice(0, live) : above);
  const footer = lines.slice(box.bottom);
  const bar = [...lines.slice(Math.max(0, box.top), box.start), ...(draft === "" ? footer : footer.slice(-1))];
  return {
    transcript,
    notice: lastItem(transcript, /^$/).filter((row) => !RULE.test(row)),
    status: [isLoading ? (above[live] ?? "") : "", ...bar],
    draft,
    // A list of completions starts at the left edge.
    footer: footer.map((row) => row.trim()),
    panel: null,
  };
}

const ERROR_TEXT = /^ ?(?:✘|Error:) (.+)/.source;
const TOOL = /^Allow tool: (?:TOOL)\n(?:\n|(?:Origin|Reason): .*\n)*/.source;
const asking = (tool: string, rest: RegExp): RegExp => new RegExp(TOOL.replace("TOOL", tool) + rest.source);

export const ompScreen: ScreenSpec = {
  layout,
  rules: [
    // By its last row, which the model cannot word.
    dialogRule(
      "question",
      "question",
      /^(?=[\s\S]*^(?:(?:Enter s|Space t).* · ↑\/↓ [ms]|Finish or clear).*(?![\s\S]))(?: .* {3}Submit\n)?(.+(?:\n.+)*)(?=\n)/m,
      "$1",
    ),
    // It cuts a value short at 2,000 characters, with a note in brackets.
    permissionRule("permission-shell", "command", asking("bash", /Command: ([\s\S]+?)(?:\[…[\s\S]*)?$/)),
    permissionRule("permission-write", "file", asking("write", /Path: (.+(?:\n(?!Content:).+)*)/)),
    // It names the file, and not what would change there.
    { ...permissionRule("permission-edit", "file", asking("edit", /File: (.+(?:\n.+)*)/)), cut: true },
    { ...permissionRule("permission-tool", "tool", /^Allow tool: (\S+)/), cut: true },
    dialogRule("permission", "permission", /^[ ❯]+Approve\n[ ❯]+Deny$/m),
    dialogRule("question-field", "question", /^Custom answer: (.+)/, "$1"),
    dialogRule("dialog", "dialog", PRESENT),

    { id: "retrying", state: "working", region: "status", match: /^ *\S (Retrying \(\d+\/\d+\))/, detail: "$1" },
    { id: "loader", state: "working", region: "status", match: /^ +\S/ },
    // Its status row has a spinner and a timer, also while it only waits for a subagent or a background job.
    { id: "spinner", state: "working", region: "status", match: /^[╭─+ -]*[⠀-⣿|/\\-] \d+[smh]\b/m },
    limitRule("usage-limit", "notice", new RegExp(`(?=.*usage\\s+limit)${ERROR_TEXT}`, "i")),
    { id: "input-box", state: "idle", region: "input", match: PRESENT },
    blockedTitle(/^π ! /),
  ],
  endings: [
    {
      outcome: "interrupted",
      match: /^Ask tool was cancelled|^ ?(?:Operation aborted|Error: Retry failed[^:]*:\s+Retry\s+cancelled)/,
    },
    { outcome: "error", match: new RegExp(ERROR_TEXT) },
  ],
  model: [{ region: "status", match: /⬢ (\S+(?: [\w.()-]+)*)/ }],
};
