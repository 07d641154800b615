import { endsInShellPrompt, lastRow, NO_LAYOUT, trimRows } from "../../model/screen/rows.ts";
import { dialogRule, PRESENT, permissionRule, type ScreenSpec } from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";
import { dialogLayout } from "./dialogs.ts";

const LATER_ROW = /^ :::(?: |$)/;
const FIRST_ROW = /^(?: {3}>| {2}!)(?: |$)/;
const EDITOR_MARGIN = 5;
/** The keys take one row, or a table after Ctrl-G. */
const MAX_FOOTER_ROWS = 8;
const ATTACHMENTS = /^ {1,3}[≡■] +\S/;
const BUSY_PLACEHOLDER = /^(?:Working!|(?:Working|Br+|Pr+|Processing|Thinking)\.\.\.)$/;
const PLACEHOLDER = /^(?:Ready(?:[!?]|\.\.\.| for instructions)|Yolo mode!)$/;
// It offers "/" for its commands only while nothing is typed.
const TYPED_HINT = /(?:^|•) ctrl\+p +commands/;
const ENDING = /^ {3}(?:◇ |Canceled$| ERROR )|^ │/;

/** The rows without the sidebar of a wide pane, which begins with the logo. */
function mainColumn(lines: readonly string[]): readonly string[] {
  const logo = lines.map((row) => row.search(/(?<= {2})Charm™ +\S+$/)).find((column) => column > 60);
  return logo ? lines.map((row) => row.slice(0, logo - 1).trimEnd()) : lines;
}

function layout(screen: Screen): Layout | null {
  if (endsInShellPrompt(screen.lines)) return null;
  const dialog = dialogLayout(screen);
  if (dialog) return dialog;
  const lines = mainColumn(screen.lines);
  const end = lastRow(lines, LATER_ROW) + 1;
  const footer = trimRows(screen.lines.slice(end));
  if (end === 0 || footer.length === 0 || footer.length > MAX_FOOTER_ROWS) return NO_LAYOUT;
  let start = end - 1;
  while (LATER_ROW.test(lines[start - 1] ?? "")) start--;
  const hasFirst = FIRST_ROW.test(lines[start - 1] ?? "");
  if (hasFirst) start--;

  const shown = lines.slice(start, end).map((row) => row.slice(EDITOR_MARGIN));
  const text = shown.join("\n").trimEnd();
  const isBusy = BUSY_PLACEHOLDER.test(text);
  const isEmpty = (isBusy || PLACEHOLDER.test(text)) && !TYPED_HINT.test(footer[0] ?? "");
  const attached = ATTACHMENTS.test(lines[start - 1] ?? "") ? `${lines[start - 1]?.trim()}\n` : "";
  const transcript = trimRows(lines.slice(0, start).filter((row) => !/^ {2}Charm™ CRUSH/.test(row)));
  // An empty editor always has a placeholder, so a blank one holds blanks.
  const draft = `${attached}${isEmpty ? "" : text || "\n"}`;
  return {
    transcript,
    notice: transcript.slice(Math.max(0, lastRow(transcript, ENDING))),
    status: [lines[start]?.startsWith("  !") ? "yolo" : hasFirst ? "asks" : "", isEmpty && isBusy ? text : ""],
    // With the focus on the chat, a paste goes nowhere and letters are commands.
    draft: /\btab +focus editor/.test(footer[0] ?? "") ? null : draft,
    footer,
    panel: null,
  };
}

const CANCEL_HINT = "esc (?:cancel|press again|clear queue)";
const KEYS_ROW = /^ (?:tab +focus|(?:\/ or )?ctrl\+p)/;

export const crushScreen: ScreenSpec = {
  layout,
  rules: [
    permissionRule("permission-shell", "command", /^Permission Required\n+Tool bash(?:\n.+)*\n*([\s\S]*)/),
    permissionRule(
      "permission-edit",
      "file",
      /^Permission Required\n+Tool (?:write|\w*edit)\n(?:.+\n)*?File (?:.*\/)?(.+)/,
    ),
    permissionRule("permission-tool", "tool", /^Permission Required\n+Tool (.+)/),
    dialogRule("permission", "permission", /^Permission Required/),
    dialogRule("dialog", "dialog", PRESENT),

    { id: "cancel-hint", state: "working", region: "footer", match: new RegExp(`^ ${CANCEL_HINT}`) },
    // A notice takes the place of the keys for a few seconds.
    {
      id: "busy-placeholder",
      state: "working",
      region: "status",
      match: /\n\S/,
      also: [{ region: "footer", match: PRESENT, unless: KEYS_ROW }],
    },
    {
      id: "chat-working",
      state: "working",
      region: "bottom",
      match: new RegExp(`\\n ${CANCEL_HINT}.*focus editor.*$`),
    },
    { id: "chat-focused", state: "idle", region: "bottom", match: /\n tab focus editor.*$/ },
    { id: "input-box", state: "idle", region: "footer", match: KEYS_ROW },
    {
      id: "ready-placeholder",
      state: "idle",
      region: "input",
      match: /^$/,
      also: [{ region: "status", match: /^asks/ }],
    },
    { id: "behind-notice", state: "idle", region: "input", match: PRESENT, weak: true },
  ],
  endings: [
    { outcome: "interrupted", match: /^ +(?:Canceled|ERROR +(?:user denied permission|Tool execution canceled))/ },
    { outcome: "error", match: /^ +ERROR +([\s\S]+)/ },
    { outcome: "finished", match: /^ +◇ \S+.* via .* \d[\dhms.]*s ─/ },
  ],
  modes: {
    default: { region: "status", match: /^asks/ },
    yolo: { region: "status", match: /^yolo/ },
  },
  model: [{ region: "notice", match: /^ +◇ (\S.*?) via /m }],
};
