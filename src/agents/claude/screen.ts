import { ACCOUNT_ERROR } from "../../model/account-errors.ts";
import { DIALOG_SIGN, KEY_HINT } from "../../model/screen/dialog.ts";
import { summaryOf } from "../../model/screen/request.ts";
import { endsInShellPrompt, lastRow, NO_LAYOUT, readDraft, trimRows } from "../../model/screen/rows.ts";
import {
  type Condition,
  dialogRule,
  limitRule,
  PRESENT,
  permissionRule,
  type ScreenSpec,
  SETTLED_BOX,
} from "../../model/screen/rules.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";
import { screenReaderLayout } from "./screen-reader.ts";

// Drafts, replies and status lines are indented, so only Claude's own rules and item marks reach the left edge.
const RULE = /^─{3}/;
const PANEL_EDGE = /^(?:─{3}|▔{3})/;
const ITEM_START = /^\S/;
const PROMPT = /^[❯>!](?: |$)/;
const SPINNER = /^[·✢✳✶✻✽*∗] /;
const FINISHED = /^[✻✽✶✳✢*] \S+ for \d+[hms]\b[^…\n]*$/m;
const LIMIT_NOTE = /^∷ (?:Usage limit reached|Automatic continue)/;
const BEHIND_DRAFT = /^ *Send or clear your message to\b/;
const SIDE_QUESTION = /^ *\/btw\b/;
// The agent view's box looks like the input box, and starts a new session with whatever it is sent.
const AGENT_VIEW_TITLE = /(?:^|· )claude agents$/;
const AGENT_VIEW = /^▝▜█+\S* +New sessions: |^─+\n❯ describe a task for a new session\n─|^─+\n {2}enter to create · /m;
const AGENT_VIEW_PANEL = "The list of background sessions is open";
const WILL_RESUME = /^ *Continuing (?:automatically|shortly)/m;
const COMPLETING = /^\/\S*$|(?:^|\s)@\S*$/;
const QUEUE_PLACEHOLDER = /^Press up to edit queued messages/;
// A person might type this one, so its wording counts only where no styles can tell.
const ANY_PLACEHOLDER = new RegExp(`^Try ".*["…]$|${QUEUE_PLACEHOLDER.source}`);

/** Hints come and go on the row above the box, flush with its right end. */
function isHint(row: string, width: number): boolean {
  return /^ {2,}[^\s⎿]/.test(row) && (row.length >= width - 3 || /^ {12}/.test(row));
}

/** The finish marker, and notes on resuming after a limit, belong to the item before them. */
function noticeStart(above: readonly string[]): number {
  let start = lastRow(above, ITEM_START);
  while (FINISHED.test(above[start] ?? "") || LIMIT_NOTE.test(above[start] ?? "")) {
    const previous = lastRow(above, ITEM_START, start);
    if (FINISHED.test(above[previous] ?? "")) break;
    start = previous;
  }
  return Math.max(0, start);
}

function boxLayout(screen: Screen, top: number, bottom: number): Layout {
  const { lines } = screen;
  const placeholder = screen.solidLines ? QUEUE_PLACEHOLDER : ANY_PLACEHOLDER;
  const typed = readDraft(screen, { start: top + 1, end: bottom, margin: 2, placeholder });
  const overBox = lines[top - 1] ?? "";
  const above = trimRows(lines.slice(0, isHint(overBox, lines[bottom]?.length ?? 0) ? top - 1 : top));
  // An autocomplete list covers the newest rows, so what shows above it may be stale.
  const covered = COMPLETING.test(typed) && overBox.startsWith(" ");
  const last = lastRow(above, ITEM_START);
  const item = above[last] ?? "";
  const finished = FINISHED.test(item);
  const live = SPINNER.test(item) && !finished && (!covered || item.includes("…"));
  return {
    transcript: live ? above.slice(0, last) : above,
    notice: covered && !finished ? [] : above.slice(noticeStart(above)),
    status: live ? above.slice(last) : [],
    draft: lines[top + 1]?.startsWith("!") ? `!${typed}` : typed,
    footer: lines.slice(bottom + 1),
    panel: null,
  };
}

function panelLayout(lines: readonly string[], edge: number): Layout {
  // A tall panel pushes its own edge off the screen.
  const top = edge >= 0 ? edge : lastRow(lines, /^(?:[●⏺∷✻]|❯(?! +\d+\.)) /);
  const panel = lines.slice(top + 1);
  // A plan stands in a box of its own, which scrolls without a sign.
  const cut = top < 0 || /^ *Ready to code\?/.test(panel[0] ?? "");
  return { ...NO_LAYOUT, transcript: lines.slice(0, Math.max(0, top)), panel, traits: { cut } };
}

