import { DIALOG_SIGN, KEY_HINT } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastItem, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import { dialogRule, limitRule, PRESENT, permissionRule, type ScreenSpec } from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";

const RULE = /^──/;
const DIRECTORY = /^[~/]/;
// Earlier versions turn their spinner on a row of its own.
const SPINNER_ROW = /^ [⠀-⣿] (?:Working|Retrying|Compacting|Auto-compacting)\b.*\.\.\./;
// The directory, the usage and a row of extension statuses.
const MAX_FOOTER_ROWS = 3;

/** The editor has no margin, so a draft's own rules reach the left edge too. Only the editor's span its width. */
function ruleAbove(lines: readonly string[], bottom: number): number {
  const width = lines[bottom]?.length ?? 0;
  const isEdge = (row: string): boolean => RULE.test(row) && (row.length >= width || /^── [⠀-⣿]/.test(row));
  const top = lines.findLastIndex((row, at) => at < bottom && isEdge(row));
  return top >= 0 ? top : lastRow(lines, RULE, bottom);
}

/** Panels stand between the same two rules as the editor, but open with a blank row, a margin or a search line. */
function isPanel(inside: readonly string[]): boolean {
  if (inside[0] === ">" || inside[0]?.startsWith("> ")) return inside.some((row) => row.startsWith("→ "));
  const text = inside.join("\n").trimEnd();
  if (inside[0]?.startsWith(" ")) return text.startsWith(" Login to ") || KEY_HINT.test(inside.slice(-3).join("\n"));
  return inside[0] === "" && inside.length > 3 && (inside.at(-1) === "" || /^[→›> ]/m.test(text));
}

function layout(screen: Screen): Layout | null {
  const { lines } = screen;
  if (endsInShellPrompt(lines)) return null;
  const bottom = lastRow(lines, RULE);
  if (bottom < 0) return NO_LAYOUT;
  const top = ruleAbove(lines, bottom);
  const footer = lines.slice(bottom + 1);
  // A panel too tall for the pane loses its lower rule, and runs on into the footer.
  if (footer.length > MAX_FOOTER_ROWS && /^(?:>|$)/.test(footer[0] ?? "")) {
    const end = DIRECTORY.test(footer.at(-1) ?? "") ? -1 : footer.length;
    const panel = footer.slice(0, end);
    // With its cursor out of sight, whatever looks like a list is part of the text.
    const list = panel.some((row) => /^ ?[→›>] /.test(row)) ? {} : { list: { choices: [], start: panel.length } };
    return { ...NO_LAYOUT, transcript: lines.slice(0, bottom), panel, ...list, traits: { cut: "list" in list } };
  }

  const inside = lines.slice(top + 1, bottom);
  const above = trimRows(lines.slice(0, Math.max(0, top)));
  if (top < 0)
    return footer.length > 0 && DIALOG_SIGN.test(inside.slice(-4).join("\n"))
      ? { ...NO_LAYOUT, panel: inside, traits: { cut: true } }
      : NO_LAYOUT;
  // Only the editor scrolls, and its first row may then be any row of a draft.
  if (isPanel(inside) && !/↑ \d+ more/.test(lines[top] ?? "")) {
    return { ...NO_LAYOUT, transcript: above, panel: inside };
  }
  const spinning = SPINNER_ROW.test(above.at(-1) ?? "");
  const transcript = spinning ? above.slice(0, -1) : above;
  return {
    transcript,
    notice: lastItem(transcript, /^$/),
    status: [...above.slice(transcript.length), lines[top] ?? ""],
    // There is no placeholder, so the styles have nothing to add.
    draft: readDraft({ title: "", lines }, { start: top + 1, end: bottom, margin: 0 }),
    footer,
    panel: null,
  };
}

// Without the advice that follows every error.
const ERROR_TEXT = /([\s\S]+?)(?:\s+If this looks like a pi bug[\s\S]*)?$/.source;

export const piScreen: ScreenSpec = {
  layout,
  rules: [
    dialogRule("trust", "trust", /^ *Trust project folder\?/),
    permissionRule("permission-shell", "command", /^ *Allow bash\?\n+([\s\S]+)/),
    // It names the file, and not what would be written there.
    { ...permissionRule("permission-edit", "file", /^ *Allow (?:write|edit)\?\n+(.+(?:\n.+)*)/), cut: true },
    // Pi itself reports any extension's yes-or-no dialog as a permission.
    dialogRule("permission", "permission", /^[ →]+Yes\n[ →]+No$/m),
    dialogRule("question", "question", /^(.+(?:\n.+)*\?)\n\n/, "$1"),
    dialogRule("dialog", "dialog", DIALOG_SIGN),
    dialogRule("picker", "dialog", /\S\n+.*\S\n/),

    { id: "retrying", state: "working", region: "status", match: /(Retrying[^─(\n]*(?:\(\d[^─(\n]*)?)/, detail: "$1" },
    { id: "spinner", state: "working", region: "status", match: /[⠀-⣿]|Working|to cancel/ },
    limitRule(
      "usage-limit",
      "notice",
      new RegExp(`^ ?Error: (?=[\\s\\S]*(?:usage\\s+limit|UsageLimitError|hit\\s+your\\s+limit))${ERROR_TEXT}`, "i"),
    ),
    { id: "input-box", state: "idle", region: "input", match: PRESENT },
  ],
  endings: [
    {
      outcome: "interrupted",
      match: /^ ?(?:Operation aborted|Aborted after \d|Error: Retry failed[^:]*:\s+Retry\s+cancelled)/,
    },
    { outcome: "error", match: new RegExp(`^ ?Error: ${ERROR_TEXT}`) },
  ],
  model: [{ region: "footer", match: /%\/\S+.* {2}(?:\(\S+\) )?(?!unknown$)(\S+)(?: • .*)?$/m }],
};
