import { DIALOG_SIGN, submitOnly } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import { dialogRule, limitRule, permissionRule, type ScreenSpec, SETTLED_BOX } from "../../model/screen/rules.ts";
import type { Choice, Layout, Screen } from "../../model/screen/types.ts";

const EDGE = /^ *┃/;
const BOX_BOTTOM = /^ *╹/;
const TURN_FOOTER = /^ *▣ /;
// Toasts and autocomplete lists have an edge on both sides.
const OVERLAY = /┃ [^┃]+ ┃$/;
const PICKER_HEADING = /(?<=^ | {2})(\S+(?: \S+)*) {3,}esc(?:\/enter)?(?= {2}|$)/;
const BUTTONS = /^ +(?:Allow once {2,}Allow\b ?\w*(?: +R\w*)?|Allow(?: once)? {2,}Reject\b|Confirm +Cancel\b)/;
// A permission's panel grows to this many rows, and beyond that its text scrolls without a sign.
const FULL_PANEL_ROWS = 14;
const PLACEHOLDER = /^(?:Ask anything|Run a command)(?:…|\.\.\.)/;
const PROGRESS_BAR = /[■⬝]/g;

/** A picker floats over everything, centred, with its name at the left of its first row and `esc` at the right. */
function floatingPanel(lines: readonly string[]): string[] | null {
  for (const [at, row] of lines.entries()) {
    const heading = row.includes("   esc") ? PICKER_HEADING.exec(row) : null;
    if (!heading || /^[■⬝~/]/.test(heading[0])) continue;
    const left = heading.index;
    const right = left + heading[0].length;
    const widths = [lines, lines.slice(-4)].map((part) => Math.max(...part.map((line) => line.length)));
    const rows = lines.slice(at).map((line) => line.slice(left, right).trimEnd());
    const centred = widths.some((width) => Math.abs(left - (width - right)) <= 4);
    if (!centred && !rows.slice(1, 3).some((line) => /^ *Search/.test(line))) continue;
    const end = rows.findIndex((line, index) => /[▀╹┃]/.test(line) || (line === "" && rows[index + 1] === ""));
    return end < 0 ? rows : rows.slice(0, end);
  }
  return null;
}

/** The rows without the sidebar of a wide pane, toasts and autocomplete lists. */
function mainColumn(lines: readonly string[]): string[] {
  const sidebar = lines.at(-1)?.search(/• (?:OpenCode|Kilo) \S+$/) ?? -1;
  return lines.map((row) => {
    const whole = row.replace(OVERLAY, "");
    if (sidebar < 0) return whole.trimEnd();
    // Wide characters shift the sidebar to the left in the string, so it is found by the gap before it.
    const gap = whole.lastIndexOf("   ", sidebar);
    const wide = /[\u1100-\u115f\u2e80-\uffff]/.test(whole);
    return whole
      .slice(0, wide && gap > 8 ? gap : sidebar)
      .replace(OVERLAY, "")
      .trimEnd();
  });
}

function blockStart(rows: readonly string[], end: number): number {
  let start = end;
  while (EDGE.test(rows[start - 1] ?? "")) start--;
  return start;
}

/** The turn's footer, and the block above it if that one follows another: an error looks just like a prompt. */
function lastNotice(transcript: readonly string[]): string[] {
  const footer = TURN_FOOTER.test(transcript.at(-1) ?? "") ? transcript.slice(-1) : [];
  const end = lastRow(transcript, /\S/, transcript.length - footer.length) + 1;
  const start = blockStart(transcript, end);
  const previous = transcript[lastRow(transcript, /\S/, start)] ?? "";
  const block = TURN_FOOTER.test(previous) ? [] : transcript.slice(start, end);
  return [...trimRows(block.map((row) => row.replace(EDGE, "").trim())), ...footer];
}