/** While the box holds a draft, a dialog is drawn above it and takes no keys. */
function behindDraft(screen: Screen, top: number, bottom: number): Layout | null {
  const hint = lastRow(screen.lines, BEHIND_DRAFT, top);
  const above = screen.lines.slice(0, Math.max(0, hint));
  const draft = readDraft(screen, { start: top + 1, end: bottom, margin: 2 });
  if (hint < 0 || top - hint > 4 || draft === "" || lastRow(above, PANEL_EDGE) < lastRow(above, /^[●⏺] /)) return null;
  const waiting = panelLayout(above, lastRow(above, PANEL_EDGE));
  const obstacle = `has an unsent draft in its input box (${JSON.stringify(summaryOf(draft))}), and takes no answer until that is sent, cleared or stashed with ctrl+s`;
  return { ...waiting, traits: { ...waiting.traits, obstacle, draft } };
}

function layout(screen: Screen): Layout | null {
  const { lines } = screen;
  const spoken = screenReaderLayout(screen);
  if (spoken) return spoken;
  if (endsInShellPrompt(lines)) return null;
  if (AGENT_VIEW_TITLE.test(screen.title) || AGENT_VIEW.test(lines.join("\n")))
    return { ...NO_LAYOUT, panel: [AGENT_VIEW_PANEL] };
  const bottom = lastRow(lines, PANEL_EDGE);
  const top = lastRow(lines, RULE, bottom);
  if (top < 0 || !RULE.test(lines[bottom] ?? "")) return panelLayout(lines, bottom);
  if (PROMPT.test(lines[top + 1] ?? "") || /^─+ ↑ \d+ more/.test(lines[top] ?? "")) {
    // With a key hint beneath it the box is still drawn, but the keys go elsewhere.
    // A status line of the user's stands above the mode's row, and can say anything.
    const footer = lines.slice(Math.max(bottom + 1, lastRow(lines, /^ {2}[⏸⏵]+ .* on\b/))).join("\n");
    const hasFocus = !KEY_HINT.test(footer) || WILL_RESUME.test(footer);
    return hasFocus ? (behindDraft(screen, top, bottom) ?? boxLayout(screen, top, bottom)) : panelLayout(lines, bottom);
  }
  // A rule may divide a panel's choices, or close the panel above its key hints.
  const divides = /^(?:[ ❯]*\d+\. |$)/.test(lines[bottom + 1] ?? "") && lastRow(lines, /^[●⏺∷✻] /, bottom) < top;
  return panelLayout(lines, divides ? top : bottom);
}

