import { DIALOG_SIGN } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastItem, lastRow, NO_LAYOUT, readDraft } from "../../model/screen/rows.ts";
import { PRESENT, type ScreenSpec } from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";

const EDGE = /^ *┃/;

function layout(screen: Screen): Layout | null {
  const { lines } = screen;
  if (endsInShellPrompt(lines)) return null;
  const floating = lastRow(lines, /\S {3,}esc$/);
  if (floating >= 0) return { ...NO_LAYOUT, panel: lines.slice(floating) };
  const end = lastRow(lines, EDGE) + 1;
  let top = end;
  while (EDGE.test(lines[top - 1] ?? "")) top--;
  const transcript = lines.slice(0, top);
  if (!/^ *╹▀/.test(lines[end] ?? "")) {
    return { ...NO_LAYOUT, transcript, panel: lines.slice(top, end).map((row) => row.replace(EDGE, "")) };
  }
  const margin = (lines[end] ?? "").indexOf("╹") + 3;
  return {
    transcript,
    notice: lastItem(transcript, /^ *[▣┃]/),
    status: [],
    draft: readDraft(screen, { start: top + 1, end: end - 1, margin, placeholder: /^Ask anything(?:…|\.\.\.)/ }),
    footer: lines.slice(end + 1),
    panel: null,
  };
}

export const opencodeScreen: ScreenSpec = {
  layout,
  rules: [
    {
      id: "permission-shell",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *△ Permission required[\s\S]*?\n *\$ (.+)/,
      detail: "wants to run: $1",
    },
    {
      id: "permission-edit",
      state: "blocked",
      reason: "permission",
      region: "dialog",
      match: /^ *△ Permission required\n *→ Edit (.+)/,
      detail: "wants to edit: $1",
    },
    { id: "permission", state: "blocked", reason: "permission", region: "dialog", match: /^ *△ / },
    {
      id: "question",
      state: "blocked",
      reason: "question",
      region: "dialog",
      match: /^(.+)[\s\S]*esc dismiss/,
      detail: "$1",
    },
    { id: "picker", state: "blocked", reason: "dialog", region: "dialog", match: / {3}esc$/m },
    { id: "dialog", state: "blocked", reason: "dialog", region: "dialog", match: DIALOG_SIGN },
    { id: "progress-bar", state: "working", region: "footer", match: /[■⬝]{4}|esc interrupt/ },
    { id: "input-box", state: "idle", region: "input", match: PRESENT },
  ],
  endings: [
    { outcome: "interrupted", match: /^ *▣ .* · interrupted$/ },
    { outcome: "finished", match: /^ *▣ .* · [\d.]+m?s$/ },
  ],
};
