import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { codex } from "../../src/agents/codex/index.ts";
import { entriesOf } from "../support/transcripts.ts";

const line = (payload, at = 0) => `${JSON.stringify({ timestamp: new Date(at).toISOString(), payload })}\n`;
const said = (text, at) => line({ type: "item_completed", item: { type: "UserMessage", content: text } }, at);

function codexHome() {
  const home = mkdtempSync(join(tmpdir(), "radar-test-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const write = (path, text) => {
    mkdirSync(join(home, path, ".."), { recursive: true });
    writeFileSync(join(home, path), text);
    return join(home, path);
  };
  return { env: { CODEX_HOME: home }, write };
}

test("a conversation that was rewound twice is its newest file, after what it keeps of the others", () => {
  const { env, write } = codexHome();
  const record = (type, payload) => `${JSON.stringify({ type, payload })}\n`;
  const prompt = (message) => record("event_msg", { type: "user_message", message });
  const after = (thread_id, kept) =>
    record("session_meta", { history_base: { thread_id, end_byte_offset: kept.length } });
  const [first, second] = [prompt("one"), after("id", prompt("one")) + prompt("two")];
  write("sessions/2026/01/09/rollout-2026-01-09T23-00-00-id.jsonl", first + prompt("rewound"));
  write("sessions/2026/01/10/rollout-2026-01-10T01-00-00-id_a.jsonl", second + prompt("rewound too"));
  const path = write(
    "sessions/2026/01/10/rollout-2026-01-10T02-00-00-id_b.jsonl",
    after("a", second) + prompt("three"),
  );
  write("sessions/2026/01/10/rollout-2026-01-10T03-00-00-fork.jsonl", after("a", second) + prompt("forked"));
  const lines = (id) => entriesOf([...codex.transcripts.find(id, env).before()].reverse());
  expect(codex.transcripts.find("id", env).path).toBe(path);
  expect(lines("id")).toEqual(["user one", "user two", "user three"]);
  expect(lines("fork")).toEqual(["user one", "user two", "user forked"]);

  const back = (num_turns) => record("event_msg", { type: "thread_rolled_back", num_turns });
  const older = [prompt("a"), prompt("b"), prompt("c"), back(1), prompt("d"), back(2), prompt("e")];
  write("archived_sessions/rollout-2025-01-10T03-00-00-old.jsonl", older.join(""));
  expect(lines("old")).toEqual(["user a", "user e"]);
});

test("of the shared server's conversations, a pane gets the one that it shows, and none if two fit", () => {
  const { env, write } = codexHome();
  write("app-server-daemon/daemon.pid", '{"pid": 2}');
  const held = Object.entries({ a: "fix it", b: "fix it all", c: "same", d: "same", far: "fix it" }).map(([id, text]) =>
    write(`sessions/rollout-${id}.jsonl`, line({ id, cwd: id === "far" ? "/other" : "/app" }) + said(text, 5000)),
  );
  const sessionFor = (transcript) => {
    const feed = codex.openFeed({
      ...{ pid: 1, startedAt: 0, cwd: "/app", args: [], env },
      ...{ sessionId: () => null, lastActiveAt: () => null, otherSessions: () => [], openFiles: () => [] },
      pane: () => ({ title: "", transcript }),
      otherProcess: () => ({ startedAt: 0, openFiles: () => held }),
    });
    return feed.poll(60_000).find(({ signal }) => signal.type === "session")?.signal.id;
  };
  expect(["› same\n• PONG\n› fix it", "› fix it all", "› same", "› fix", ""].map(sessionFor)).toEqual([
    "a",
    "b",
    undefined,
    undefined,
    undefined,
  ]);
});

test("a rollout that is listed late is asked for again, and its turn that has ended does not begin again", () => {
  const { env, write } = codexHome();
  const turn = line({ type: "task_started" }, 10_000) + said("hi", 10_050) + line({ type: "task_complete" }, 10_300);
  const rollout = write("sessions/rollout-a.jsonl", line({ id: "a" }) + turn);
  const typesAt = (listedAt) => {
    const [open, asked] = [[], []];
    const agent = { env, args: ["--no-daemon"], openFiles: () => open, lastActiveAt: () => 10_000 };
    const feed = codex.openFeed({ ...agent, pollAt: (at) => asked.push(at) });
    feed.poll(10_350);
    expect(asked).toEqual([12_450]);
    open.push(rollout);
    return feed.poll(listedAt).map(({ signal }) => signal.type);
  };
  expect(typesAt(10_400)).toEqual(["session", "session", "working", "prompt", "idle"]);
  expect(typesAt(12_450)).toEqual(["session", "session", "idle"]);
});