const LIMIT_WORDING =
  /(?:You['’](?:ve (?:hit|reached) your [^\n]{0,40}limit|re out of (?:extra usage|usage credits))|(?:Claude (?:AI )?usage|Usage|Session|(?:\w+ )?weekly|\d+-hour) limit reached)/;
const LIMIT_NOTICE = new RegExp(
  `^(?: *⎿ +|[∷✻·] |[●⏺] (?=.*resets? ))?(${LIMIT_WORDING.source}.*(?:\\n +\\S.*)*)`,
  "im",
);

const NO_IDLE_HINT: Condition = { region: "footer", match: PRESENT, unless: /\? for shortcuts/ };
const CLOSED = new RegExp(`${FINISHED.source}|^(?:∷| *⎿) +(?:Interrupted|API Error)|^[●⏺] (?:User d|D)eclined`, "m");
// The last item above the panel is a prompt, a reply or a spinner, with no ending beneath it.
const TURN_ABOVE_PANEL =
  /(?:^(?: {2}\S.*\n|\n)|(?:^|\n)(?:❯ [^/!].*|[●⏺] (?!API Error|(?:User d|D)eclined).*|[·✢✳✶✻✽*∗] .*….*)\n)(?:(?! *⎿ +(?:Interrupted|API Error|User rejected))(?: .*)?\n)*▔{3}/;
const HAS_DRAFT: Condition = { region: "input", match: /\S/ };

const modeSign = (words: string): Condition => ({ region: "footer", match: new RegExp(`^[ ⏸⏵]*${words} on\\b`, "im") });

export const claudeScreen: ScreenSpec = {
  layout,
  rules: [
    { ...dialogRule("agent-view", "dialog", new RegExp(`^${AGENT_VIEW_PANEL}$`)), aside: true },
    // A side question's panel covers the input box and the spinner, and the turn goes on behind it.
    {
      id: "side-question",
      state: "working",
      region: "dialog",
      match: SIDE_QUESTION,
      also: [{ region: "screen", match: TURN_ABOVE_PANEL }],
    },
    { ...dialogRule("side-question-open", "dialog", SIDE_QUESTION), aside: true },
    permissionRule("permission-shell", "command", /^ *Bash command[\s\S]*?\n╌+\n([\s\S]+?)(?:\n╌|$)/),
    permissionRule(
      "permission-shell-plain",
      "command",
      /^ *Bash command.*\n+([\s\S]+?)(?:\n+ *Do you want to pro.*)?$/,
    ),
    permissionRule(
      "permission-tool",
      "tool",
      /^(?: *Tool use.*\n+)? *(.+?)(?: Tool:)? \(MCP\)\n+(?:╌+\n([\s\S]+?)\n╌)?/,
      "wants to use $1: $2",
    ),
    permissionRule("permission-edit", "file", /^ *Do you want to (?:create|overwrite|make this edit to)\s([^?]+)\?/m),
    dialogRule("question", "question", /^ *(?:Ask(?: ·| {2})|[←☐☒]|Questions?: ).*\n+([^❯]*?)\n[ ❯]*[1y]\. /, "$1"),
    permissionRule(
      "permission-shell-tall",
      "command",
      /^(?:╌+\n)?( │ [\s\S]+?)\n╌+\n+ *Do you want to proceed\?/,
      "wants to run: … $1",
    ),
    dialogRule("permission-other", "permission", /^(.+)\n+╌+\n([^╌]+)╌+\n+ *Do you want to /, "$1: $2"),
    dialogRule(
      "permission",
      "permission",
      /^[ │]*(?:Do you want to (?:proceed|allow)|Would you like to proceed)|tab to amend/m,
    ),
    dialogRule("question-untitled", "question", /^[ ❯]*\d+\. (?:\[.\] )?Type something/m),
    dialogRule(
      "trust",
      "trust",
      /^[ │]*(Trust this (?:folder|repository)\?|Do you trust the files in this folder\?)|Yes, I trust this (?:folder|repository)/m,
      "$1",
    ),
    {
      ...limitRule("usage-limit-dialog", "screen", new RegExp(`^[\\s\\S]*(${LIMIT_WORDING.source}.*)`)),
      also: [{ region: "dialog", match: /Stop and wait for limit to reset/ }],
    },
    dialogRule("usage-limit-options", "usage-limit", /Stop and wait for limit to reset/),
    // A picker that a person opens during a turn does not stop it.
    {
      ...dialogRule("modal-in-turn", "dialog", /\S/),
      also: [{ region: "screen", match: TURN_ABOVE_PANEL }],
      aside: true,
    },
    dialogRule("dialog", "dialog", DIALOG_SIGN),
    // Only a modal panel has this edge, and a small pane cuts off its key hints.
    { ...dialogRule("modal", "dialog", /\S/), also: [{ region: "screen", match: /^▔{3}/m }] },

    limitRule("usage-limit-wait", "status", LIMIT_NOTICE),
    { id: "retrying", state: "working", region: "status", match: /^. (.*\bretrying\b.*)/i, detail: "$1" },
    { id: "spinner", state: "working", region: "status", match: /…|\.\.\.|^. Waiting for|esc to interrupt/ },
    { id: "interrupt-hint", state: "working", region: "footer", match: /\besc to interrupt|· esc(?: t[a-z ]*| )?…/i },
    { id: "queued", state: "working", region: "notice", match: /^❯ [\s\S]*\n +⎿ +Queued · .*$/ },
    { id: "subagent", state: "working", region: "footer", match: /^[ ❯]+◯ .* \d+s · [↑↓] /m },
    limitRule("usage-limit", "notice", LIMIT_NOTICE),
    limitRule("usage-limit-footer", "footer", /^ *⚠ (Usage limit reached.*)/m),
    // Streaming hides the spinner and a draft hides the hint. What is left is a reply without its finish marker,
    // which counts once the screen shows that turns get one, or the reply has run to several paragraphs.
    {
      id: "streaming",
      state: "working",
      region: "notice",
      match: /^(?:[●⏺] | {2}\S)/,
      unless: CLOSED,
      also: [HAS_DRAFT, NO_IDLE_HINT, { region: "screen", match: /^✻ .* · done |^ {2}\S.*\n\n {2}\S.*\n\n {2}\S/m }],
    },

    {
      id: "input-box-no-hint",
      state: "idle",
      weak: true,
      region: "notice",
      match: PRESENT,
      unless: CLOSED,
      also: [HAS_DRAFT, NO_IDLE_HINT],
    },
    SETTLED_BOX,
  ],
  endings: [
    {
      outcome: "interrupted",
      match: /^(?:∷| *⎿) +Interrupted\b|^[●⏺] (?:User d|D)eclined to answer|^ *⎿ +User rejected/m,
    },
    {
      outcome: "error",
      match:
        /^(?:∷| *⎿|[●⏺](?= API Error:)) +((?:API Error|Credit balance|Invalid API key|Not logged in|Prompt is too long|Request timed out).*(?:\n +\S.*)*)/m,
    },
    { outcome: "error", match: /^∷ +((?:.*\b(?:error|failed|unable)\b).*(?:\n +\S.*)*)/im },
    {
      outcome: "error",
      match: new RegExp(`^(?:∷|❯ .*\\n *⎿) +((?=.*(?:${ACCOUNT_ERROR.source})).*(?:\\n +\\S.*)*)`, "im"),
    },
    { outcome: "finished", match: FINISHED },
  ],
  willResume: { region: "footer", match: WILL_RESUME },
  background: [{ region: "footer", match: /· (\d+) (?:shells?|background tasks?)\b/ }],
  modes: {
    plan: modeSign("plan mode"),
    dontAsk: modeSign("don't ask"),
    manual: modeSign("manual mode"),
    acceptEdits: modeSign("accept edits"),
    auto: modeSign("auto mode"),
    bypassPermissions: modeSign("bypass permissions"),
  },
  model: [{ region: "screen", match: /^▝▜█+[▀▛▘]* +(\S[^·\n]*) · /m }],
};
