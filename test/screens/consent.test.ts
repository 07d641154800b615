import fc from "fast-check";
import { expect, test } from "vitest";
import { callOf } from "../../src/agents/calls.ts";
import { needsWholeList, planAnswer } from "../../src/model/answer.ts";
import { readScreen } from "../../src/model/screen/read.ts";
import { summaryOf, withRequest } from "../../src/model/screen/request.ts";
import { kindsWith, RECORDINGS, recording } from "./recorded.ts";

const RUNS = { seed: 3, numRuns: 300 };

function read(prefix, change = (row) => row) {
  const { spec, screen } = recording(prefix);
  return readScreen(spec, { ...screen, lines: screen.lines.map(change) });
}

const complete = (prefix, ...calls) =>
  withRequest(
    read(prefix),
    calls.map((call) => ({ call })),
  );
const numbered = (labels) => labels.map((label, index) => ({ label, number: index + 1, selected: index === 0 }));

function chosen({ dialog, reason }, given) {
  return dialog.choices[planAnswer(dialog.choices, reason, given).index].label;
}

test.each([
  ["claude/blocked--permission-plan", "Yes, manually approve edits"],
  ["gemini/blocked--permission-plan", "Yes, manually accept edits"],
  ["codex/blocked--plan", "Yes, implement this plan"],
  ["codex/blocked--permission-mcp", "Allow"],
  ["claude/blocked--folder-trust", "Yes, I trust this folder"],
  ["claude/blocked--permission-screen-reader", "Yes"],
  ["gemini/blocked--permission-screen-reader", "Allow once"],
  ["opencode/blocked--permission-lines--30", "Allow once"],
])("yes at %s is %j", (prefix, label) => {
  expect(chosen(read(prefix), "yes")).toBe(label);
});

test.each([
  "claude/blocked--permission-short",
  "claude/blocked--auto-mode-offer",
  "opencode/blocked--permission-always",
])("yes at %s is refused with the choices", (prefix) => {
  for (const word of ["yes", "Y", "ye", "Yes,", " yes "])
    expect(() => chosen(read(prefix), word)).toThrow(/The choices are: \d\. /);
});

test("a list that has scrolled is seen whole before yes is looked for in it", () => {
  expect(needsWholeList(read("claude/blocked--permission-short").dialog, "yes")).toBe(true);
  expect(needsWholeList(read("claude/blocked--permission-tall").dialog, "yes")).toBe(false);
});

test("yes never picks a lasting approval, wherever that stands", () => {
  const lasting = [
    "Yes, and use auto mode",
    "Yes, clear context and implement",
    "Yes, and don't ask again for these files (a)",
    "Yes, automatically accept edits",
    "Yes, allow reading from /etc during this session",
    "Allow always",
    "Allow for this sessi…",
    "Yes,",
  ];
  const once = fc.constantFrom("Yes", "Allow once", "Yes, proceed (y)", "Yes, manually approve edits");
  const reason = fc.constantFrom("permission", "dialog", "trust");
  fc.assert(
    fc.property(fc.shuffledSubarray(lasting, { minLength: 1 }), once, fc.nat(8), reason, (others, label, at, why) => {
      expect(() => planAnswer(numbered(others), why, "yes")).toThrow("one-time approval");
      const labels = others.toSpliced(at, 0, label);
      expect(labels[planAnswer(numbered(labels), why, "yes").index]).toBe(label);
    }),
    RUNS,
  );
});

test.each(kindsWith("blocked--question-several"))(
  "a question of %s takes several answers, by number or label",
  (kind) => {
    const { choices } = read(`${kind}/blocked--question-several`).dialog;
    for (const given of ["1,3", "3 1", "docs, API", "1,docs,1"])
      expect(planAnswer(choices, "question", given)).toEqual({ action: "tick", indexes: [0, 2], words: null });
    expect(() => planAnswer(choices, "question", "1,9")).toThrow('"9" does not name');
    expect(planAnswer(choices, "question", "cancel").action).toBe("dismiss");
    expect(read(`${kind}/blocked--question-review`).dialog.choices[0].label).toBe("Submit answers");
  },
);

