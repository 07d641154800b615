// The readers, on transcripts that are rewound, cut, replaced and deleted under them.
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { kindNamed } from "../../src/agents/kinds.ts";
import { readWork } from "../../src/features/conversations/daemon/read-work.ts";
import { NO_WORK } from "../../src/features/conversations/model/work.ts";
import { newCursor } from "../../src/model/conversation.ts";
import { linesAfter, linesBefore, stateOf } from "../../src/system/lines.ts";
import { entriesOf, layOut, readOn } from "../support/transcripts.ts";

function scratchHome() {
  const home = mkdtempSync(join(tmpdir(), "radar-test-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  return home;
}

const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const standing = (conversation) => entriesOf([...conversation.before()].reverse());
const at = (serial) => new Date(1.8e12 + serial).toISOString();

function workIn(conversation, known = NO_WORK) {
  const reading = readWork(conversation, known, (text) => text);
  for (let slice = reading.next(); ; slice = reading.next()) if (slice.done) return slice.value;
}

/** How each kind files a message, whose `parent` is the message before it, and a rewind of the prompt `dropped`. */
const WRITERS = {
  claude: {
    path: ".claude/projects/-app/id.jsonl",
    message: ({ id, role, text, parent }) => [
      { type: "api-request-blob", message: { role, content: text } },
      { parentUuid: parent, type: role, uuid: `m${id}`, timestamp: at(id), message: { role, content: text } },
      ...(parent ? [] : [{ parentUuid: `m${id}`, type: "attachment" }]),
    ],
  },
  pi: {
    path: ".pi/agent/sessions/--app--/2027_id.jsonl",
    heading: [
      { type: "session", id: "id" },
      { type: "model_change", id: "a", parentId: null },
      { type: "thinking_level_change", id: "b", parentId: "a" },
    ],
    message: ({ id, role, text, parent }) => [
      { type: "message", id: `m${id}`, parentId: parent, timestamp: at(id), message: { role, content: text } },
    ],
  },
  gemini: {
    path: ".gemini/tmp/app/chats/session-2027-id.jsonl",
    heading: [{ sessionId: "id" }],
    message: ({ id, role, text }) =>
      Array(role === "user" ? 1 : 2).fill({
        id: `m${id}`,
        timestamp: at(id),
        type: role === "user" ? role : "gemini",
        content: text,
      }),
    rewind: (dropped) => [{ $rewindTo: `m${dropped.id}` }],
  },
};

function transcript(kind, text = "") {
  const home = scratchHome();
  const { path: name, heading } = WRITERS[kind];
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, jsonLines(heading ?? []) + text);
  return { path, conversation: kindNamed(kind).transcripts.find("id", { HOME: home }) };
}

const claudeSays = (...texts) =>
  jsonLines(texts.map((content, index) => ({ type: index % 2 ? "assistant" : "user", message: { content } })));

test.each(Object.keys(WRITERS))("%s: after any turns and rewinds, every way of reading gives what stands", (kind) => {
  const turn = fc.record({
    back: fc.oneof({ weight: 3, arbitrary: fc.constant(0) }, fc.nat(3)),
    replies: fc.nat(2),
    pad: fc.nat(30_000),
  });
  const property = fc.property(fc.array(turn, { minLength: 1, maxLength: 8 }), (turns) => {
    const { path, conversation } = transcript(kind);
    const { message, rewind } = WRITERS[kind];
    let [live, serial, cursor, steps, work] = [[], 0, newCursor(), [], NO_WORK];
    for (const { back, replies, pad } of turns) {
      const dropped = back > 0 && live.filter(({ role }) => role === "user").at(-back);
      if (dropped) live = live.slice(0, live.indexOf(dropped));
      if (dropped && rewind) appendFileSync(path, jsonLines(rewind(dropped)));
      for (const role of ["user", ...Array(replies).fill("assistant")]) {
        const one = {
          id: ++serial,
          role,
          text: `${serial} 語${"x".repeat(pad)}`,
          parent: live.length ? `m${live.at(-1).id}` : null,
        };
        live.push(one);
        appendFileSync(path, jsonLines(message(one)));
      }
      const expected = live.map(({ role, text }) => `${role} ${text}`);
      cursor = JSON.parse(JSON.stringify(cursor));
      steps = readOn(conversation, cursor, steps);
      expect(entriesOf(steps)).toEqual(expected);
      expect(standing(conversation)).toEqual(expected);
      work = workIn(conversation, work);
      expect(work).toMatchObject({
        firstPrompt: live[0].text,
        prompt: live.findLast(({ role }) => role === "user").text,
        answer: replies > 0 ? live.at(-1).text : null,
      });
    }
    const paged = [];
    for (let [step] = conversation.before(); step; [step] = conversation.before(step.position)) paged.unshift(step);
    expect(entriesOf(paged)).toEqual(standing(conversation));
  });
  fc.assert(property, { seed: 19, numRuns: 40 });
});

test("lines are the same in both directions, wherever the chunks end", () => {
  const path = join(scratchHome(), "lines");
  const length = fc.oneof(fc.nat(3), fc.integer({ min: 16_380, max: 16_386 }), fc.nat(70_000));
  const property = fc.property(fc.array(length, { maxLength: 6 }), (lengths) => {
    const lines = lengths.map((count, index) => String(index).repeat(count));
    writeFileSync(path, lines.map((line) => `${line}\n`).join(""));
    const shape = ({ bytes, start, end }) => [String(bytes), start, end];
    const forwards = [...linesAfter(stateOf(path))].map(shape);
    expect(forwards.map(([text]) => text)).toEqual(lines);
    expect([...linesBefore(stateOf(path))].reverse().map(shape)).toEqual(forwards);
  });
  fc.assert(property, { seed: 19, numRuns: 150 });
});

test("no record, whatever its shape, makes a reader throw", () => {
  const key = fc.constantFrom(
    "type",
    "message",
    "content",
    "role",
    "payload",
    "item",
    "toolCalls",
    "parentUuid",
    "$set",
    "name",
    "input",
    "changes",
  );
  const word = fc.constantFrom(
    "user",
    "assistant",
    "gemini",
    "message",
    "event_msg",
    "response_item",
    "item_completed",
    "function_call",
    "FileChange",
    "tool_use",
    "constructor",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      word,
      fc.constantFrom(null, 1, true),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(key, tie("value")),
    ),
  }));
  const text = jsonLines(fc.sample(fc.dictionary(key, value), { seed: 19, numRuns: 3000 }));
  const home = scratchHome();
  mkdirSync(join(home, ".codex/sessions"), { recursive: true });
  writeFileSync(join(home, ".codex/sessions/rollout-2027-01-01T00-00-00-id.jsonl"), text);
  const codex = kindNamed("codex").transcripts.find("id", { HOME: home });
  for (const conversation of [codex, ...Object.keys(WRITERS).map((kind) => transcript(kind, text).conversation)]) {
    expect([...conversation.after(newCursor())].length).toBeGreaterThanOrEqual(3000);
    for (const { entries } of conversation.before())
      for (const entry of entries) expect(entry.text).toBeTypeOf("string");
  }
});

