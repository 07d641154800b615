import { KEY_HINT } from "../../model/screen/dialog.ts";
import { endsInShellPrompt, NO_LAYOUT } from "../../model/screen/rows.ts";
import { blockedTitle, type ScreenRule, type ScreenSpec } from "../../model/screen/rules.ts";
import type { Region } from "../../model/screen/types.ts";
import type { BlockReason } from "../../model/state.ts";

// None of these agents was run through a turn. With no known layout to anchor on, the rules look only at the title and
// the last rows. A wrong `idle` would announce work as done, so those rules are off until a user turns them on.

const PROMPT = "[ │┃]*[>❯›❭→*]";
/** A prompt sign with nothing after it, or one row that begins with such a sign between two borders. */
const INPUT_BOX = `\\n${PROMPT}[ │┃]*(?:\\n|$)|\\n *[╭┌─━▄][─━▄].*\\n${PROMPT} .*\\n *[╰└─━▀][─━▀]`;

/** A real dialog takes the place of the input box. One above it is quoted, or has been answered. */
const live = ({ source, flags }: RegExp): RegExp => new RegExp(`(?:${source})(?![^]*?(?:${INPUT_BOX}))`, flags);

/** Blocked when the last rows hold all the phrases. */
function blocked(id: string, reason: BlockReason, match: RegExp, ...others: RegExp[]): ScreenRule {
  const also = others.map((other) => ({ region: "bottom" as const, match: live(other) }));
  return { id, state: "blocked", reason, region: "bottom", match: live(match), also };
}

function working(match: RegExp, region: Region = "bottom"): ScreenRule {
  return { id: region === "title" ? "title-working" : "working", state: "working", region, match };
}

/** An idle marker may outlast the opening of a dialog that no rule knows, so any key hint cancels it. */
function idle(match: RegExp, region: Region = "bottom"): ScreenRule {
  const also = [{ region: "bottom" as const, match: /\S/, unless: KEY_HINT }];
  return { id: region === "title" ? "title-idle" : "idle", state: "idle", region, match, also };
}

function spec(...rules: ScreenRule[]): ScreenSpec {
  return {
    layout: ({ lines }) => (/^[>❯]$/.test(lines.at(-1) ?? "") || !endsInShellPrompt(lines) ? NO_LAYOUT : null),
    rules: rules.filter(({ state }) => state !== "idle"),
    untested: rules.filter(({ state }) => state === "idle"),
  };
}

const TITLE_SPINNER = /^[⠁-⣿]/;

export const OTHER_SCREENS: Record<string, ScreenSpec> = {
  agy: spec(
    blocked("permission", "permission", /requesting permission for:/i, /do you want to proceed\?/i),
    working(/^ *[⠁-⣿] +\w+ing\b/m),
  ),
  amp: spec(
    blockedTitle(/plugin confirmation needed/i),
    blocked(
      "permission",
      "permission",
      /waiting for approval|run this command\?|allow (?:editing|creating) file:|invoke tool|confirm tool call/i,
    ),
    working(TITLE_SPINNER, "title"),
    working(/esc to cancel|^ *╰.*\b(?:thinking|streaming|running tools|waiting)\b/im),
    idle(/ - amp - /i, "title"),
  ),
  cursor: spec(
    blocked("permission-edit", "permission", /write to this file\?/i, /proceed \(y\)/i),
    blocked("permission", "permission", /\(y\) \(enter\)|keep \(n\)|skip \(esc or n\)|^[ │→]*(?:run|allow)\b.*\(y\)/im),
    working(/ctrl\+c to stop|\b[1-9]\d* background tasks?\b|^ *[⬡⬢⠁-⣿]+ +\w+ing\b/im),
  ),
  devin: spec(
    blocked("permission", "permission", /approve once/i, /esc cancel/i),
    blocked("trust", "trust", /do you trust\b.*\bdirectory/i),
    working(/esc to interrupt|guide devin while it works/i),
    idle(/^ *❭[\s\S]*context:/im),
  ),
  droid: spec(
    { ...blocked("login", "dialog", /^(Please login with your Factory account)/m, /^[> ] Exit$/m), detail: "$1" },
    blocked("permission", "permission", /> (?:yes, allow|no, cancel)/i, /enter to select/i, /esc to cancel/i),
    blocked("dialog", "dialog", /enter (?:to )?select/i, /esc (?:to )?cancel/i, /navigate/i),
    working(/esc to stop/i),
  ),
  grok: spec(
    blockedTitle(/action required/i),
    blocked("dialog", "dialog", /^ *┃.*\([●○]\)/m),
    working(TITLE_SPINNER, "title"),
    working(/^ *[⠁-⣿].*\[stop\]$/im),
    idle(/\bgrok$/i, "title"),
  ),
  hermes: spec(
    blockedTitle(/^⚠/),
    blocked("dialog", "dialog", /enter (?:to )?confirm|sudo password/i),
    working(/^⏳/, "title"),
    working(/ctrl\+c to interrupt/i),
    idle(/^✓/, "title"),
  ),
  kiro: spec(
    blocked("permission", "permission", /requires approval/i, /yes, single permission|trust, always allow/i),
    working(/kiro is working/i),
    idle(/ask a question or describe a task[\s\S]*\/copy to clipboard/i),
  ),
  maki: spec(
    blocked("permission", "permission", /permission required/i, /y allow/i, /n deny/i),
    blocked("plan", "question", /plan complete/i, /enter confirm/i),
    working(/[⠁-⣿] *\[(?:BUILD|PLAN|BASH)\].*$/),
    idle(/\[(?:BUILD|PLAN|BASH)\].*$/),
  ),
  qodercli: spec(
    blocked("permission", "permission", /permission required|allow once or always\?/i),
    blocked("question", "question", /enter your response|shell awaiting input/i),
    working(/\(esc to cancel,|^ *[⠁-⣿] +\S/im),
  ),
};