/** The selected button is the one whose colour is neither the panel's nor another button's. */
function buttons(panel: readonly string[], { lines, backgroundAt }: Screen, top: number): Partial<Layout> {
  const at = lastRow(panel, BUTTONS);
  const labels = BUTTONS.exec(panel[at] ?? "")?.[0]
    .trim()
    .split(/ {2,}/);
  if (!labels) return { list: { choices: [], start: panel.length } };
  const fill = (index: number): string | undefined => backgroundAt?.(top + at, index);
  const startOf = (label = ""): number => lines[top + at]?.indexOf(label) ?? 0;
  const fills = [fill(startOf(labels[0]) - 2), ...labels.map((label) => fill(startOf(label)))];
  const lit = labels.filter((label) => fills.filter((one) => one === fill(startOf(label))).length === 1);
  const choices = labels.map(
    (label): Choice => ({ label, number: null, selected: lit.length === 1 ? lit[0] === label : null }),
  );
  const hasRoom = panel.some((row) => row.includes(" minimize ")) && panel.slice(at - 6, at).join("") === "";
  const cut = panel.length >= FULL_PANEL_ROWS && !hasRoom;
  const isAlways = /^ *△ ?Always allow$/.test(panel[0] ?? "");
  return { list: { choices, start: at }, traits: { across: true, cut, ...(isAlways && { confirms: "Allow always" }) } };
}

/** In Kilo, and for a subagent in OpenCode, Esc at a permission leads to a page that takes a reason. */
function refusalPage(panel: readonly string[]): Partial<Layout> | null {
  if (!/^ *△ ?Reject permission$/.test(panel[0] ?? "")) return null;
  const choices = [{ label: "Reject", number: null, selected: true }];
  return { list: { choices, start: lastRow(panel, /enter confirm/) }, traits: { confirmsRefusal: true } };
}

function question(panel: readonly string[]): Partial<Layout> {
  const isReview = panel.some((row) => row.trim() === "Review") && !panel.some((row) => /^ *\d+\. /.test(row));
  return isReview ? { list: submitOnly(lastRow(panel, /⇆/)) } : { traits: { endKey: "Tab" } };
}

function layout(screen: Screen): Layout | null {
  if (endsInShellPrompt(screen.lines)) return null;
  const floating = floatingPanel(screen.lines);
  // Headings and entries differ only in colour there, so no choices are offered.
  if (floating) return { ...NO_LAYOUT, panel: floating, list: { choices: [], start: floating.length } };

  const lines = mainColumn(screen.lines);
  const end = lastRow(lines, EDGE) + 1;
  const top = blockStart(lines, end);
  // A transparent theme draws no lower edge. A panel ends in an empty row of its own, and has no footer.
  const isOpenBox = lines[end] === "" && /^ *┃ {2}(?:\S.* · |Shell$)/.test(lines[end - 1] ?? "") && end - top >= 4;
  if (!BOX_BOTTOM.test(lines[end] ?? "") && !isOpenBox) {
    // Full screen, a permission panel joins up with the block behind it.
    const start = Math.max(top, lastRow(lines, /^ *┃ {2}△/, end));
    const panel = lines.slice(start, end).map((row) => row.replace(EDGE, ""));
    const hasButtons = /^ *△/.test(panel[0] ?? "") || panel.some((row) => BUTTONS.test(row));
    const parts = refusalPage(panel) ?? (hasButtons ? buttons(panel, screen, start) : question(panel));
    return { ...NO_LAYOUT, transcript: lines.slice(0, start), panel, ...parts };
  }

  const transcript = trimRows(lines.slice(0, top));
  const margin = (lines[end - 1] ?? "").indexOf("┃") + 3;
  const start = lines[top]?.trim() === "┃" ? top + 1 : top;
  // Placeholders are grey rather than faint, so the styles have nothing to add.
  const typed = readDraft({ title: "", lines }, { start, end: end - 1, margin, placeholder: PLACEHOLDER });
  const footer = lines.slice(end + 1);
  const busy = /^ *[■⬝]/.test(footer[0] ?? "");
  return {
    transcript,
    notice: lastNotice(transcript),
    // In a narrow pane a retry's words are drawn over the bar, which shows through their spaces.
    status: busy ? footer.map((row) => row.replace(PROGRESS_BAR, " ")) : [],
    draft: /┃ +Shell$/.test(lines[end - 1] ?? "") ? `!${typed}` : typed,
    footer,
    panel: null,
  };
}