test("a cut-off last line waits for its end, and damaged, unknown and huge records are counted", () => {
  const [first, last] = [claudeSays("one", "two"), claudeSays("three")];
  const huge = claudeSays("x".repeat(9 << 20));
  const { path, conversation } = transcript(
    "claude",
    `${first}{"broken\n{"type":"new-fangled"}\n${huge}${last.slice(0, 20)}`,
  );
  const cursor = newCursor();
  const unread = (steps) => steps.flatMap((step) => step.unread ?? []);
  expect(unread(readOn(conversation, cursor))).toEqual(["damaged", "unknown", "too_long"]);
  expect(unread([...conversation.before()])).toEqual(["damaged", "too_long", "unknown", "damaged"]);
  appendFileSync(path, last.slice(20));
  expect([...conversation.after(cursor)]).toMatchObject([{ entries: [{ text: "three" }], rewoundTo: undefined }]);
  expect(standing(conversation)).toEqual([
    "user one",
    "assistant two",
    expect.stringMatching(/^note .*8 MiB/),
    "user three",
  ]);
});

test("a byte-order mark, CRLF and no last line break change nothing", () => {
  const { conversation } = transcript("claude", `\ufeff${claudeSays("one", "two").replaceAll("\n", "\r\n").trimEnd()}`);
  const cursor = newCursor();
  expect([standing(conversation), entriesOf(readOn(conversation, cursor))]).toEqual(
    Array(2).fill(["user one", "assistant two"]),
  );
  expect([...conversation.after(cursor)]).toEqual([]);
});

test("a file that is replaced is read afresh, and one that goes in the middle of a read says so", () => {
  const { path, conversation } = transcript("claude", claudeSays("one", "two"));
  const cursor = newCursor();
  let steps = readOn(conversation, cursor);
  writeFileSync(path, claudeSays("uno", "dos", "tres"));
  steps = readOn(conversation, cursor, steps);
  expect(entriesOf(steps)).toEqual(["user uno", "assistant dos", "user tres"]);

  const long = claudeSays(...Array(50).fill("x".repeat(2000)));
  const replace = () => {
    writeFileSync(`${path}.new`, long);
    renameSync(`${path}.new`, path);
  };
  for (const change of [replace, () => writeFileSync(path, ""), () => rmSync(path)]) {
    writeFileSync(path, long);
    const reading = conversation.after(newCursor());
    reading.next();
    change();
    expect(() => [...reading]).toThrow("deleted or replaced while it was being read");
  }
});

