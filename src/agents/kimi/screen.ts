import { KEY_HINT, submitOnly } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastItem, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import { dialogRule, PRESENT, permissionRule, type ScreenSpec } from "../../model/screen/rules.ts";
import type { Choice, Layout, Screen } from "../../model/screen/types.ts";

// All that it draws has a margin of one column. A reply has three, so nothing that one quotes matches these.
const RULE = /^ ─{10,}$/;
const BOX_TOP = /^ ╭/;
const BOX_BOTTOM = /^ ╰/;
const SPINNER = /^ {1,2}[🌑-🌘⠀-⣿]|^ [● ] Compacting context…/u;
const PROMPT = /^ ✨/;
/** What it draws after a command that takes arguments. */
const ARGUMENT_HINT = /^(\/[\w:-]+) {2}[<[].*$/;
const FOOTER_END = /(?:^| )context: \d+%(?: \(\S+\))?$/;
const FOOTER_ROWS = 2;

const ONE_ANSWER = /^ (→| ) \[(\d+)\] (.*)$/;
const SEVERAL_ANSWERS = /^ \[([ ✓])\] (.*)$/;
const TRUST_CHOICE = /^ (❯| ) (Trust this folder|Don't trust)$/;

type Panel = Pick<Layout, "panel" | "list" | "traits">;

/** What has been typed into the last choice is no part of its name. */
const labelOf = (text: string): string => text.replace(/^Other:.*/, "Other");

function questionPanel(rows: string[]): Panel {
  const start = rows.findIndex((row) => ONE_ANSWER.test(row) || SEVERAL_ANSWERS.test(row));
  if (start < 0) return { panel: rows };
  if (rows.at(-1)?.includes("1/2 choose")) {
    const isOnSubmit = rows.includes(" → [1] Submit");
    if (isOnSubmit) return { panel: rows, list: submitOnly(start) };
  }
  const [, first] = /^ +showing (\d+)-\d+ of \d+$/m.exec(rows.join("\n")) ?? [];
  const choices: Choice[] = [];
  for (const row of rows.slice(start)) {
    const [one, several] = [ONE_ANSWER.exec(row), SEVERAL_ANSWERS.exec(row)];
    if (one) choices.push({ label: labelOf(one[3] ?? ""), number: Number(one[2]), selected: one[1] === "→" });
    // These show their cursor by colour alone, and no numbers, but a digit ticks them.
    const number = Number(first ?? 1) + choices.length;
    if (several)
      choices.push({ label: labelOf(several[2] ?? ""), number, selected: null, checked: several[1] === "✓" });
  }
  const endKey = choices[0]?.checked === undefined ? undefined : "Tab";
  return { panel: rows, list: { choices, start }, traits: { endKey, scrolls: first !== undefined } };
}

/** A command's first line follows `$`, the others `·`. What wrapped is indented, and so is its description. */
function withPlainCommand(rows: string[], width: number): string[] {
  const start = rows.findIndex((row) => /^[$·](?: |$)/.test(row));
  const end = rows.indexOf("", start);
  if (start < 0 || end < 0) return rows;
  const command = rows.slice(start, end);
  const [previous = "", last = ""] = command.slice(-2);
  const wouldHaveFitted = previous.length + 1 + (last.trim().split(" ", 1)[0]?.length ?? 0) <= width;
  const description = last.startsWith("  ") && wouldHaveFitted ? command.splice(-1) : [];
  const lines = command.map((row, at) => `${at === 0 ? "$ " : ""}${row.slice(2)}`);
  return [...rows.slice(0, start), ...description, ...lines, ...rows.slice(end)];
}

function panelOf(inside: readonly string[], hasTop: boolean, width: number): Panel {
  const isPermission = /^ {3}(?:↑\/↓ select · |Type feedback · )/.test(inside.at(-1) ?? "");
  const rows = inside.map((row) => row.slice(isPermission ? 3 : 2));
  if (isPermission) {
    const heading = hasTop ? rows.splice(0, 1).map((row) => row.replace(/^▶ /, "")) : [];
    const isShell = hasTop ? heading[0] === "Run this command?" : rows.some((row) => row.startsWith("· "));
    const body = isShell ? withPlainCommand(rows, width - 2) : rows;
    const cut = !hasTop || rows.some((row) => /^ *… \d+ more .*\(ctrl\+e/.test(row));
    // With its top out of sight, the command is taken from its first whole line on.
    const from = hasTop || !isShell ? 0 : body.findIndex((row) => row.startsWith("$ "));
    return { panel: [...heading, ...body.slice(Math.max(0, from))], traits: { cut } };
  }
  if (/^ (?:↑↓ select {2}|type answer {2})/.test(rows.at(-1) ?? "")) return questionPanel(rows);
  const start = rows.findIndex((row) => TRUST_CHOICE.test(row));
  const choices = rows.flatMap((row): Choice[] => {
    const [, cursor, label] = TRUST_CHOICE.exec(row) ?? [];
    return label ? [{ label, number: null, selected: cursor === "❯" }] : [];
  });
  return { panel: rows, ...(choices.length === 2 && { list: { choices, start } }) };
}

function layout(screen: Screen): Layout | null {
  const { lines } = screen;
  const hasFooter = FOOTER_END.test(lines.at(-1) ?? "");
  if (!hasFooter && endsInShellPrompt(lines)) return null;
  const end = hasFooter ? lines.length - FOOTER_ROWS : lines.length;
  const edge = lines[end - 1] ?? "";
  if (RULE.test(edge)) {
    // The frame is drawn only as far as the top of the todo list or the queue.
    if (!hasFooter && SPINNER.test(lines[end - 2] ?? "")) return NO_LAYOUT;
    const top = lastRow(lines, RULE, end - 1);
    const inside = trimRows(lines.slice(top + 1, end - 1));
    return {
      ...NO_LAYOUT,
      transcript: lines.slice(0, Math.max(0, top)),
      ...panelOf(inside, top >= 0, edge.length - 1),
    };
  }
  // A viewer that takes the whole screen has no footer, and ends in its keys.
  if (!hasFooter) {
    const isViewer = /^ \S/.test(edge) && (KEY_HINT.test(edge) || /\bEsc\b/.test(edge));
    return isViewer ? { ...NO_LAYOUT, panel: lines, list: { choices: [], start: lines.length } } : NO_LAYOUT;
  }

  const bottom = lastRow(lines, BOX_BOTTOM, end);
  const top = lastRow(lines, /^(?! │)/, bottom);
  const sign = /^ │ ([>!])(?: |$)/.exec(lines[top + 1] ?? "")?.[1];
  if (bottom < 0 || !sign || !(BOX_TOP.test(lines[top] ?? "") || lines[top]?.startsWith(" ├"))) return NO_LAYOUT;
  const above = lines.slice(0, top);
  const spinner = lastRow(above, SPINNER);
  const isLive = spinner > lastRow(above, PROMPT);
  // The todo list and the queue stand between the conversation and the box.
  const docked = lastRow(above, /^ {3}Todo$/) - 1;
  const transcript = trimRows(above.slice(0, isLive ? spinner : RULE.test(above[docked] ?? "") ? docked : top));
  // There is no placeholder, so the styles have nothing to add.
  const typed = readDraft({ title: "", lines }, { start: top + 1, end: bottom, margin: 5, chrome: /│$/ });
  return {
    transcript,
    notice: lastItem(transcript, /^$|^ [✨●✗]/),
    status: isLive ? above.slice(spinner) : [],
    draft: sign === "!" ? `!${typed}` : typed.replace(ARGUMENT_HINT, "$1"),
    footer: lines.slice(end),
    panel: null,
  };
}

const MODES = /(?:(?:Never Ask|Ask When Needed|plan|swarm|tower) +)*/.source;

export const kimiScreen: ScreenSpec = {
  layout,
  rules: [
    dialogRule("trust", "trust", /^Trust this folder\?|^ [❯ ] Don't trust$/m, "Trust this folder?"),
    permissionRule("permission-shell", "command", /^(?:Run this command\?\n(?:.*\n)*?)?\$ ([\s\S]+)/),
    permissionRule("permission-edit", "file", /^(?:Write this file|Apply these edits)\?\n+(?:[+-]\d+ )*(.+)/),
    permissionRule("permission-tool", "tool", /^Approve (\S+)\?/),
    dialogRule("permission", "permission", /\n(?:↑\/↓ select · |Type feedback · ).*$/),
    dialogRule("question", "question", /^\? (.+(?:\n {2}(?!Type your answer).+)*)/m, "$1"),
    dialogRule("question-review", "question", /\n (?:↑↓ select {2}|type answer {2}).*$/),
    dialogRule("dialog", "dialog", /\S/),

    { id: "retrying", state: "working", region: "status", match: /^ +\S+ (Retrying \(\d+\/\d+\))/, detail: "$1" },
    { id: "compacting", state: "working", region: "status", match: /^ . Compacting context…/, chore: true },
    { id: "spinner", state: "working", region: "status", match: /\S/ },
    { id: "input-box", state: "idle", region: "input", match: PRESENT },
  ],
  endings: [
    { outcome: "interrupted", match: /^ {3}Interrupted by user$(?![\s\S])/m },
    { outcome: "error", match: /^ {3}Error: (?:\[[\w.]+\] )?([\s\S]+?)\s+If this persists/m },
  ],
  background: [{ region: "footer", match: /\[(\d+) (?:task|agent)s? running\]/ }],
  model: [
    { region: "footer", match: new RegExp(`^ ${MODES}([^\\s[]+(?: [^\\s]+)*?)(?: thinking\\S*(?: \\w+)?)? {2}[[~/…]`) },
  ],
  modes: {
    manual: { region: "footer", match: / {2}[~/…]/, unless: /^ (?:Never Ask|Ask When Needed)\b/ },
    yolo: { region: "footer", match: /^ Ask When Needed\b/ },
    auto: { region: "footer", match: /^ Never Ask\b/ },
  },
};
