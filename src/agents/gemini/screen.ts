import { DIALOG_SIGN, submitOnly } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import {
  blockedTitle,
  dialogRule,
  limitRule,
  PRESENT,
  permissionRule,
  type ScreenSpec,
} from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";
import { screenReaderLayout } from "./screen-reader.ts";

const RULE = /^─{3}/;
// Without colours, rules take the place of the bars.
const BOX_TOP = /^[▄─]{3}/;
const BOX_BOTTOM = /^[▀─]{3}/;
const FRAME_TOP = /^ ?╭─/;
const FRAME_ROW = /^ ?[│╰]/;
const ITEM_START = /^(?:[✦ℹ✕⚠] |[▀╭])/;
const PROMPT = /^ ?(?:[>!*]|\(r:\))(?: |$)/;
const PLACEHOLDER =
  /^(?:Type your (?:message|shell command)(?: or @\S*)?|Press '(?:i|Esc)' for (?:INSERT|NORMAL) mode.*)$/;
// Replies are indented by two columns and the spinner by one. The hint may be drawn over the spinner.
const STATUS = /^ \S|^[⠀-⣿?]|(?:\? for shortcuts|press tab twice for more)$/;
// With its spinner switched off, the status is indented as a reply is. But no reply touches the rule above the box.
const BARE_STATUS = /^ {2}\S.*\(esc to cancel, \d/;
// The rows from the rule above the box down to the box: the approval mode, and counts of files and skills.
const MAX_MODE_ROWS = 6;

function panelLayout(lines: readonly string[]): Layout {
  const frame = lastRow(lines, FRAME_TOP);
  const item = lastRow(lines, /^(?:[✦ℹ✕⚠] |▀)/);
  if (lastRow(lines, FRAME_ROW) > item) {
    const start = Math.max(frame, item);
    const panel = lines.slice(start + 1).map((row) => row.replace(/^ ?│|│$/g, "").trimEnd());
    const isReview = panel.some((row) => /^ *Review your answers:$/.test(row));
    return {
      ...NO_LAYOUT,
      transcript: lines.slice(0, Math.max(0, start)),
      panel,
      ...(isReview && { list: submitOnly(lastRow(panel, /^ *Enter to submit/)) }),
      traits: { cut: frame < item || frame < 0 },
    };
  }
  // The session browser has no frame. Rows under a reply's mark are that reply, whatever they say.
  if (lines[item]?.startsWith("✦")) return NO_LAYOUT;
  return { ...NO_LAYOUT, transcript: lines.slice(0, item + 1), panel: lines.slice(item + 1) };
}

/** An error is followed by a general hint, which says less than the error does. */
function lastNotice(transcript: readonly string[]): string[] {
  const item = lastRow(transcript, ITEM_START);
  const before = lastRow(transcript, ITEM_START, item);
  const explains = transcript[before]?.startsWith("✕") && transcript[item]?.startsWith("ℹ This request failed");
  return trimRows(transcript.slice(Math.max(0, explains ? before : item)));
}

/** In its alternate screen, a scroll bar runs down the last column. */
function withoutScrollBar(screen: Screen): Screen {
  if (!screen.lines.some((row) => /^(?: {20,}|╭─+╮|│.*│|[▄▀]{20,})█$/.test(row))) return screen;
  const bare = (row: string): string => row.replace(/█$|(?<=[ │╮╯])[▄▀]$/, "").trimEnd();
  return { ...screen, lines: screen.lines.map(bare), solidLines: screen.solidLines?.map(bare) };
}

/** The dialog that made it restart stays drawn above the new process, and is the last frame whenever that hides its box. */
function withoutAnsweredDialog(screen: Screen): Screen {
  const end = lastRow(screen.lines, /^ ?Gemini CLI is restarting to apply/);
  if (end < 0 || !screen.lines[lastRow(screen.lines, /\S/, end)]?.endsWith("╯")) return screen;
  const start = lastRow(screen.lines, FRAME_TOP, end);
  return { ...screen, lines: screen.lines.map((row, at) => (at >= start && at < end ? "" : row)) };
}

function layout(captured: Screen): Layout | null {
  const screen = withoutAnsweredDialog(withoutScrollBar(captured));
  const { lines } = screen;
  if (endsInShellPrompt(lines)) return null;
  const spoken = screenReaderLayout(screen);
  if (spoken) return spoken;
  const bottom = lastRow(lines, BOX_BOTTOM);
  const top = lastRow(lines, BOX_TOP, bottom);
  const sign = PROMPT.exec(lines[top + 1] ?? "")?.[0].trimEnd();
  if (top < 0 || sign === undefined || lastRow(lines, FRAME_ROW) > bottom) return panelLayout(lines);

  // Past prompts have the same bars, but neither the rule above, a placeholder, nor a footer right beneath.
  const rule = lastRow(lines, RULE, top);
  const hasRule = rule >= 0 && top - rule <= MAX_MODE_ROWS && lastRow(lines, ITEM_START, top) < rule;
  const typed = readDraft(screen, { start: top + 1, end: bottom, margin: sign.length + 1, placeholder: PLACEHOLDER });
  const hasFooter = /^ ?[\w~/]/.test(lines[bottom + 1] ?? "");
  // The minimal view has none of those around a draft: there the title or the status row vouches for the box.
  const isMinimal = bottom === lines.length - 1 && (screen.title.startsWith("◇") || STATUS.test(lines[top - 1] ?? ""));
  if (!hasRule && typed !== "" && !hasFooter && !isMinimal) return panelLayout(lines);

  const above = trimRows(lines.slice(0, hasRule ? rule : top));
  let start = above.length;
  if (hasRule && BARE_STATUS.test(lines[rule - 1] ?? "")) start--;
  while (STATUS.test(above[start - 1] ?? "")) start--;
  return {
    transcript: above.slice(0, start),
    notice: lastNotice(above.slice(0, start)),
    status: [...above.slice(start), ...(hasRule ? lines.slice(rule + 1, top) : [])],
    // Shell mode and history search count as a draft: a prompt pasted there would not go to the model.
    draft: /[>*]/.test(sign) ? typed : `${sign.trim()}${typed}`,
    blankRows: bottom - 1 - lastRow(lines, /\S/, bottom),
    footer: lines.slice(bottom + 1),
    panel: null,
  };
}

const LIMIT_WORDING = /Usage limit reached|You have (?:exhausted|reached) your (?:daily|capacity)/;
const NO_IDLE_HINT = { region: "status", match: PRESENT, unless: /^ *\? for shortcuts$/m } as const;

const SPINNER = /[⠀-⣿]|\(esc to cancel|^\? for shortcuts\S|^\? for shortcuts +\S/m;

export const geminiScreen: ScreenSpec = {
  layout,
  rules: [
    // A dialog that changes its trust stays drawn, though answered, until the new process has started.
    {
      id: "restarting",
      state: "working",
      region: "screen",
      match: /╯\n\s*Gemini CLI is restarting to apply[^╭╰▄▀─]*$/,
      chore: true,
    },
    // It has no input box meanwhile.
    {
      id: "resuming",
      state: "working",
      region: "screen",
      match: /(?:^|\n) ?[⠀-⣿] Resuming session\.\.\.[^╭╰▄▀✦]*$/,
      chore: true,
    },
    permissionRule("permission-shell", "command", /^ *\? +Shell [\s\S]*?\n *╭─+╮\n((?: *│.*\n)+) *╰/),
    // With no box around it, a command cannot be told from the description before it.
    permissionRule("permission-shell-plain", "command", /^ *\? +Shell +([\s\S]+?)(?:\n *Allow\s+execution\s+of.*)?$/),
    permissionRule("permission-shell-tall", "command", /^((?: *│.*\n)*)(?: *╰.*\n)? *Allow\s+execution\s+of\s+\[Shell/),
    permissionRule("permission-edit", "file", /^ *\? +(?:WriteFile|Edit) +(?:Writing to )?([^:\n]+)/),
    // Its arguments are folded away.
    { ...permissionRule("permission-tool", "tool", /execution\s+of\s+MCP\s+tool\s+"([^"]+)"/), cut: true },
    dialogRule(
      "question",
      "question",
      /^ *(?:Answer Questions\n+(?: *←.*\n+)?|←.*Review →\n+)(.+(?:\n(?![ ●]*1\. ).+)*)/,
      "$1",
    ),
    dialogRule(
      "permission",
      "permission",
      /1\. (?:Yes, a|A)llow once|^ *(?:Allow execution of|Apply this change\?|Ready to start implementation\?)/m,
    ),
    dialogRule("question-untitled", "question", /Enter a custom value|to switch\squestions/),
    dialogRule("trust", "trust", /^ *(Do you trust .*)|1\. Trust folder/m, "$1"),
    dialogRule(
      "usage-limit-dialog",
      "usage-limit",
      new RegExp(`^ *((?:${LIMIT_WORDING.source}).*(?:\\n(?! */|[ ●]*1\\. ).+)*)`),
      "$1",
    ),
    dialogRule("dialog", "dialog", DIALOG_SIGN),
    {
      id: "shell-input",
      state: "blocked",
      reason: "question",
      region: "status",
      match: /(Shell awaiting input)/i,
      detail: "$1",
    },

    {
      id: "retrying",
      state: "working",
      region: "status",
      match: /^ ?[⠀-⣿] (.*(?:Retrying|Trying to reach).*?)(?: \(esc.*)?$/m,
      detail: "$1",
    },
    // Start-up hooks and a conversation being loaded turn the same spinner, under a title that still says Ready.
    {
      id: "loading",
      state: "working",
      region: "status",
      match: SPINNER,
      unless: /\(esc to cancel/,
      also: [{ region: "title", match: /^◇/ }],
      chore: true,
    },
    { id: "spinner", state: "working", region: "status", match: SPINNER },
    limitRule(
      "usage-limit",
      "notice",
      new RegExp(`^[✕ℹ⚠] +(?:\\[API Error:\\s+)?((?:${LIMIT_WORDING.source})[^\\]\\n]*(?:\\n[^\\]\\n]+)*)`),
    ),
    blockedTitle(/^✋/, { region: "dialog", match: /\S/ }),
    {
      id: "title-working",
      state: "working",
      region: "title",
      match: /^[✦⏲]/,
      also: [NO_IDLE_HINT, { region: "notice", match: /^[▀╭✦ ]/ }],
    },
    { id: "input-box", state: "idle", region: "input", match: PRESENT },
  ],
  endings: [
    { outcome: "interrupted", match: /^ℹ +Request cancelled/ },
    { outcome: "error", match: /^✕ +\[(API Error[\s\S]*?)\]?(?:\n\n|$)/ },
    { outcome: "error", match: /^ℹ +(This request failed)/m },
    { outcome: "finished", match: /^✦ / },
  ],
  background: [{ region: "status", match: /(\d+) Background process/ }],
  modes: {
    plan: { region: "status", match: /^ *plan\b/m },
    default: { region: "status", match: /^ *\S+ to (accept edits|plan)\b/m },
    auto_edit: { region: "status", match: /^ *(auto-)?accept(ing)? edits\b/m },
    yolo: { region: "status", match: /^ *YOLO\b/m },
  },
  model: [{ region: "footer", match: /\b(gemini-[\w.-]+)(?: |$)/m }],
};