test.each(kindsWith("blocked--permission-lines--80"))(
  "%s: a command keeps its line breaks, and one that is not all on the screen says so",
  (kind) => {
    expect(read(`${kind}/blocked--permission-lines--80`).dialog).toMatchObject({
      text: expect.stringContaining("echo harmless\ntouch SECOND_LINE\necho third"),
      cut: false,
    });
    expect(read(`${kind}/blocked--permission-tall`).dialog.cut).toBe(true);
  },
);

test.each(kindsWith("blocked--permission-tall"))(
  "%s: a long command is completed from its call, and never from a guess",
  (kind) => {
    const tall = `${kind}/blocked--permission-tall`;
    const lines = Array.from({ length: 45 }, (_, index) => `touch file${index + 1}`);
    const bash = (rows) => callOf("bash", { command: rows.join("\n") });
    const { dialog, detail } = complete(tall, bash(["ls"]), bash(lines));
    expect([dialog.cut, dialog.text.includes(lines.join("\n"))]).toEqual([false, true]);
    expect(detail).toMatch(/^wants to run: touch file1 ⏎ touch file2 .*…$/);
    expect(complete(tall, bash(["ls"])).dialog).toEqual(read(tall).dialog);
    expect(complete(tall, bash(lines), bash(lines.with(24, "rm -rf ."))).dialog).toEqual(read(tall).dialog);
  },
);

test.each(kindsWith("blocked--permission-mcp"))("%s: a dialog for an MCP tool has its arguments", (kind) => {
  const call = callOf("mcp__shop__drop_table", { table: "users", command: "one\ntwo" });
  const { dialog, detail } = complete(`${kind}/blocked--permission-mcp`, callOf("Read", { path: "a" }), call);
  expect(detail).toBe('wants to use mcp__shop__drop_table: table="users", command="one\\ntwo"');
  expect(dialog.text).toContain("table: users\ncommand:\none\ntwo");
});

test("a summary loses no word without saying so, and holds nothing that a terminal would act on", () => {
  const piece = fc.constantFrom("rm", "x", "\n", " ".repeat(700), "\x1b]0;", "\u202e", "\r", "é".repeat(90));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const summary = summaryOf(`${pieces.join("")}\nLAST`);
      expect(summary).toMatch(/^[^\p{Cc}\u202e]{0,240}$/u);
      expect(summary).toMatch(/(?:(?:^|⏎ )LAST|…)$/);
    }),
    RUNS,
  );
});

test("a dialog behind a draft names the draft", () => {
  expect(read("claude/blocked--permission-behind-draft").dialog.obstacle).toContain('"my draft"');
});

test("the keys that a dialog names take the place of Enter and Esc", () => {
  const rebound = read("pi/blocked--permission-shell", (row) =>
    row.replace("enter select", "ctrl+y select").replace("escape/ctrl+c", "ctrl+q"),
  );
  expect(rebound.dialog.keys).toEqual({ Enter: "ctrl+y", Escape: "ctrl+q" });
  expect(read("pi/blocked--permission-shell").dialog.keys).toBeUndefined();
});

test("Claude's screens read the same with the bullet that it has on macOS", () => {
  for (const { name, spec, screen } of RECORDINGS.filter(({ kind }) => kind === "claude")) {
    const lines = screen.lines.map((row) => row.replace(/^●/, "⏺"));
    const reading = JSON.stringify(readScreen(spec, { ...screen, lines })).replaceAll("⏺", "●");
    expect(JSON.parse(reading), name).toEqual(readScreen(spec, screen));
  }
  const failed = read("claude/idle--after-api-error--80", (row) => row.replace(/^(?:∷| *⎿|●) +(?=API Error)/, "⏺ "));
  expect(failed.ending).toBe("error");
});

test.each(["opencode", "kilo"])(
  "%s: the page that confirms a lasting approval names the choice that led to it",
  (kind) => {
    expect(read(`${kind}/blocked--permission-always`).dialog.confirms).toBe("Allow always");
    expect(read(`${kind}/blocked--permission-shell`).dialog.confirms).toBeUndefined();
  },
);
