import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cn } from "../../src/agents/cn/index.ts";

const T = 1_700_000_000_000;

/** One Continue in /project, whose session files the test writes. */
function watched() {
  const home = mkdtempSync(join(tmpdir(), "radar-test-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  mkdirSync(join(home, "sessions"));
  const agent = { id: null, sent: null, activeAt: null, transcript: "", ended: false, rivals: [] };
  const feed = cn.openFeed({
    ...{ cwd: "/project", startedAt: T, env: { CONTINUE_GLOBAL_DIR: home }, pollAt() {} },
    sessionId: () => agent.id,
    sent: () => agent.sent,
    lastActiveAt: () => agent.activeAt,
    turnHasEnded: () => agent.ended,
    rivals: () => agent.rivals,
    pane: () => ({ title: "", transcript: agent.transcript }),
  });
  return Object.assign(agent, {
    saves(id: string, ms: number, texts: string[], workspaceDirectory = "/project") {
      const history = texts.map((content, at) => ({ message: { role: at % 2 ? "assistant" : "user", content } }));
      const path = join(home, "sessions", `${id}.json`);
      writeFileSync(path, JSON.stringify({ sessionId: id, workspaceDirectory, history }));
      utimesSync(path, (T + ms) / 1000, (T + ms) / 1000);
    },
    hears(ms: number) {
      const signals = feed.poll(T + ms).map(({ signal }) => signal);
      agent.id = signals.findLast(({ type }) => type === "session")?.id ?? agent.id;
      return signals.map(({ type, id, text }) => `${type} ${id ?? text ?? ""}`.trim());
    },
  });
}

const sending = (text: string, ms: number) => ({ sent: { text, at: T + ms }, activeAt: T + ms });

test("it follows a person into a new conversation, and does not begin a turn that has ended", () => {
  const agent = Object.assign(watched(), sending("first", 1000));
  agent.saves("one", 1100, ["first"]);
  expect(agent.hears(1200)).toEqual(["session one", "prompt first"]);
  agent.saves("one", 1500, ["first", "Done"]);
  expect([agent.hears(1600), agent.hears(1700)]).toEqual([["answer Done", "working"], []]);

  Object.assign(agent, { activeAt: T + 9000, transcript: "● by hand\n● Also done", ended: true });
  agent.saves("two", 9100, ["by hand", "Also done"]);
  expect(agent.hears(9800)).toEqual(["session two", "answer Also done"]);
});

test("a file that is saved again with nothing new counts as read, so that no later daemon hears a turn in it", () => {
  const agent = Object.assign(watched(), sending("first", 1000));
  agent.saves("one", 1100, ["first", "Done"]);
  agent.hears(1200);
  agent.saves("one", 1500, ["first", "Done"]);
  expect([agent.hears(1600), agent.hears(1700)]).toEqual([["unchanged"], []]);
});

test("the same prompt in another directory does not keep it from its own conversation", () => {
  const agent = Object.assign(watched(), sending("same", 2000));
  agent.rivals = [{ sessionId: "far", transcript: "same", ...sending("same", 1000) }];
  agent.saves("far", 2100, ["same"], "/other");
  expect(agent.hears(2150)).toEqual([]);
  agent.saves("own", 2200, ["same"]);
  expect(agent.hears(2300)).toEqual(["session own", "prompt same"]);
});
