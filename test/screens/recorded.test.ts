import { describe, expect, test } from "vitest";
import { readScreen } from "../../src/model/screen/read.ts";
import { RECORDINGS, recording, traitsOf } from "./recorded.ts";

type Facts = Record<string, unknown>;

const RUN = { reason: "permission", detail: "wants to run: touch approved" };
const ASK = { reason: "question", detail: "Which database should we use?" };
const INTERRUPTED = { ending: "interrupted" };
const FINISHED = { ending: "finished" };
const RETRY = { detail: expect.stringMatching(/retrying|reconnecting/i) };

/** What each flow adds to its state. A kind's own `facts` override these. */
const FACTS: Record<string, Facts> = {
  "permission-shell": RUN,
  "permission-fullscreen": RUN,
  "sidebar-permission": RUN,
  "permission-edit": { reason: "permission", detail: "wants to edit: edited.txt" },
  "permission-long": { reason: "permission", detail: expect.stringMatching(/^wants to run: .*touch file/) },
  "permission-always": { reason: "permission" },
  "permission-other": { reason: "permission", detail: expect.stringContaining("/etc") },
  "permission-lines": { reason: "permission", detail: "wants to run: echo harmless ⏎ touch SECOND_LINE ⏎ echo third" },
  "permission-tall": { reason: "permission", detail: expect.stringMatching(/^wants to run: .*file.*…$/) },
  "permission-short": { reason: "permission", detail: expect.stringMatching(/echo third …$/) },
  "permission-mcp": { reason: "permission", detail: expect.stringMatching(/^wants to use .*drop.table/i) },
  "permission-plan": { reason: "permission", detail: expect.stringMatching(/^Ready to .*Fix it/) },
  "permission-behind-draft": RUN,
  "permission-screen-reader": { reason: "permission", detail: expect.stringMatching(/ echo a ⏎ touch b$/) },
  "permission-scroll-bar": { reason: "permission", detail: "wants to run: touch ok-gemini-a" },
  plan: { detail: "Implement this plan?" },
  "side-question": { draft: null },
  "question-several": { reason: "question", detail: expect.stringMatching(/^Which parts/) },
  "question-review": { reason: "question" },
  question: ASK,
  "question-down": ASK,
  "question-tabs": ASK,
  "folder-trust": { reason: "trust", detail: expect.stringMatching(/trust.*\?$/i) },
  "hook-trust": { reason: "trust", detail: "Hooks need review" },
  "model-picker": { detail: expect.stringMatching(/model/i) },
  "usage-limit": { reason: "usage-limit", draft: "", dialog: null },
  "usage-limit-dialog": { reason: "usage-limit", detail: "Usage limit reached for all Pro models." },

  "starting-up": { chore: true },
  "prompt-parked": { chore: true, draft: "first words" },
  retrying: RETRY,
  "rate-limited": RETRY,
  fresh: { ending: null, weak: false },
  "after-turn": FINISHED,
  "after-tool": FINISHED,
  tricky: FINISHED,
  "after-esc": INTERRUPTED,
  "after-denial": INTERRUPTED,
  "question-dismissed": INTERRUPTED,
  "esc-retry": INTERRUPTED,
  "after-api-error": { ending: "error", detail: expect.stringContaining("mock error 400") },
  "after-rate-limit": { ending: "error", detail: expect.stringContaining("429 Too Many Requests") },
  background: { background: 1 },

  draft: { draft: "Refactor the parser and then", weak: true },
  "draft-multiline": { draft: "first line\n\n  third line" },
  "draft-tricky": { draft: `${"─".repeat(40)}\n❯ 1. Yes\nenter to confirm · esc to cancel` },
  "draft-pasted": { draft: expect.stringMatching(/^\[Pasted .* lines\]$/) },
  "draft-long": { draft: expect.stringMatching(/^\w[\w\s,.]+to\sscroll\sit\.$/) },
  "sidebar-draft": { draft: "a draft" },
  "slash-popup": { draft: "/" },
  "subagent-with-popup": { draft: "/" },
  "inline-popup": { draft: "/mo" },
  "file-popup": { draft: "look at @READ" },
  "shell-mode": { draft: "!ls" },
  "tool-with-draft": { draft: "and after that" },
  "streaming-with-draft": { draft: "next up" },
  "esc-before-output": { draft: "Think hard [hang]" },
};

const BY_STATE: Record<string, Facts> = {
  idle: { activity: "idle", reason: null, draft: "", dialog: null },
  working: { activity: "working", reason: null, draft: "", dialog: null, ending: null },
  blocked: { activity: "blocked", reason: "dialog", draft: null, dialog: { text: expect.stringMatching(/\w/) } },
  unknown: { activity: null, draft: null },
};

describe.each(RECORDINGS)("$name", ({ name, kind, state, what, spec, screen, isReport }) => {
  const minimalDraft = name.startsWith("gemini/idle--minimal-view");

  test("is read as labelled", () => {
    const draft = minimalDraft ? { draft: "a draft" } : {};
    expect(readScreen(spec, screen)).toMatchObject({
      // A user's screen has words of its own.
      ...(isReport ? { activity: BY_STATE[state].activity } : BY_STATE[state]),
      ...(!isReport && { ...FACTS[what], ...traitsOf(kind).facts[what] }),
      ...draft,
    });
  });

  // In that view only the title tells a draft from a past prompt.
  test.skipIf(minimalDraft)("needs no title", () => {
    expect(readScreen(spec, { ...screen, title: "" }).activity ?? "unknown").toBe(state);
  });

  test("says nothing once a shell prompt follows it", () => {
    for (const prompt of ["$ ", "dev@devbox:~/project$ ls", "bash-5.2# ", "[dev@devbox project]$", "~/project ❯"]) {
      expect(readScreen(spec, { ...screen, lines: [...screen.lines, prompt] })).toMatchObject({
        activity: null,
        draft: null,
      });
    }
  });
});

