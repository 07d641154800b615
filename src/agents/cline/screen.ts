import { endsInShellPrompt, lastItem, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import { dialogRule, PRESENT, permissionRule, type ScreenSpec } from "../../model/screen/rules.ts";
import type { Choice, Layout, Screen } from "../../model/screen/types.ts";
import { overlayIn } from "./overlay.ts";

// An item's sign stands in the second column, and its text from the fourth on. So nothing that a reply quotes matches these.
const ITEM = /^ [^\s│╭╰]/;
const SPINNER = /^ [⠀-⣿](?: |$)/;
const HEADING = /^ Cline (?:needs permission|is asking a question)$/;
const SCROLL_BAR = / +[▀▄█]$/;
const BUTTONS = /^ {2}\[y\] Approve +\[n\] Deny$/;
const MODEL_ROW = /[○●] Plan [○●] Act \(Tab\)$/;
const FOOTER_END = /Auto-approve all (?:en|dis)abled\b/;
const MAX_FOOTER_ROWS = 6;
const PLACEHOLDER = /^(?:Ask anything\.\.\.|What can I do for you\?|Plan something\.\.\.)$/;
/** The marker of a long paste opens with its first words. */
const PASTE_MARKER = /\[[\s\S]{0,60}?\.\s*\.\s*\.\s+Pasted\s+\+\s*(\d+)\s+lines(?:\s+#\d+)?\s*\]/g;

type Panel = Pick<Layout, "panel" | "list" | "traits">;

/** It shows its selection by colour alone, so each choice is given by its letter. It leaves out what does not fit, with no sign. */
function permissionPanel(rows: string[], buttons: number): Panel {
  const choices = ["Approve", "Deny"].map((label, index) => ({ label, number: index + 1, selected: null }));
  const asked = rows.slice(0, buttons).filter(Boolean);
  // Each of several commands has its own sign.
  const first = asked.findIndex((row) => row.startsWith("   $ "));
  const plain = asked.map((row, at) => (at > first && first >= 0 ? row.replace(/^ {3}\$ /, " ") : row));
  return {
    panel: [...plain.map((row, at) => (at === first ? row.trimStart() : row.slice(1))), "[y] Approve   [n] Deny"],
    list: { choices, start: plain.length },
    traits: { cut: true, keys: { 1: "y", 2: "n" } },
  };
}

/**
 * Its field for words takes keys and no paste, and a "y" among them would approve any dialog that took its place.
 * So that is no choice: words dismiss the question, and follow as a prompt.
 */
function questionPanel(rows: string[], width: number): Panel {
  const start = lastRow(rows, /^(?! {2}[> ] \S)/) + 1;
  const choices: Choice[] = [];
  for (const [at, row] of rows.entries()) {
    if (at < start) continue;
    const [label, selected, last] = [row.slice(4), row[2] === ">", choices.at(-1)];
    const wouldHaveFitted = (rows[at - 1]?.length ?? 0) + 1 + (label.split(" ", 1)[0]?.length ?? 0) <= width;
    if (last && !selected && !wouldHaveFitted && !label.startsWith("Type a response")) last.label += ` ${label}`;
    else choices.push({ label, number: null, selected });
  }
  const field = /^Type a response|\|$/.test(choices.at(-1)?.label ?? "") ? choices.pop() : undefined;
  return {
    panel: rows.map((row) => row.slice(1)),
    list: { choices, start },
    traits: { scrolls: !field, ...(field?.selected && { onEndRow: true }) },
  };
}

function layout(screen: Screen): Layout | null {
  if (endsInShellPrompt(screen.lines)) return null;
  const lines = screen.lines.map((row) => row.replace(SCROLL_BAR, ""));
  const overlay = overlayIn(lines);
  if (overlay) return { ...NO_LAYOUT, panel: overlay };
  const end = lastRow(lines, MODEL_ROW);
  const footer = lines.slice(end);
  if (end < 0 || footer.length > MAX_FOOTER_ROWS || !FOOTER_END.test(footer.at(-1) ?? "")) return NO_LAYOUT;

  const rows = lines.slice(0, lastRow(lines, /\S/, end) + 1);
  // Before its first prompt the box stands in the middle of the screen.
  const left = (footer[0]?.search(/\S/) ?? 1) - 1;
  const rule = new RegExp(`^ {${left}}─{10,}$`);
  const bottom = rows.length - 1;
  if (!rule.test(rows[bottom] ?? "")) {
    const top = lastRow(rows, HEADING);
    const inside = rows.slice(Math.max(0, top));
    const buttons = lastRow(inside, BUTTONS);
    if (top < 0 && buttons < 0) return NO_LAYOUT;
    const isQuestion = inside[0] === " Cline is asking a question";
    const width = (footer[0]?.length ?? 0) - 1;
    // In a short pane the buttons can be drawn over the request.
    const panel = isQuestion
      ? questionPanel(inside, width)
      : permissionPanel(inside, buttons < 0 ? inside.length : buttons);
    return { ...NO_LAYOUT, transcript: rows.slice(0, Math.max(0, top)), ...panel };
  }

  const top = lastRow(rows, rule, bottom);
  if (top < 0 || rows[top + 1]?.[left] !== "❯") return NO_LAYOUT;
  const shape = { start: top + 1, end: bottom, margin: left + 2, placeholder: PLACEHOLDER };
  // Queued prompts and completions stand in boxes of their own.
  const transcript = left > 0 ? [] : trimRows(rows.slice(0, top).filter((row) => !/^[│╭╰]/.test(row)));
  return {
    transcript: transcript.filter((row) => !row.endsWith(" Thinking... (esc to cancel)") || !SPINNER.test(row)),
    notice: lastItem(transcript, ITEM),
    status: transcript
      .slice(lastRow(transcript, /^ ❯ (?!\[(?:steer|queued)\])/) + 1)
      .filter((row) => SPINNER.test(row)),
    draft: readDraft({ title: "", lines }, shape).replace(PASTE_MARKER, "[Pasted +$1 lines]"),
    footer: footer.map((row) => row.slice(left)),
    panel: null,
  };
}

const ASKS = "^(?:Cline needs permission\\n)?(?:Approve tool call\\?\\n)?";

export const clineScreen: ScreenSpec = {
  layout,
  rules: [
    permissionRule("permission-shell", "command", new RegExp(`${ASKS}run_commands\\n\\$ ([\\s\\S]+)`)),
    permissionRule("permission-edit", "file", new RegExp(`${ASKS}(?:editor|apply_patch)\\n +(.+)`)),
    permissionRule("permission-tool", "tool", /^Cline needs permission\nApprove tool call\?\n(\S+)$/m),
    dialogRule("permission", "permission", /\[y\] Approve {3}\[n\] Deny$/),
    dialogRule("question", "question", /^Cline is asking a question\n+(\S.*(?:\n\S.*)*)?/, "$1"),
    dialogRule("dialog", "dialog", /\S/),

    { id: "spinner", state: "working", region: "status", match: /\S/ },
    // A reply's spinner stands before its first line, and scrolls away with that.
    { id: "long-reply", state: "idle", region: "notice", match: /^ {2}/, weak: true },
    { id: "input-box", state: "idle", region: "input", match: PRESENT },
  ],
  endings: [
    { outcome: "error", match: /^ \* ?Error: ([\s\S]+)/ },
    { outcome: "interrupted", match: /^ ❯ / },
  ],
  model: [{ region: "footer", match: /^ (\S.*?)(?<!\.\.\.)(?: [█░▓▒]+)? \([\d,]+/ }],
  modes: {
    ask: { region: "footer", match: /Auto-approve all disabled/ },
    "auto-approve": { region: "footer", match: /Auto-approve all enabled/ },
  },
};
