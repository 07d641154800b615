import { DIALOG_SIGN, KEY_HINT } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import {
  blockedTitle,
  dialogRule,
  limitRule,
  PRESENT,
  permissionRule,
  type ScreenSpec,
  SETTLED_BOX,
} from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";

const RULE = /^─{3}/;
const PROMPT = /^[›!»](?: |$)/;
// Not every row at the left edge starts an item: errors wrap without an indent.
const ITEM_START = /^[›•◦■▸✔✗⚠] /;
const WORKED = /^ {2}(?:─+ )?Worked for /;
// A narrow pane cuts off the timer, and without animations there is no bullet.
const STATUS = /^◦ |^(?:• )?[^\s›■].*\((?:\d+[hm] )*\d+s(?: •|\)| ?…)|^• (?:Working|Reconnecting)(?:\.\.\.|…| \(|$)/;
const BANNER = /^[│ ]*>_ OpenAI Codex/;
const QUEUE = /^• (?:Messages to be submitted|Queued follow-up)/;
const BACKGROUND = /^ {2}\d+ background terminals? running/;
const PLACEHOLDER = /^(?:Ask Codex to do anything|Ask a follow-up question)$/;
const FOOTER_SIGN = / · |for shortcuts|to interrupt|% (?:context )?(?:left|used)|Waiting for startup/;
const PLAN = /^ *(Implement this plan\?)$/m;
const HEADING = /^ *(?:Would you like to |Do you want to approve |(?:Question|Field) \d+\/\d+)/;

/** A panel has no frame. It starts at a known heading, or at the first wide gap after the transcript's last item. */
function panelStart(lines: readonly string[]): number {
  const cursor = lastRow(lines, /^ {0,2}[›>] /);
  const before = cursor < 0 ? lines.length : cursor;
  const lastItem = Math.max(
    lastRow(lines, ITEM_START, before),
    lastRow(lines, WORKED, before),
    lastRow(lines, BANNER, before),
  );
  const heading = lastRow(lines, HEADING, before);
  if (heading > lastItem) return heading;
  if (lastItem < 0) return 0;
  const gap = lines.findIndex((row, at) => at > lastItem && at < before - 2 && row === "" && lines[at + 1] === "");
  return gap < 0 ? lastItem + 1 : gap;
}

/** Where the live rows start: the spinner, queued messages and the count of background commands. */
function statusStart(above: readonly string[]): number {
  let start = BACKGROUND.test(above.at(-1) ?? "") ? above.length - 1 : above.length;
  let item = lastRow(above, ITEM_START, start);
  for (; QUEUE.test(above[item] ?? ""); item = lastRow(above, ITEM_START, start)) start = item;
  const spinner = lastRow(above, STATUS, start);
  return spinner >= 0 && spinner >= item && lastRow(above, WORKED, start) < spinner ? spinner : start;
}

/** After a turn with tool calls, the finish marker stands above the reply instead of beneath it. */
function lastNotice(transcript: readonly string[]): string[] {
  const item = lastRow(transcript, ITEM_START);
  const marker = lastRow(transcript, /^(?:▸ Worked for |[›■] )/);
  const folded = transcript[item]?.startsWith("• ") && transcript[marker]?.startsWith("▸");
  return trimRows(transcript.slice(Math.max(0, folded ? marker : item)));
}

/** The rows just outside the input box. Without colours, and up to 0.172, it has no rules, and empty rows take their place. */
function boxEdges(lines: readonly string[]): [top: number, bottom: number] {
  const bottom = lastRow(lines, RULE);
  const prompt = lastRow(lines, PROMPT);
  // A rule above the last prompt sign is the transcript's.
  if (bottom > prompt) return [lastRow(lines, RULE, bottom), bottom];
  const gap = lastRow(lines, /^$/);
  const footer = lines.slice(gap + 1);
  const isBox =
    lines[prompt - 1] === "" &&
    gap > prompt &&
    !/^› \d+\. /.test(lines[prompt] ?? "") &&
    lines.slice(prompt + 1).every((row) => !/^\S/.test(row) && !HEADING.test(row)) &&
    footer.length <= 2 &&
    footer.some((row) => FOOTER_SIGN.test(row)) &&
    !footer.some((row) => KEY_HINT.test(row));
  return isBox ? [prompt - 1, gap] : [-1, -1];
}

function layout(screen: Screen): Layout | null {
  const { lines } = screen;
  if (endsInShellPrompt(lines)) return null;
  const [top, bottom] = boxEdges(lines);
  const footer = lines.slice(bottom + 1);
  if (top < 0 || !PROMPT.test(lines[top + 1] ?? "") || footer.some((row) => /^ *[›>] \d+\. /.test(row))) {
    const own = panelStart(lines);
    // The plan that it asks about is the transcript's last item.
    const plan = lines.slice(own).some((row) => PLAN.test(row)) ? lastRow(lines, /^• Proposed Plan$/, own) : null;
    const start = plan !== null && plan >= 0 ? plan : own;
    const panel = lines.slice(start);
    const cut = plan === -1 || (own === 0 && !HEADING.test(lines[0] ?? ""));
    return { ...NO_LAYOUT, transcript: lines.slice(0, start), panel, traits: { cut } };
  }
  const above = trimRows(lines.slice(0, top));
  const start = statusStart(above);
  const scrollArrow = new RegExp(`(?<=^.{${Math.max(0, (lines[bottom] ?? "").length - 1)}})[↑↓]$| {2}[↑↓]$`);
  const typed = readDraft(screen, {
    start: top + 1,
    end: bottom,
    margin: 2,
    placeholder: PLACEHOLDER,
    chrome: scrollArrow,
  });
  return {
    transcript: above.slice(0, start),
    notice: lastNotice(above.slice(0, start)),
    status: above.slice(start),
    draft: lines[top + 1]?.startsWith("!") ? `!${typed}` : typed,
    footer,
    panel: null,
  };
}

const LIMIT_NOTICE =
  /^■ ((?:You['’]ve (?:hit|reached) your usage\slimit|Usage limit reached|Quota exceeded|Your workspace is out of credits|You hit your spend cap)[\s\S]*)/;
const ACTION_REQUIRED = /^\[ [!.] \] Action Required/;
// A notice that closes the turn outweighs a title that has not caught up.
const TURN_OPEN = {
  region: "notice",
  match: PRESENT,
  unless: /^[■▸] |\n {2}Worked for .*$|^ *>_ OpenAI Codex/,
} as const;

export const codexScreen: ScreenSpec = {
  layout,
  rules: [
    permissionRule("permission-shell", "command", /^ *Would you like to run(?:[\s\S]*?\n *\$ ([\s\S]+))?/),
    // The changes themselves are drawn above the dialog.
    {
      ...permissionRule("permission-edit", "file", /^ *Would you like to make[\s\S]*?Destination:\s+(?:.*\/)?(.+)/),
      cut: true,
    },
    permissionRule(
      "permission-tool",
      "tool",
      /^(?: *Field .*\n+)? *Allow\s+the\s+(\S+)\s+MCP\s+server\s+to\s+run\s+tool\s+"([^"]+)"\?([\s\S]*)/,
      "wants to use $1 $2: $3",
    ),
    dialogRule("permission", "permission", /^ *(?:Would you like to |Do you want to approve )|1\. Yes, proceed \(y\)/),
    dialogRule("question", "question", /^ *Question \d+\/\d+.*\n+(.+(?:\n(?![ ›]*1\. ).+)*)/, "$1"),
    dialogRule("question-untitled", "question", /enter to submit (?:answer|all)/),
    dialogRule(
      "trust",
      "trust",
      /^ *(Trust this folder\?|Hooks need review|Do you trust the contents of this directory\?)|1\. Trust and continue/m,
      "$1",
    ),
    dialogRule(
      "usage-limit-dialog",
      "usage-limit",
      /^ *((?:Usage limit reached|You['’]ve reached your (?:usage|workspace credit) limit).*(?:\n.+)*)/,
      "$1",
    ),
    dialogRule("plan", "dialog", PLAN, "$1"),
    dialogRule("dialog", "dialog", DIALOG_SIGN),

    { id: "retrying", state: "working", region: "status", match: /(Reconnecting[^(\n]*)/, detail: "$1" },
    { id: "loading", state: "working", region: "status", match: /^\S (?:Booting|Starting) MCP server/, chore: true },
    // Codex draws an input box before it has started up, and a trust dialog may yet take its place.
    {
      id: "starting-up",
      state: "working",
      region: "footer",
      match: /^ {2}\? for shortcuts$/,
      // A second prompt row is a message that was sent, so start-up is over.
      also: [{ region: "screen", match: new RegExp(BANNER, "m"), unless: /^› [\s\S]*^› /m }],
      chore: true,
    },
    { id: "prompt-parked", state: "working", region: "footer", match: /^ {2}Waiting for startup/m, chore: true },
    { id: "spinner", state: "working", region: "status", match: /^\S/ },
    { id: "interrupt-hint", state: "working", region: "footer", match: /esc to interrupt|tab to queue/ },
    limitRule("usage-limit", "notice", LIMIT_NOTICE),
    blockedTitle(ACTION_REQUIRED, TURN_OPEN),
    { ...blockedTitle(ACTION_REQUIRED, { region: "dialog", match: /\S/ }), id: "title-blocked-no-box" },
    { id: "title-working", state: "working", region: "title", match: /^[⠁-⣿]/, also: [TURN_OPEN] },
    // An autocomplete list covers the spinner, and takes the interrupt hint away.
    {
      id: "input-box-covered",
      state: "idle",
      weak: true,
      region: "input",
      match: /^\/\S*$|(?:^|\s)[@$]\S*$/,
      also: [{ region: "title", match: /^$/ }],
    },
    SETTLED_BOX,
    // A long draft pushes the footer out of a small pane.
    { id: "input-box-no-footer", state: "idle", weak: true, region: "input", match: /\S/ },
  ],
  endings: [
    { outcome: "interrupted", match: /^■ Conversation interrupted|^✗ You canceled/ },
    { outcome: "error", match: /^■ (.+(?:\n.+)*)/ },
    { outcome: "finished", match: /^▸ Worked for |(?:^|\n) *Worked for .*$/ },
  ],
  background: [{ region: "status", match: /(\d+) background / }],
  model: [{ region: "footer", match: /^ {2}(\S+)(?: \w+)* · [~/]/ }],
};
