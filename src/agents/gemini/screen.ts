import { DIALOG_SIGN } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastItem, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import { PRESENT, type ScreenSpec } from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";

const PLACEHOLDER = /^Type your (?:message or @path\/to\/file|shell command)$/;

function layout(screen: Screen): Layout | null {
  const { lines } = screen;
  if (endsInShellPrompt(lines)) return null;
  const bottom = lastRow(lines, /^▀{3}/);
  const top = lastRow(lines, /^▄{3}/, bottom);
  if (lastRow(lines, /^ ?╰─/) > bottom) {
    const start = lastRow(lines, /^ ?╭─/);
    const panel = lines.slice(start + 1).map((row) => row.replace(/^ ?│|│$/g, "").trimEnd());
    return { ...NO_LAYOUT, transcript: lines.slice(0, Math.max(0, start)), panel };
  }
  if (top < 0) return NO_LAYOUT;
  const rule = lastRow(lines, /^─{3}/, top);
  const above = trimRows(lines.slice(0, rule < 0 ? top : rule));
  const live = /^ \S|\? for shortcuts$/.test(above.at(-1) ?? "");
  const transcript = live ? above.slice(0, -1) : above;
  return {
    transcript,
    notice: lastItem(transcript, /^\S/),
    status: live ? above.slice(-1) : [],
    draft: readDraft(screen, { start: top + 1, end: bottom, margin: 3, placeholder: PLACEHOLDER }),
    footer: lines.slice(bottom + 1),
    panel: null,
  };
}

export const geminiScreen: ScreenSpec = {
  layout,
  rules: [
    { id: "trust", state: "blocked", reason: "trust", region: "dialog", match: /^ *Do you trust /m },
    {
      id: "permission-shell",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *\? Shell +(.+)/,
      detail: "wants to run: $1",
    },
    {
      id: "permission-edit",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *\? (?:WriteFile|Edit) +(?:Writing to )?([^:\n]+)/,
      detail: "wants to edit: $1",
    },
    { id: "permission", state: "blocked", reason: "permission", region: "dialog", match: /1\. Allow once/ },
    {
      id: "question",
      state: "blocked",
      reason: "question",
      region: "dialog",
      match: /^ *Answer Questions\n+(.+(?:\n.+)*)/,
      detail: "$1",
    },
    { id: "dialog", state: "blocked", reason: "dialog", region: "dialog", match: DIALOG_SIGN },
    { id: "spinner", state: "working", region: "status", match: /[⠀-⣿]|esc to cancel/ },
    { id: "title-working", state: "working", region: "title", match: /^✦/ },
    { id: "input-box", state: "idle", region: "input", match: PRESENT },
  ],
  endings: [
    { outcome: "interrupted", match: /^ℹ +Request cancelled/ },
    { outcome: "error", match: /^(?:✕|ℹ(?= This request failed)) ([\s\S]+)/ },
    { outcome: "finished", match: /^✦ / },
  ],
};