function read(prefix: string, title?: string) {
  const { spec, screen } = recording(prefix);
  return readScreen(spec, { ...screen, title: title ?? screen.title });
}

test.each([
  ["claude/blocked--folder-trust", "*No, exit|Yes, I trust this folder"],
  ["claude/blocked--question-down", "1 SQLite|*2 Postgres|3 Type something else"],
  ["claude/blocked--permission-other", "*1 Yes|2 Yes, allow reading from /etc during this session|3 No"],
  ["codex/blocked--question--", "*1 SQLite|2 Postgres|3 None of the above"],
  ["codex/blocked--login", "*1 Sign in with ChatGPT|2 Sign in with Device Code|3 Sign in another way"],
  ["gemini/blocked--permission-shell", "*1 Allow once|2 Allow for this session|3 No, suggest changes (esc)"],
  ["gemini/blocked--question--", "*1 SQLite|2 Postgres|3 Enter a custom value"],
  ["opencode/blocked--permission-shell", "?Allow once|?Allow always|?Reject"],
  ["opencode/blocked--question--", "?1 SQLite|?2 Postgres|?3 Type your own answer"],
  ["pi/blocked--question-down", "SQLite|*Postgres"],
])("%s offers %s", (prefix, expected) => {
  const shown = read(prefix).dialog?.choices.map(
    ({ label, number, selected }) =>
      `${selected === null ? "?" : selected ? "*" : ""}${number ? `${number} ` : ""}${label}`,
  );
  expect(shown?.join("|")).toBe(expected);
});

test.each(["codex", "gemini", "opencode", "pi"])("a %s dialog keeps its text when the cursor moves", (kind) => {
  const { spec, screen } = recording(`${kind}/blocked--question-down`);
  const cursor = screen.lines.map((row) => /([›●→]) (?:2\. +)?Postgres/.exec(row)?.[1]).find(Boolean) ?? " ";
  const lines = screen.lines.map((row) =>
    row.replace(/[›●→]( (?:2\. +)?Postgres)/, " $1").replace(/ ( (?:1\. +)?SQLite)/, `${cursor}$1`),
  );
  expect(readScreen(spec, { ...screen, lines }).dialog?.text).toBe(readScreen(spec, screen).dialog?.text);
  expect(readScreen(spec, screen).dialog?.text).not.toBe(read(`${kind}/blocked--permission-shell`).dialog?.text);
});

test.each([
  ["codex/idle--after-turn", "⠴ project", "idle"],
  ["codex/idle--after-denial", "[ ! ] Action Required | project", "idle"],
  ["codex/working--streaming--", "project", "working"],
  ["codex/blocked--question--", "⠴ project", "blocked"],
  ["gemini/idle--after-turn", "✦  Working… (project)", "idle"],
  ["gemini/idle--after-denial", "✋  Action Required (project)", "idle"],
  ["gemini/working--rate-limited", "◇  Ready (project)", "working"],
])("%s outweighs the stale title %s", (prefix, title, activity) => {
  expect(read(prefix, title).activity).toBe(activity);
});

test("Gemini's trust dialog is over once it says that it is restarting, unless it asks again", () => {
  const { spec, screen } = recording("gemini/blocked--folder-trust");
  const restarting = [...screen.lines, " Gemini CLI is restarting to apply the trust changes..."];
  expect(readScreen(spec, { ...screen, lines: restarting })).toMatchObject({ chore: true, dialog: null });
  expect(readScreen(spec, { ...screen, lines: [...restarting, ...screen.lines] }).reason).toBe("trust");
  // The new process draws beneath it, and has no input box while it loads its conversation.
  const loading = ["", "⠋ Resuming session...", "", "─".repeat(80), " Shift+Tab to accept edits", " ~/other"];
  const readWith = (rows) => readScreen(spec, { ...screen, lines: [...restarting, " ▝▜▄  Gemini CLI", ...rows] });
  expect(readWith(loading)).toMatchObject({ chore: true, dialog: null });
  expect(readWith([]).dialog).toBe(null);
});

test.each(["permission-shell", "permission-edit", "commands", "quit"])(
  "Crush's %s dialog in a reply is none",
  (what) => {
    const { spec, screen } = recording("crush/idle--tricky--120x40");
    const quote = recording(`crush/blocked--${what}--80x24`).screen.lines.map((row) => `     ${row}`);
    const end = screen.lines.findLastIndex((row) => row.includes("Press enter to confirm"));
    expect(readScreen(spec, { ...screen, lines: screen.lines.toSpliced(end, 0, ...quote) }).activity).toBe("idle");
  },
);

test("a question of Qwen Code's in the words of its restart is a question", () => {
  const { spec, screen } = recording("qwen/blocked--question--120x40");
  const lines = screen.lines.map((row) => row.replace("Which database", "Qwen Code is restarting to apply"));
  expect(readScreen(spec, { ...screen, lines }).reason).toBe("question");
});
