import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { codex } from "../../src/agents/codex/index.ts";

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
  const after = (thread_id, end_byte_offset) => line({ id: "id", history_base: { thread_id, end_byte_offset } });
  const first = write("sessions/2026/01/09/rollout-2026-01-09T23-id.jsonl", line({ id: "id" }));
  const second = write("sessions/2026/01/10/rollout-2026-01-10T01-id_one.jsonl", after("id", 10));
  const third = write("sessions/2026/01/10/rollout-2026-01-10T02-id_two.jsonl", after("one", 20));
  write("sessions/2026/01/10/rollout-2026-01-10T03-other.jsonl", line({ id: "other" }));
  expect(codex.transcripts.find("id", env)).toBe(third);
  expect(codex.transcripts.earlier(third, env)).toEqual([
    { path: first, end: 10 },
    { path: second, end: 20 },
  ]);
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
