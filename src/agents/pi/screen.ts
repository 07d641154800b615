import { DIALOG_SIGN, KEY_HINT } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastItem, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import { PRESENT, type ScreenSpec } from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";

const RULE = /^──/;

function layout(screen: Screen): Layout | null {
  const { lines } = screen;
  if (endsInShellPrompt(lines)) return null;
  const bottom = lastRow(lines, RULE);
  const top = lastRow(lines, RULE, bottom);
  const inside = lines.slice(top + 1, Math.max(0, bottom));
  const transcript = trimRows(lines.slice(0, Math.max(0, top)));
  if (top < 0 || (inside[0] === "" && KEY_HINT.test(inside.join("\n"))))
    return { ...NO_LAYOUT, transcript, panel: inside };
  return {
    transcript,
    notice: lastItem(transcript, /^$/),
    status: lines.slice(top, top + 1),
    draft: readDraft(screen, { start: top + 1, end: bottom, margin: 0 }),
    footer: lines.slice(bottom + 1),
    panel: null,
  };
}

export const piScreen: ScreenSpec = {
  layout,
  rules: [
    { id: "trust", state: "blocked", reason: "trust", region: "dialog", match: /^ *Trust project folder\?/ },
    {
      id: "permission-shell",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *Allow bash\?\n(.+(?:\n.+)*)/,
      detail: "wants to run: $1",
    },
    {
      id: "permission-edit",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *Allow (?:write|edit)\?\n(.+(?:\n.+)*)/,
      detail: "wants to edit: $1",
    },
    {
      id: "question",
      state: "blocked",
      reason: "question",
      region: "dialog",
      match: /^(.+(?:\n.+)*\?)\n\n/,
      detail: "$1",
    },
    { id: "dialog", state: "blocked", reason: "dialog", region: "dialog", match: DIALOG_SIGN },
    { id: "retrying", state: "working", region: "status", match: /(Retrying[^─]*)/, detail: "$1" },
    { id: "spinner", state: "working", region: "status", match: /[⠀-⣿]|Working/ },
    { id: "input-box", state: "idle", region: "input", match: PRESENT },
  ],
  endings: [
    { outcome: "interrupted", match: /^ *Operation aborted/ },
    { outcome: "error", match: /^ *Error: ([\s\S]+)/ },
  ],
};