const LIMIT = /(?:usage|Free|Go) limit (?:has been )?reached|Free usage exceeded/.source;

export const opencodeScreen: ScreenSpec = {
  layout,
  rules: [
    permissionRule("permission-shell", "command", /^ *△ ?Permission\s+required\n+ *# [^$]*(?:\$ ([\s\S]+))?/),
    permissionRule("permission-edit", "file", /^ *△ ?Permission\s+required\n+ *→ Edit (.+)/),
    // Its arguments are not in the panel.
    { ...permissionRule("permission-tool", "tool", /^ *△ ?Permission\s+required\n+ *⚙ Call tool (.+)/), cut: true },
    dialogRule("permission-other", "permission", /^ *△ ?Permission\s+required\n+ *(?:[^\w\s] )?(.+)/, "$1"),
    dialogRule("permission", "permission", /^ *△|Allow once +(?:Allow|Reject)/),
    dialogRule("question", "question", /^(?:.* {3}Confirm\n+)?(.+(?:\n.+)*)(?=\n[\s\S]*\bdismiss\b)/, "$1"),
    dialogRule(
      "usage-limit-dialog",
      "usage-limit",
      new RegExp(`^(${LIMIT}).*\\n*((?:.+\\n?)?(?:.+\\n){0,4})`, "i"),
      "$1. $2",
    ),
    dialogRule("picker", "dialog", /^.* {3}esc(?:\/enter)?(?:\n|$)/),
    dialogRule("dialog", "dialog", DIALOG_SIGN),

    // At a limit it goes on "retrying" until the reset. A narrow pane clips the sentence, but not the countdown.
    limitRule(
      "usage-limit-countdown",
      "status",
      new RegExp(`(${LIMIT})[\\s\\S]*\\bin ((?:~?\\d+ ?[a-z]+ )+)attempt`, "i"),
      "$1, retrying in $2",
    ),
    limitRule("usage-limit", "status", new RegExp(`((?:${LIMIT})(?:\\. It will reset in [^.\\n]+(?=\\.))?)`, "i")),
    { id: "retrying", state: "working", region: "status", match: /^ *(\S.*\[retrying[^\]\n]*\]?)/, detail: "$1" },
    { id: "progress-bar", state: "working", region: "footer", match: /^ *(?:[■⬝]|\[⋯\])|esc (?:again to )?interrupt/m },
    limitRule(
      "usage-limit-error",
      "notice",
      new RegExp(`^((?:[\\w ]{0,12}(?:${LIMIT})|You['’]ve hit your usage limit)[^▣]*)`, "i"),
    ),
    SETTLED_BOX,
  ],
  endings: [
    { outcome: "interrupted", match: /▣ .* · interrupted$/ },
    { outcome: "finished", match: /▣ .* · (?:\d+[dhm] )*[\d.]+(?:ms|[smh])$/ },
    {
      outcome: "error",
      match:
        /^(?![$#←])(?=[^▣]*(?:error|\b[45]\d\d\b|exceeded|invalid|unauthori[sz]ed|overloaded|unable to|failed|too many requests|rate limit))([^▣]+)/i,
    },
    // A denial, a dismissed question and Esc during a retry leave the footer without a duration.
    { outcome: "interrupted", match: /^ *▣ / },
  ],
  // The last row of its input box.
  modes: {
    asking: { region: "screen", match: /^ *┃ {2}\S[^·\n]*(?<! auto) · .*\n *╹/m },
    auto: { region: "screen", match: /^ *┃ {2}\S[^·\n]* auto · .*\n *╹/m },
  },
  model: [{ region: "notice", match: /▣ +\S+ · (.+?)(?: · |$)/ }],
};
