import { DIALOG_SIGN } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastItem, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import { PRESENT, type ScreenSpec } from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";

const RULE = /^─{3}/;
const PROMPT = /^[›!»](?: |$)/;
const ITEM_START = /^\S/;
const STATUS = /^(?:[•◦] )?\S.*\((?:\d+[hm] )*\d+s • /;
const PLACEHOLDER = /^Ask Codex to do anything$/;
const HEADING = /^ {2}(?:Would you like to |Question \d+\/\d+)/;

function layout(screen: Screen): Layout | null {
  const { lines } = screen;
  if (endsInShellPrompt(lines)) return null;
  const bottom = lastRow(lines, RULE);
  const top = lastRow(lines, RULE, bottom);
  if (top < 0 || !PROMPT.test(lines[top + 1] ?? "")) {
    const start = Math.max(0, lastRow(lines, HEADING));
    return { ...NO_LAYOUT, transcript: lines.slice(0, start), panel: lines.slice(start) };
  }
  const above = trimRows(lines.slice(0, top));
  const last = lastRow(above, ITEM_START);
  const live = STATUS.test(above[last] ?? "");
  const transcript = live ? above.slice(0, last) : above;
  return {
    transcript,
    notice: lastItem(transcript, ITEM_START),
    status: live ? above.slice(last) : [],
    draft: readDraft(screen, { start: top + 1, end: bottom, margin: 2, placeholder: PLACEHOLDER }),
    footer: lines.slice(bottom + 1),
    panel: null,
  };
}

export const codexScreen: ScreenSpec = {
  layout,
  rules: [
    {
      id: "permission-shell",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *Would you like to run[\s\S]*?\n *\$ (.+(?:\n.+)*)/,
      detail: "wants to run: $1",
    },
    {
      id: "permission-edit",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *Would you like to make[\s\S]*?Destination:\s+(?:\S*\/)?(.+)/,
      detail: "wants to edit: $1",
    },
    { id: "permission", state: "blocked", reason: "permission", region: "dialog", match: /^ *Would you like to / },
    {
      id: "question",
      state: "blocked",
      reason: "question",
      region: "dialog",
      match: /^ *Question \d+\/\d+.*\n(.+(?:\n.+)*)/,
      detail: "$1",
    },
    {
      id: "trust",
      state: "blocked",
      reason: "trust",
      region: "dialog",
      match: /^ *(Trust this folder\?|Hooks need review|Do you trust the contents)/m,
      detail: "$1",
    },
    { id: "dialog", state: "blocked", reason: "dialog", region: "dialog", match: DIALOG_SIGN },
    { id: "retrying", state: "working", region: "status", match: /(Reconnecting[^(]*)/, detail: "$1" },
    { id: "spinner", state: "working", region: "status", match: /\S/ },
    { id: "interrupt-hint", state: "working", region: "footer", match: /esc to interrupt|tab to queue/ },
    {
      id: "usage-limit",
      state: "blocked",
      reason: "usage-limit",
      region: "notice",
      match: /^■ (You['’]ve hit your usage limit[\s\S]*)/,
      detail: "$1",
    },
    { id: "title-working", state: "working", region: "title", match: /^[⠀-⣿]/ },
    { id: "input-box", state: "idle", region: "input", match: PRESENT },
  ],
  endings: [
    { outcome: "interrupted", match: /^■ Conversation interrupted/ },
    { outcome: "error", match: /^■ ([\s\S]+)/ },
    { outcome: "finished", match: /Worked for .*$/ },
  ],
};
