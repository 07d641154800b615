import fc from "fast-check";
import { expect, test } from "vitest";
import { renumbered } from "../../src/agents/opencode/fork.ts";
import { composeBriefing, MAX_BRIEFING, Recollection } from "../../src/features/conversations/model/briefing.ts";
import { refuseText } from "../../src/model/prompt.ts";
import { runs } from "../support/runs.ts";

const PLAIN = {
  ...{
    name: "old",
    title: "t".repeat(200),
    kind: "pi",
    cwd: "/p",
    standing: "It was not in a turn.",
    conversation: "c1",
    skipped: 0,
  },
  ...{ prompts: [], todos: [], answer: null, isAnswerOld: false, changes: null, failures: [], problems: [] },
};

test("a briefing can always be sent, and stays within its size", () => {
  const piece = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\x1b[31m", "\r", "</prompt>", "😀", "word "));
  const text = fc.tuple(piece, fc.constantFrom(1, 40, 4000)).map(([one, times]) => one.repeat(times));
  const many = (item) =>
    fc.tuple(fc.array(item, { maxLength: 4 }), fc.constantFrom(1, 30)).map(([some, times]) =>
      Array(times)
        .fill(some)
        .flat()
        .map((one) => structuredClone(one)),
    );
  const file = fc.record({ path: text, change: fc.constant("modified"), added: fc.nat(), removed: fc.nat() });
  const facts = fc.record({
    ...{ cwd: text, answer: text, prompts: many(text), problems: many(text) },
    todos: many(fc.record({ text, status: fc.constant("pending") })),
    failures: many(fc.record({ what: text, output: text })),
    changes: many(file).map((files) => ({
      branch: "b",
      base: "main",
      added: 1,
      removed: 1,
      files,
      count: files.length,
    })),
  });
  const long = "long words ".repeat(2000);
  const full = (item) => Array.from({ length: 100 }, () => structuredClone(item));
  const files = full({ path: long, change: "modified", added: 100_000, removed: 100_000 });
  const largest = {
    ...{
      name: "n".repeat(64),
      cwd: long,
      answer: long,
      prompts: [long, ...full("p".repeat(60)), long],
      problems: full(long),
    },
    ...{ todos: full({ text: long, status: "pending" }), failures: full({ what: long, output: long }) },
    changes: { branch: long, base: long, added: 1, removed: 1, files, count: 100 },
  };
  const holds = (given) => {
    const briefing = composeBriefing({ ...PLAIN, ...given });
    expect([refuseText(briefing, false), briefing.isWellFormed()]).toEqual([null, true]);
    expect(briefing.length).toBeLessThanOrEqual(MAX_BRIEFING);
    expect(briefing.split("</prompt>").length).toBe(briefing.split("\n<prompt>\n").length);
  };
  fc.assert(fc.property(facts, holds), { seed: 19, numRuns: runs(60), examples: [[largest]] });
});

test("it keeps the first prompt and the latest, and counts what it cuts", () => {
  const prompts = Array.from({ length: 50 }, (_, index) => `prompt ${index} ${"x".repeat(900)}`);
  const briefing = composeBriefing({ ...PLAIN, prompts, skipped: 7, answer: `start${"y".repeat(3992)}end` });
  const shown = [...briefing.matchAll(/^prompt (\d+)/gm)].map(([, number]) => Number(number));
  expect(shown).toEqual([0, 41, 42, 43, 44, 45, 46, 47, 48, 49]);
  expect(briefing).toContain("[47 more prompts left out]");
  expect(briefing).toMatch(/starty+\n\[… 1000 characters cut …\]\ny+end/);
});

test("a command has failed only if its latest run did", () => {
  const ran = (call, text, failed) => [
    { role: "tool_call", call, text },
    { role: "tool_result", call, text: `out ${call}`, failed },
  ];
  const entries = [
    ...[ran("1", "Bash: npm test", true), ran("2", "exec_command: make", false), ran("3", "Read: a.ts", true)].flat(),
    { role: "assistant", text: "Half done" },
    { role: "user", text: "Go on" },
    ...[ran("4", "Bash: npm test", false), ran("5", "exec_command: make", true)].flat(),
    ...ran("6", "run_commands: lint", true),
  ];
  const past = new Recollection();
  for (const entry of entries.toReversed()) past.take(entry);
  expect(past).toMatchObject({
    failures: [{ what: "Command: lint" }, { what: "Command: make", output: "out 5" }],
    answer: "Half done",
    isAnswerOld: true,
  });
});

test("OpenCode's copy shares no id with its original, keeps their order, and lacks an unfinished reply", () => {
  const [session, asked, replied, part] = [
    "ses_d368bcd06ffeAAAA",
    "msg_2c974345b001ZZZZ",
    "msg_2c9743a36001AAAA",
    "prt_2c9743466001AAAA",
  ];
  const message = (id, role, more, parts = []) => ({
    info: { id, role, sessionID: session, time: {}, ...more },
    parts,
  });
  const messages = [
    message(asked, "user", {}, [{ id: part, messageID: asked }]),
    message(replied, "assistant", { parentID: asked, time: { completed: 2 } }),
    message("msg_2c9743a37001AAAA", "assistant"),
  ];
  const { id, json } = renumbered(
    { info: { id: session, share: { url: "u" } }, messages },
    { directory: "/new", title: "t" },
    5,
  );
  const {
    info,
    messages: [first, second, ...rest],
  } = JSON.parse(json);
  expect(json).not.toMatch(/AAAA|ZZZZ|share/);
  expect([info, rest]).toMatchObject([{ id, directory: "/new", time: { created: 5 } }, []]);
  expect([second.info.parentID, first.parts[0].messageID, first.info.sessionID]).toEqual([
    first.info.id,
    first.info.id,
    id,
  ]);
  expect(first.info.id < second.info.id).toBe(true);
});
