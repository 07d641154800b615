import { endsInShellPrompt, lastRow, NO_LAYOUT, oneLine, trimRows } from "../../model/screen/rows.ts";
import { dialogRule, PRESENT, permissionRule, type ScreenSpec, SETTLED_BOX } from "../../model/screen/rules.ts";
import type { Choice, Layout, Screen } from "../../model/screen/types.ts";

// Replies are indented, so only its own frames touch the left edge.
const FRAME_TOP = /^╭─/;
const FRAME_BOTTOM = /^╰─/;
const PROMPT = /^│ [●$◉](?: |$)/;
const STATUS = /^ (?:[⠀-⣿]{1,3} |Interrupted by user)/;
const PLACEHOLDER = /^▋?Askanything,.*forshellmode$/;
const ITEM_START = /^(?:[●○] |Error: |\[Tool canceled)/;
const ASKS_LEAVE = /^Would you like to continue\?$/;
const PERMISSION_CHOICES = [
  "Continue (tab)",
  "Continue + don't ask again (shift+tab)",
  "No, and tell Continue what to do differently (esc)",
];
const OWN_WORDS: Choice = { label: "Type your own answer", number: null, selected: false };

const inside = (row: string): string => row.replace(/^│ {1,2}| *│$/g, "").trimEnd();

function permission(panel: string[], start: number, lostTop: boolean): Partial<Layout> {
  const cursor = panel.slice(start).find((row) => row.startsWith("> ")) ?? "";
  const selected = /^> No/.test(cursor) ? 2 : /^> Continue \+/.test(cursor) ? 1 : cursor ? 0 : -1;
  const choices = PERMISSION_CHOICES.map((label, index) => ({ label, number: null, selected: index === selected }));
  // It shows 60 characters of a command, and the first lines of a file.
  const asked = trimRows(panel.slice(0, start));
  const isShortened = /(?:\.\.\.|\.\.\. ?\(?\+?\d+ more lines?\)?)$/.test(asked.at(-1) ?? "");
  const rows = isShortened
    ? panel.with(lastRow(panel, /\S/, start), asked.at(-1)?.replace(/\.\.\.$/, "") ?? "")
    : panel;
  return {
    panel: rows,
    list: { choices: selected < 0 ? [] : choices, start },
    traits: { cut: lostTop || isShortened },
  };
}

function question(panel: string[]): Partial<Layout> {
  const cursor = lastRow(panel, /^ {2}❯ /);
  const end = lastRow(panel, /^ {4}\(or start typing/);
  // Typing is what opens its field, and Esc does nothing.
  const traits = { takesWords: true, mustAnswer: true };
  if (end < 0 || cursor < 0)
    return { list: { choices: [{ ...OWN_WORDS, selected: true }], start: cursor < 0 ? panel.length : cursor }, traits };
  const start = lastRow(panel, /^$/, cursor) + 1;
  const choices = panel
    .slice(start, end)
    // An option that wraps goes on at the cursor's column.
    .join("\n")
    .split(/\n(?= {2}[❯ ] )/)
    .map((option): Choice => ({ label: oneLine(option.slice(4)), number: null, selected: option[2] === "❯" }));
  return { list: { choices: [...choices, OWN_WORDS], start }, traits };
}

function panelLayout(lines: readonly string[], top: number, bottom: number): Layout {
  const rows = lines.slice(top + 1, bottom).filter((row) => row.startsWith("│"));
  const panel = rows.map((row) => inside(row).replace(/^➤/, "❯"));
  const leave = lastRow(panel, ASKS_LEAVE);
  const isQuestion = /^(?:↑\/↓ navigate, Enter|Type answer, Enter)/.test(panel.findLast(Boolean) ?? "");
  const parts = isQuestion ? question(panel) : leave >= 0 ? permission(panel, leave, top < 0) : {};
  const transcript = lines.slice(0, Math.max(0, top)).filter((row) => !STATUS.test(row));
  return { ...NO_LAYOUT, transcript, panel, ...parts };
}

function layout({ lines }: Screen): Layout | null {
  if (endsInShellPrompt(lines)) return null;
  const [top, bottom] = [lastRow(lines, FRAME_TOP), lastRow(lines, FRAME_BOTTOM)];
  // In a full pane it draws everything again for each tick of its spinner. Half a dialog would pass for another one.
  const isWhole = lastRow(lines, /^│ {2}[> ] No, and tell .*\(esc\)/) > top;
  if (top > bottom) return isWhole ? panelLayout(lines, top, lines.length) : NO_LAYOUT;
  if (bottom < 0) return NO_LAYOUT;
  const rows = lines.slice(lastRow(lines, /^(?!│)/, bottom) + 1, bottom);
  // A draft that is taller than the pane has lost its sign. A dialog ends in a blank row, and has less of a margin.
  const isTallDraft = top < 0 && rows.every((row) => /^│ {3}/.test(row)) && inside(rows.at(-1) ?? "") !== "";
  if (!PROMPT.test(rows[0] ?? "") && !isTallDraft) return panelLayout(lines, top, bottom);

  const text = rows.map((row) => row.slice(4).replace(/ *│$/, "")).join("\n");
  const above = lines.slice(0, Math.max(0, top));
  const status = lastRow(above, STATUS);
  // Only its own wrapped end, a notice or a queued prompt stands between the status and the box.
  const isLive = status >= 0 && !above.slice(status + 1).some((row) => ITEM_START.test(row));
  const start = !isLive ? above.length : STATUS.test(above[status - 1] ?? "") ? status - 1 : status;
  const transcript = trimRows(above.slice(0, start));
  const item = lastRow(transcript, ITEM_START);
  return {
    transcript,
    notice: isLive ? above.slice(start) : item < 0 ? [] : transcript.slice(item),
    status: isTallDraft ? ["out of sight"] : above.slice(start),
    draft: PLACEHOLDER.test(text.replace(/\s/g, "")) ? "" : text.trimEnd() || " ",
    footer: trimRows(lines.slice(bottom + 1)),
    panel: null,
  };
}

export const cnScreen: ScreenSpec = {
  layout,
  rules: [
    dialogRule(
      "question",
      "question",
      /^(?=[\s\S]*\n(?:↑\/↓ navigate, Enter|Type answer, Enter).*$)(?:\? (.+(?:\n.+)*)(?=\n))?/,
      "$1",
    ),
    permissionRule("permission-shell", "command", /^Bash\(.*\n+⎿ Will run:\s([\s\S]*)/),
    permissionRule("permission-edit", "file", /^(?:Write|Edit|Multi ?Edit)\((?:.*\/)?(.+?)\)?$/m),
    { ...permissionRule("permission-tool", "tool", /^(\w[\w .-]*).*\n+⎿ Will call /), cut: true },
    dialogRule("permission", "permission", new RegExp(ASKS_LEAVE.source, "m")),
    dialogRule("dialog", "dialog", /\S/),

    // It shows this for a moment before each turn, too.
    { id: "compacting", state: "working", region: "status", match: /^ \S+ Compacting history/, chore: true },
    { id: "spinner", state: "working", region: "status", match: /^ [⠀-⣿]/m },
    {
      id: "tall-draft",
      state: "idle",
      region: "status",
      match: /^out of sight/,
      also: [{ region: "footer", match: PRESENT }],
      weak: true,
    },
    SETTLED_BOX,
  ],
  endings: [
    { outcome: "interrupted", match: /^ Interrupted by user|^\[Tool canceled/ },
    { outcome: "error", match: /^Error: ([\s\S]+)/ },
    { outcome: "finished", match: /^● / },
  ],
  modes: {
    plan: { region: "footer", match: /\[⏸ plan\]/ },
    normal: { region: "footer", match: /\S/, unless: /\[⏵⏵ auto\]/ },
    auto: { region: "footer", match: /\[⏵⏵ auto\]/ },
  },
  model: [{ region: "screen", match: /^ Model: (\S.*)$/m }],
};