test("Claude's calls that run side by side, its commands and a prompt in mid-turn all stay", () => {
  const record = (uuid, parentUuid, type, content) => ({ parentUuid, type, uuid, message: { content } });
  const call = (id, name, input) => [{ type: "tool_use", id, name, input }];
  const result = (id, is_error) => [{ type: "tool_result", tool_use_id: id, content: id, is_error }];
  const { conversation } = transcript(
    "claude",
    jsonLines([
      record(
        "1",
        null,
        "user",
        "<command-message>review</command-message><command-name>/review</command-name><command-args>api</command-args>",
      ),
      record("2", "1", "assistant", call("a", "Edit", { file_path: "/app/a.ts" })),
      record(
        "3",
        "2",
        "assistant",
        call("b", "TodoWrite", {
          todos: [
            { content: "Read", status: "completed" },
            { content: "Fix", status: "pending" },
          ],
        }),
      ),
      record("4", "2", "user", result("a", true)),
      record("5", "3", "user", result("b")),
      { parentUuid: "5", attachment: { type: "queued_command", prompt: "and test it" }, type: "attachment", uuid: "6" },
      { type: "custom-title", customTitle: "Mine" },
      { type: "ai-title", aiTitle: "The model's" },
    ]),
  );
  expect(standing(conversation)).toEqual([
    ...["user /review api", "tool_call Edit: /app/a.ts", "tool_call TodoWrite"],
    ...["tool_result a", "tool_result b", "user and test it"],
  ]);
  expect(
    readOn(conversation)
      .flatMap(({ entries }) => entries)
      .slice(1, 4),
  ).toMatchObject([{ edits: ["/app/a.ts"] }, {}, { failed: true }]);
  expect(workIn(conversation)).toMatchObject({ title: { text: "Mine" }, plan: { done: 1, total: 2, current: "Fix" } });
});

function openCode() {
  const home = scratchHome();
  layOut(join(import.meta.dirname, "../kinds/recordings/opencode/homes/turns"), home);
  const path = join(home, ".local/share/opencode/opencode.db");
  const id = "ses_d3ad895e9ffeX3FDFRgeGTNYAa";
  return { path, id, conversation: kindNamed("opencode").transcripts.find(id, { HOME: home }) };
}

test("OpenCode's database is left as it was, and a read that is under way holds no lock on it", () => {
  const { path, conversation } = openCode();
  const before = readFileSync(path);
  expect(workIn(conversation)).toMatchObject({
    title: { text: "Mock session" },
    plan: { done: 1, total: 2, current: "Write the fix" },
  });
  expect(conversation.subagents().map(({ parent }) => parent)).toEqual([conversation.id]);
  expect([readdirSync(dirname(path)), readFileSync(path).equals(before)]).toEqual([["opencode.db"], true]);

  const db = new Database(path);
  db.exec("PRAGMA journal_mode = WAL; UPDATE session SET title = 'Renamed'");
  const reading = conversation.before();
  reading.next();
  expect(conversation.beside().title.text).toBe("Renamed");
  // This takes a lock that any open connection would deny.
  db.exec("PRAGMA journal_mode = DELETE");
  expect([...reading].length).toBeGreaterThan(10);
  db.close();
});

test("text in a database that is not UTF-8 is read as far as it goes", () => {
  const { path, conversation } = openCode();
  const db = new Database(path);
  db.exec("UPDATE session SET title = CAST(x'43c3a9ff41' AS TEXT)");
  db.close();
  expect(conversation.beside().title.text).toBe("Cé\ufffdA");
});

test("OpenCode's reply is read once it is whole, and what is undone goes", () => {
  const { path, id, conversation } = openCode();
  const db = new Database(path);
  const put = (table, ...values) =>
    db.exec(
      `INSERT OR REPLACE INTO ${table} VALUES (${values.map((value) => `'${typeof value === "object" ? JSON.stringify(value) : value}'`)})`,
    );
  const message = (name, time, data) => put("message", name, id, 1.9e12 + time, 1, data);
  const part = (name, data) => put("part", `${name}-part`, name, id, 1, 1, { type: "text", ...data });
  db.exec("PRAGMA foreign_keys = OFF");
  const cursor = newCursor();
  let steps = readOn(conversation, cursor);
  const tail = () => {
    steps = readOn(conversation, cursor, steps);
    return entriesOf(steps).slice(-2);
  };
  message("asked", 1, { role: "user" });
  tail();
  part("asked", { text: "Go on" });
  message("reply", 2, { role: "assistant" });
  part("reply", { text: "Hal" });
  expect(tail()).toEqual(["user Spent [limit]", "user Go on"]);
  part("reply", { text: "Half done", time: { end: 1 } });
  message("reply", 2, { role: "assistant", time: { completed: 1 } });
  expect(tail()).toEqual(["user Go on", "assistant Half done"]);
  db.exec(`UPDATE session SET revert = '{"messageID":"asked"}'`);
  expect([tail(), standing(conversation).slice(-2)]).toEqual(Array(2).fill(["assistant PONG", "user Spent [limit]"]));
  db.close();
});
