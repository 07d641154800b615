import { DIALOG_SIGN } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import { PRESENT, type ScreenSpec } from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";

// Drafts, replies and status lines are indented, so only Claude's own rules reach the left edge.
const RULE = /^─{3}/;
const PANEL_EDGE = /^(?:─{3}|▔{3})/;
const PROMPT = /^[❯>!](?: |$)/;
const ITEM_START = /^\S/;
const SPINNER = /^[·✢✳✶✻✽*∗] /;
const FINISHED = /^[✻✽✶✳✢*] \S+ for \d+[hms]\b[^…\n]*$/m;
const PLACEHOLDER = /^(?:Try ".*["…]|Press up to edit queued messages.*)$/;

/** Hints come and go on the row above the box, flush with its right end. */
function withoutHint(above: readonly string[], width: number): string[] {
  const row = above.at(-1) ?? "";
  const isHint = /^ {2,}[^\s⎿]/.test(row) && (row.length >= width - 3 || /^ {12}/.test(row));
  return trimRows(isHint ? above.slice(0, -1) : above);
}

function boxLayout(screen: Screen, top: number, bottom: number): Layout {
  const { lines } = screen;
  const above = withoutHint(lines.slice(0, top), lines[bottom]?.length ?? 0);
  const last = lastRow(above, ITEM_START);
  const item = above[last] ?? "";
  const finished = FINISHED.test(item);
  const live = SPINNER.test(item) && !finished;
  // The finish marker belongs to the item before it, which may be an error or a limit.
  const noticeStart = finished ? lastRow(above, ITEM_START, last) : last;
  const typed = readDraft(screen, { start: top + 1, end: bottom, margin: 2, placeholder: PLACEHOLDER });
  return {
    transcript: live ? above.slice(0, last) : above,
    notice: above.slice(Math.max(0, noticeStart)),
    status: live ? above.slice(last) : [],
    draft: lines[top + 1]?.startsWith("!") ? `!${typed}` : typed,
    footer: lines.slice(bottom + 1),
    panel: null,
  };
}

function layout(screen: Screen): Layout | null {
  const { lines } = screen;
  if (endsInShellPrompt(lines)) return null;
  const bottom = lastRow(lines, PANEL_EDGE);
  const top = lastRow(lines, RULE, bottom);
  if (top >= 0 && RULE.test(lines[bottom] ?? "") && PROMPT.test(lines[top + 1] ?? "")) {
    return boxLayout(screen, top, bottom);
  }
  return { ...NO_LAYOUT, transcript: lines.slice(0, Math.max(0, bottom)), panel: lines.slice(bottom + 1) };
}

export const claudeScreen: ScreenSpec = {
  layout,
  rules: [
    {
      id: "trust",
      state: "blocked",
      reason: "trust",
      region: "dialog",
      match: /^ *(Trust this folder\?|Do you trust the files in this folder\?)|Yes, I trust this folder/m,
      detail: "$1",
    },
    {
      id: "permission-shell",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *Bash command[^╌]*╌+\n([^╌]+)╌/,
      detail: "wants to run: $1",
    },
    {
      id: "permission-edit",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *Do you want to (?:create|overwrite|make this edit to)\s([^?]+)\?/m,
      detail: "wants to edit: $1",
    },
    {
      id: "permission",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *Do you want to (?:proceed|allow)/m,
    },
    {
      id: "question",
      state: "blocked",
      reason: "question",
      region: "dialog",
      match: /^ *(?:Ask ·|[←☐☒]).*\n+([\s\S]*?)\n[ ❯]*1\. /,
      detail: "$1",
    },
    { id: "dialog", state: "blocked", reason: "dialog", region: "dialog", match: DIALOG_SIGN },
    { id: "retrying", state: "working", region: "status", match: /^. (.*\bretrying\b.*)/i, detail: "$1" },
    { id: "spinner", state: "working", region: "status", match: /…|\.\.\.|^. Waiting for|esc to interrupt/ },
    { id: "interrupt-hint", state: "working", region: "footer", match: /esc to interrupt/i },
    {
      id: "usage-limit",
      state: "blocked",
      reason: "usage-limit",
      region: "notice",
      match:
        /^(?: *⎿ +|[∷●] )?((?:You['’]ve hit your .*limit|Claude (?:AI )?usage limit reached|\S+ limit reached).*(?:\n.+)*)/m,
      detail: "$1",
    },
    { id: "input-box-no-hint", state: "idle", region: "input", match: /./, weak: true },
    { id: "input-box", state: "idle", region: "input", match: PRESENT },
  ],
  endings: [
    { outcome: "interrupted", match: /^(?:∷| *⎿) +Interrupted\b/m },
    { outcome: "error", match: /^(?:∷| *⎿) +(API Error.*(?:\n.+)*)/m },
    { outcome: "finished", match: FINISHED },
  ],
};
