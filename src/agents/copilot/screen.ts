import { KEY_HINT } from "../../model/screen/dialog.ts";
import {
  endsInShellPrompt,
  lastItem,
  lastRow,
  NO_LAYOUT,
  readDraft,
  trimRows,
  withoutCommandHint,
} from "../../model/screen/rows.ts";
import { dialogRule, permissionRule, type ScreenSpec, SETTLED_BOX } from "../../model/screen/rules.ts";
import type { Choice, ChoiceList, Layout, Screen } from "../../model/screen/types.ts";

// The conversation is indented, so what starts at the left edge is live.
const RULE = /^─{3}/;
const FRAME_TOP = /^╭─/;
const FRAME_ROW = /^[│╰]/;
const PROMPT = /^[❯!](?: |$)/;
const TABS = /^ +\[?Current\]? +\[?Sessions\b/;
const ITEM_START = /^ [●✗❯$○!] /;
const NUMBERED = /^ *(❯)? *(\d+)\. (.*)$/;
const QUESTION = /^ \S+ needs information\.$/;
const QUESTION_HINT = /^ (?:↑\/↓ select|enter accept|space toggle)/;

const conversation = (rows: readonly string[]): string[] => rows.filter((row) => !TABS.test(row));

/** A choice that wraps moves out of line with the others, so they cannot be told by their column. */
function numberedList(panel: readonly string[]): ChoiceList | undefined {
  const start = lastRow(panel, /^ *(?:❯ *)?1\. /);
  if (start < 0 || start < lastRow(panel, /^╰/)) return undefined;
  const choices: Choice[] = [];
  for (const row of panel.slice(start)) {
    const [, cursor, digits, label = ""] = NUMBERED.exec(row) ?? [];
    const last = choices.at(-1);
    if (row === "") break;
    if (Number(digits) === choices.length + 1) choices.push({ label, number: Number(digits), selected: !!cursor });
    else if (last) last.label += ` ${row.trim()}`;
  }
  return { choices, start };
}

function framedLayout(lines: readonly string[]): Layout {
  const top = lastRow(lines, FRAME_TOP);
  const rows = lines.slice(top + 1).filter((row) => row.startsWith("│"));
  const panel = rows.map((row) => row.replace(/^│ ?|│$/g, "").trimEnd());
  const list = numberedList(panel);
  const transcript = conversation(lines.slice(0, Math.max(0, top)));
  return { ...NO_LAYOUT, transcript, panel, ...(list && { list }), traits: { cut: top < 0 } };
}

/** Its options have no numbers. They get some here, by which ticks are followed. */
function questionLayout(lines: readonly string[], hint: number): Layout {
  const top = lastRow(lines, RULE, hint);
  const panel = conversation(lines.slice(top + 1)).filter((row) => !RULE.test(row) && !QUESTION.test(row));
  const end = lastRow(panel, /\S/, lastRow(panel, QUESTION_HINT)) + 1;
  let start = end;
  while (/^ [❯ ] \S/.test(panel[start - 1] ?? "")) start--;
  const several = /space toggle/.test(lines[hint] ?? "");
  const rows = panel.slice(start, end).some((row) => row.startsWith(" ❯")) ? panel.slice(start, end) : [];
  const choices = rows.map((row, index): Choice => {
    const label = row.slice(several ? 5 : 3).replace(/^Other \(type your answer.*/, "Other");
    return { label, number: index + 1, selected: row[1] === "❯", ...(several && { checked: row[3] === "✓" }) };
  });
  return {
    ...NO_LAYOUT,
    transcript: conversation(lines.slice(0, Math.max(0, top))),
    panel,
    list: { choices, start },
    traits: several ? { tickKey: "Space", endKey: "Enter" } : {},
  };
}

/** Its list of sessions opens at the left, behind a line that runs down to the last row. */
function withoutSidebar(screen: Screen): Screen {
  const SIDEBAR = /^[^│╭╰]{8,}│/;
  if (!screen.lines.slice(-3).every((row) => SIDEBAR.test(row))) return screen;
  const cut = (row: string, at: number): string => row.slice(SIDEBAR.exec(screen.lines[at] ?? "")?.[0].length);
  return { ...screen, lines: screen.lines.map(cut), solidLines: screen.solidLines?.map(cut) };
}

function layout(captured: Screen): Layout | null {
  if (endsInShellPrompt(captured.lines)) return null;
  const screen = withoutSidebar(captured);
  const lines = screen.lines.map((row) => row.replace(/ +┃$/, ""));
  const bottom = lastRow(lines, RULE);
  if (lastRow(lines, FRAME_ROW) > bottom) return framedLayout(lines);
  const top = lastRow(lines, RULE, bottom);
  const isBox = top >= 0 && PROMPT.test(lines[top + 1] ?? "");
  // A question's field for words looks like the input box, and stands right under the question's last rule.
  const isField = isBox && RULE.test(lines[top - 1] ?? "");
  if (!isBox || isField) {
    const end = isField ? top - 1 : bottom;
    const hint = lastRow(lines, QUESTION_HINT, end);
    if (hint > lastRow(lines, RULE, end) && /accept/.test(lines.slice(hint, end).join(" ")))
      return questionLayout(lines, hint);
    const start = bottom === lines.length - 1 ? top : bottom;
    const panel = lines.slice(start + 1);
    // A search field has the same mark as the selection, and its list scrolls with no sign of that.
    const isSearched = panel.some((row, at) => row.startsWith(" ❯") && /^ ─{3}/.test(panel[at - 1] ?? ""));
    const transcript = conversation(lines.slice(0, Math.max(0, start)));
    return { ...NO_LAYOUT, transcript, panel, ...(isSearched && { list: { choices: [], start: panel.length } }) };
  }

  const placeholder = /^Execute shell command$/;
  const typed = withoutCommandHint(readDraft(screen, { start: top + 1, end: bottom, margin: 2, placeholder }));
  // The row above the box names the directory. Above that, at the left edge, are chores and queued prompts.
  const live = lines.findIndex((row, at) => at < top && /^(?:[○◎◉●] |Queued \()/.test(row));
  const status = live < 0 ? Math.max(0, top - 1) : live;
  const transcript = trimRows(conversation(lines.slice(0, status)));
  return {
    transcript,
    notice: lastItem(transcript, ITEM_START),
    status: lines.slice(status, top),
    // Shell mode counts as a draft: a prompt pasted there would be run.
    draft: lines[top + 1]?.startsWith("!") ? `!${typed}` : typed,
    footer: lines.slice(bottom + 1),
    panel: null,
  };
}

export const copilotScreen: ScreenSpec = {
  layout,
  rules: [
    // A command can quote any other dialog, so this comes first.
    permissionRule("permission-shell", "command", /^((?:│.*\n)*)╰─+╯\n(?:[^│╰\n].*\n|\n)*Do you want to run this/m),
    dialogRule("trust", "trust", /^(Do you trust the files in this folder\?)/m, "$1"),
    dialogRule("model-picker", "dialog", /^ ❯ +Search models…$/m, "Select a model"),
    permissionRule(
      "permission-edit",
      "file",
      /^Do you want to (?:create|edit|update|delete) (?:[^?]*\/)?\n?([^/?]+)\?$/m,
    ),
    permissionRule("permission-tool", "tool", /^(\w.*)\n─{3}[\s\S]*^Do you want to use this tool/m),
    dialogRule(
      "permission",
      "permission",
      /^Do you want to (?:allow|approve|run|use|read|ignore)\b|\(Esc\s+to\s+stop\)/m,
    ),
    dialogRule("question", "question", /^ ?(\S.*(?:\n \S.*)*)\n[\s\S]*\benter\s+accept\b/, "$1"),
    dialogRule("dialog", "dialog", new RegExp(`^❯ +\\d+\\. |${KEY_HINT.source}`, "im")),

    { id: "loading", state: "working", region: "footer", match: /[○◎◉●] (?:Loading|Resuming)\b/, chore: true },
    {
      id: "spinner",
      state: "working",
      region: "footer",
      match: /^ (?:-- \w+ -- · )?[○◎◉●] |\besc (?:esc |again to )(?:interrupt|edit|stop)/,
    },
    { id: "compacting", state: "working", region: "status", match: /^[○◎◉●] /m, chore: true },
    SETTLED_BOX,
  ],
  endings: [
    { outcome: "interrupted", match: /^ ● Operation cancelled by user/ },
    // A tool that fails has the same mark, and the turn goes on after it.
    { outcome: "error", match: /^ ✗ ([\s\S]+)/ },
    { outcome: "finished", match: /^ ● (?!Tip: |No copilot-instructions)/ },
  ],
  background: [{ region: "footer", match: /\b(\d+) background \/tasks/ }],
  commandMode: { region: "footer", match: /^ -- NORMAL --/, key: "i" },
  modes: {
    manual: { region: "footer", match: /\bManual Approval\b/ },
    assisted: { region: "footer", match: /\bAssisted\b/ },
    "allow-all": { region: "footer", match: /\bAllow All\b/i },
  },
  model: [{ region: "footer", match: /^ .*\S {2,}([\w.-]*\d[\w.-]*)(?: \(.*\))?$/m }],
};
