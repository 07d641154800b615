// Transcripts with few fields, as older agents and other tools write them, read with no daemon and far from UTC.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

const AT = ["2026-03-01T14:59:00Z", "2026-03-01T15:01:00Z"];
const ASKED = ["raise maxRetryCount in src/net/retry.ts", "認証エラーを直して"];
const turns = (records) => ASKED.flatMap((text, turn) => records(text, AT[turn], turn));
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

const claude = (more) =>
  turns((content, timestamp) => [
    { type: "user", timestamp, message: { content }, ...more },
    {
      ...{ type: "assistant", timestamp, ...more },
      message: { model: "m", content: "done", usage: { input_tokens: 10, output_tokens: 1 } },
    },
  ]);
const sent = (role, text, timestamp) => ({
  ...{ type: "response_item", timestamp },
  payload: { type: "message", role, content: [{ type: "input_text", text }] },
});

const FILES = {
  bare: [".claude/projects/p/bare.jsonl", `${lines(claude({ sessionId: "bare" }))}{"type":"user","mess`],
  flat: [
    ".claude/projects/p/flat.jsonl",
    lines([{ type: "new-thing" }, ...claude({ sessionId: "flat", parentUuid: null })]),
  ],
  sent: [
    ".codex/sessions/2026/03/01/rollout-sent.jsonl",
    lines([
      { type: "session_meta", payload: { id: "sent" } },
      sent("user", "<environment_context>here</environment_context>", AT[0]),
      ...turns((text, timestamp) => [
        sent("user", text, timestamp),
        sent("assistant", "done", timestamp),
        {
          ...{ type: "event_msg", timestamp },
          payload: { type: "token_count", info: { last_token_usage: { input_tokens: 10, output_tokens: 1 } } },
        },
      ]),
    ]),
  ],
  named: [
    ".pi/agent/sessions/p/mine.jsonl",
    lines([
      { type: "session", id: "named" },
      ...turns((content, timestamp) => [
        { type: "message", parentId: null, timestamp, message: { role: "user", content } },
        {
          ...{ type: "message", parentId: null, timestamp },
          message: { role: "assistant", content: "done", usage: { input: 10, output: 1 } },
        },
      ]),
    ]),
  ],
  keyless: [
    ".gemini/tmp/p/chats/session-1.jsonl",
    lines([
      { sessionId: "keyless" },
      ...turns((content, timestamp) => [
        { type: "user", timestamp, content },
        { type: "gemini", timestamp, content: "done", tokens: { input: 10, output: 1 } },
      ]),
    ]),
  ],
};
const UNREADABLE = [
  [".pi/agent/sessions/p/headless.jsonl", lines([{ type: "message" }])],
  [".gemini/tmp/p/chats/session-2.json", '{\n  "sessionId": "old",\n  "messages": []\n}\n'],
];

test("every turn is listed, found, shown and counted, and a file that cannot be read is named", async () => {
  const fleet = startFleet({ env: { TZ: "Asia/Tokyo" } });
  for (const [name, text] of [...Object.values(FILES), ...UNREADABLE]) {
    mkdirSync(dirname(join(fleet.home, name)), { recursive: true });
    writeFileSync(join(fleet.home, name), text);
  }
  const all = Object.keys(FILES).sort();
  const { conversations, unread } = await fleet.ok(["history", "list"]);
  expect(conversations.map(({ id, title }) => [id, title]).sort()).toEqual(all.map((id) => [id, ASKED[0]]));
  expect(unread).toMatchObject({ unknown: 1, transcripts: 2 });
  const found = async (...words) =>
    (await fleet.ok(["history", "search", ...words])).conversations.map(({ id }) => id).sort();
  expect([await found("retryCou", "net/retry.ts", "エラー"), await found("raise", "OR", '"done*')]).toEqual([all, []]);

  for (const id of all) {
    const { entries } = await fleet.ok(["history", "show", id]).then(({ conversation }) => conversation);
    const said = entries.flatMap(({ role, text }) => (role === "note" ? [] : text));
    expect(said, id).toEqual([ASKED[0], "done", ASKED[1], "done"]);
  }
  const { rows, problems } = (await fleet.ok(["usage"])).usage;
  expect(rows.map(({ day, input }) => [day, input])).toEqual([
    ["2026-03-01", 50],
    ["2026-03-02", 50],
  ]);
  expect(problems.toSorted()).toEqual([expect.stringContaining("session-2.json"), expect.stringContaining("headless")]);
});
