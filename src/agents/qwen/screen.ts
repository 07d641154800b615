import { DIALOG_SIGN } from "../../model/screen/dialog.ts";
import {
  endsInShellPrompt,
  lastItem,
  lastRow,
  NO_LAYOUT,
  readDraft,
  trimRows,
  withoutCommandHint,
} from "../../model/screen/rows.ts";
import { blockedTitle, dialogRule, permissionRule, type ScreenSpec, SETTLED_BOX } from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";

// An item's mark is indented by two columns, a dialog's own rows by three, and all that an item quotes by four or more.
// In a narrow pane a command's hint is drawn over the lower rule.
const RULE = /^─{2}/;
const PROMPT = /^(?:[>!*]|\(r:\))(?: |$)/;
const ITEM_START = /^ {2}[>◆●✕✓x?△⚠-]\ufe0e? /;
const ASKING = /^ {2}\? /;
const SPINNER = /^ {2}(?:\.[. ] ?|[⠀-⣿] )\S|^ {2}\(\d.*esc to cancel\)/;
const WAITING = /^ {2}[⠀-⣿] /;
const PLACEHOLDER = /^(?:Type your message or @\S*|Press 'i' for INSERT mode and 'Esc' for NORMAL\s+mode\.)$/;
const CURSOR = / ?\u200b/g;
const GREY_HINT = /\((?:shift|tab)\b|\? for shortcuts/;
const QUESTION_HINT = /^ {3}↑\/↓: Navigate/;

/** A scroll bar runs down the last column of a conversation that does not fit. */
function withoutScrollBar(lines: readonly string[]): readonly string[] {
  if (!lines.some((row) => row.endsWith("█") && !/[╔╗║╚╝]/.test(row))) return lines;
  return lines.map((row) => row.replace(/^( {2,3}│(?:(?!│).)*│)$|(?: *[█│])$/, "$1"));
}

function framedLayout(lines: readonly string[], top: number): Layout {
  const rows = lines.slice(top + 1).map((row) => row.replace(/^ *│|│$/g, "").trimEnd());
  return { ...NO_LAYOUT, transcript: lines.slice(0, Math.max(0, top)), panel: rows, traits: { cut: top < 0 } };
}

/** A tool's question has no frame. Its heading repeats a shell's command, however long, so that is left out. */
function askingLayout(lines: readonly string[], heading: number): Layout {
  const rows = lines.slice(heading + 1).filter((row) => !WAITING.test(row) && !row.startsWith("Press ctrl-s"));
  const isHeading = (row: string | undefined): boolean => /^ {4}\S/.test(row ?? "");
  const gap = rows.findIndex((row, at) => row === "" && !isHeading(rows[at + 1]));
  const end = heading >= 0 || isHeading(rows.find(Boolean)) ? Math.max(0, gap) : 0;
  const title = [lines[heading] ?? "", ...rows.slice(0, end).map((row) => row.trim())].join(" ").replace(/ ←\s*$/, "");
  const shown =
    heading < 0 || title.startsWith("  ? AskUserQuestion") ? [] : [title.replace(/^( {2}\? Shell) .*/, "$1")];
  const isQuestion = rows.some((row) => QUESTION_HINT.test(row));
  const several = isQuestion && rows.some((row) => /^ {3}[❯ ] \[.\] \d/.test(row));
  // Into the usual form: the tick after the number, and the field for words under its own name.
  const usual = (row: string): string =>
    row
      .replace(/^( {3}[❯ ] )(\[.\] )(\d+\. )/, "$1$3$2")
      .replace(/^( {3}❯ \d+\. (?:\[.\] )?)> ?/, "$1Type something...  ");
  return {
    ...NO_LAYOUT,
    transcript: lines.slice(0, Math.max(0, heading)),
    panel: [...shown, ...rows.slice(end).map((row) => (isQuestion ? usual(row) : row))],
    traits: { cut: heading < 0 && end === 0, ...(several && { tickKey: "Space", endKey: "Enter" }) },
  };
}

function panelLayout(lines: readonly string[]): Layout {
  const item = lastRow(lines, ITEM_START);
  const frame = lastRow(lines, /^ {0,3}╭─/);
  const isFramed = frame > item || lastRow(lines, /^ {0,3}╰─/) > item;
  if (ASKING.test(lines[item] ?? "") || (item < 0 && !isFramed && WAITING.test(lines.at(-1) ?? "")))
    return askingLayout(lines, item);
  if (isFramed) return framedLayout(lines, frame > item ? frame : -1);
  // Among several calls, the one that it asks about need not be the last.
  const asking = WAITING.test(lines.at(-1) ?? "") ? lastRow(lines, ASKING) : -1;
  if (asking >= 0) return askingLayout(lines, asking);
  const own = lines.slice(item + 1).filter((row) => /^ {0,3}\S/.test(row));
  // Its box is half drawn, and the spinner's "esc to cancel" would pass for a dialog's.
  const spinner = own.findIndex((row) => SPINNER.test(row));
  const rule = lastRow(own, RULE);
  if (spinner >= 0 && rule > spinner && PROMPT.test(own[rule + 1] ?? ">")) return NO_LAYOUT;
  return { ...NO_LAYOUT, transcript: lines.slice(0, item + 1), panel: own };
}

/** It suggests the next prompt inside its empty box, in the grey of the footer's hint and with the cursor at its start. */
function isSuggestion({ lines, colourAt }: Screen, row: number, footer: number): boolean {
  const hint = lines.findLastIndex((line, at) => at >= footer && GREY_HINT.test(line));
  const grey = hint < 0 ? "" : colourAt?.(hint, lines[hint]?.search(GREY_HINT) ?? 0);
  const text = lines[row] ?? "";
  return !!grey && !text.includes("\u200b") && colourAt?.(row, text.length - 1) === grey;
}

function layout(screen: Screen): Layout | null {
  if (endsInShellPrompt(screen.lines)) return null;
  const lines = withoutScrollBar(screen.lines);
  const bottom = lastRow(lines, RULE);
  const top = lastRow(lines, RULE, bottom);
  const sign = PROMPT.exec(lines[top + 1] ?? "")?.[0].trimEnd();
  if (top < 0 || sign === undefined || lastRow(lines, /^ {0,3}╰─|^ {2}\? .*←$/) > bottom) return panelLayout(lines);

  const shape = { start: top + 1, end: bottom, margin: sign.length + 1, placeholder: PLACEHOLDER, chrome: CURSOR };
  const typed = isSuggestion(screen, top + 1, bottom) ? "" : withoutCommandHint(readDraft(screen, shape));
  const above = lines.slice(0, top);
  const item = lastRow(above, ITEM_START);
  const spinner = above.findIndex((row, at) => at > item && SPINNER.test(row));
  const transcript = trimRows(spinner < 0 ? above : above.slice(0, spinner));
  return {
    transcript,
    notice: lastItem(transcript, ITEM_START),
    status: spinner < 0 ? [] : above.slice(spinner),
    // Shell mode and history search count as a draft: a prompt pasted there would not go to the model.
    draft: /[>*]/.test(sign) ? typed : `${sign}${typed}`,
    footer: lines.slice(bottom + 1),
    panel: null,
  };
}

export const qwenScreen: ScreenSpec = {
  layout,
  rules: [
    // A dialog that changes its trust stays drawn, though answered, until the new process has started.
    {
      id: "restarting",
      state: "working",
      region: "screen",
      match: /^ {0,3}Qwen Code is restarting to apply[^╭╰─]*$(?![\s\S])/m,
      // A tool's dialog has no frame, and its words are the model's.
      unless: /^ {3}↑\/↓: Navigate|^ {2}[⠀-⣿] Waiting/m,
      chore: true,
    },
    {
      id: "initializing",
      state: "working",
      region: "dialog",
      match: /(?:^|\n) {2}\S+ +Initializing\.{3}$/,
      chore: true,
    },
    // While a command of its own runs, its spinner can stand in the place of the box.
    {
      id: "command",
      state: "working",
      region: "dialog",
      match: /\(\d[^()]*esc to\s+cancel\)$/,
      unless: /^ {0,3}[›❯] /m,
      chore: true,
    },
    permissionRule(
      "permission-shell",
      "command",
      /^(?: {2}\? Shell\n)?((?: {4}.*\n|\n)*)(?: {3}\S.*\n|\n)*? {3}Allow execution of:/,
    ),
    permissionRule("permission-edit", "file", /^ {2}\? (?:WriteFile|Edit) +(?:Writing to )?([^:\n]+)/),
    // Its arguments are not drawn in full.
    {
      ...permissionRule("permission-tool", "tool", /^ {3}Allow\s+execution\s+of\s+MCP\s+tool\s+"([^"]+)"/m),
      cut: true,
    },
    dialogRule(
      "question",
      "question",
      /(?:^|\n\n) {3}(\S.*(?:\n {3}\S.*)*)\n\n {3}[❯ ] 1\. [\s\S]*\n {3}↑\/↓: Navigate/,
      "$1",
    ),
    dialogRule("question-scrolled", "question", /^ {3}↑\/↓: Navigate/m),
    dialogRule("permission", "permission", /^ {2}\? |^ {3}[› ] \d\. (?:Yes, allow once|No, suggest changes)/m),
    dialogRule("trust", "trust", /^ *(Do you trust .*)|1\. Trust folder/m, "$1"),
    dialogRule("dialog", "dialog", new RegExp(`${DIALOG_SIGN.source}|^ *╰─`, "im")),

    // A command of its own looks like a turn for a moment. Its hooks and its transcript tell of a real one.
    { id: "first-second", state: "working", region: "status", match: /\(0s ·/, chore: true },
    { id: "spinner", state: "working", region: "status", match: /\S/, also: [{ region: "title", match: /^◐/ }] },
    { id: "steer-hint", state: "working", region: "footer", match: /^ {2}Enter to steer\b/m },
    blockedTitle(/^✳/, { region: "dialog", match: /^/ }),
    { id: "loading", state: "working", region: "status", match: /\S/, chore: true },
    {
      id: "subagents",
      state: "working",
      region: "footer",
      match: /[·,] (\d+ local agents?)(?! paused)\b/,
      detail: "$1",
    },
    SETTLED_BOX,
  ],
  endings: [
    { outcome: "interrupted", match: /^ {2}(?:●\ufe0e? Request cancelled|- \S)/ },
    { outcome: "error", match: /^ {2}✕ \[(API Error[\s\S]*?)\]?(?:\s+\(Press\s+Ctrl\+Y[^)]*\))?$/ },
    { outcome: "finished", match: /^ {2}◆/ },
  ],
  background: [{ region: "footer", match: /· (\d+) (?:shell|monitor|workflow)s?\b/ }],
  modes: {
    plan: { region: "footer", match: /(?:^ {2}|· )plan mode\b/m },
    default: { region: "footer", match: /⏸ Ask permissions/ },
    "auto-edit": { region: "footer", match: /(?:^ {2}|· )auto-accept edits\b/m },
    auto: { region: "footer", match: /(?:^ {2}|· )Auto mode\b/m },
    yolo: { region: "footer", match: /(?:^ {2}|· )YOLO mode\b/m },
  },
  model: [{ region: "footer", match: /^ {2}➜ .*? · (?:git:\S+ · )?(?!git:)([\w./:-]+)(?: |$)/m }],
};
