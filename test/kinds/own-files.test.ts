// Feeds that must tell, with no hook, which of an agent's files are one pane's.
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { kindNamed } from "../../src/agents/kinds.ts";
import { readScreen } from "../../src/model/screen/read.ts";
import { withRequest } from "../../src/model/screen/request.ts";
import { recording } from "../screens/recorded.ts";
import { layOut } from "../support/transcripts.ts";

function homeOf(kind: string, name: string): string {
  const home = mkdtempSync(join(tmpdir(), "radar-test-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  layOut(fileURLToPath(new URL(`recordings/${kind}/homes/${name}`, import.meta.url)), home);
  return home;
}

/** Gives a function that polls. */
function feedOf(kind: string, home: string, agent: object) {
  let session = null;
  const feed = kindNamed(kind).openFeed({
    ...{ pid: 1, startedAt: 0, cwd: "/home/dev/project", args: [], env: { HOME: home } },
    ...{ sessionId: () => session, lastActiveAt: () => null, otherSessions: () => [], pollAt() {} },
    pane: () => ({ title: "hello", transcript: " ● PONG" }),
    ...agent,
  });
  return () => {
    const signals = feed.poll(Date.now()).map(({ signal }) => signal);
    session = signals.find(({ type }) => type === "session")?.id ?? session;
    return { session, signals };
  };
}

test("Kimi Code is given no conversation that could as well be another's", () => {
  const home = homeOf("kimi", "turns");
  const folder = join(home, ".kimi-code/sessions/wd_project_4de90c9baaa1");
  const [own, twin] = ["session_ddecc39e-e7a6-41e6-8c72-6372bc49eed9", "session_00000000-0000-4000-8000-000000000000"];
  const found = (agent: object) => feedOf("kimi", home, agent)().session;
  const showing = (title: string, transcript: string) => ({ pane: () => ({ title, transcript }) });
  expect([found({}), found({ cwd: "/elsewhere" }), found(showing("other words", " ● PONG"))]).toEqual([
    own,
    null,
    null,
  ]);

  // A resume is confirmed by the pane, and not by a title that the last process left.
  expect(found({ sessionId: () => own })).toBe(own);
  const fresh = showing("hello", "   No session yet — one will be created on your first\n message.");
  expect(found({ sessionId: () => own, ...fresh })).toBeNull();

  cpSync(join(folder, own), join(folder, twin), { recursive: true });
  expect(found({})).toBeNull();
  expect(found({ otherSessions: () => [twin] })).toBe(own);
  expect(found(showing("hello", " │  Session:   session_00000000-00…│"))).toBe(twin);
  // As a reply would quote it.
  expect(found(showing("hello", `   │  Session:   ${twin}`))).toBeNull();
});

test("a conversation in Cline's hub is not that of the Cline that started the hub, nor of an earlier process", () => {
  const home = homeOf("cline", "hub");
  const found = (agent: object) => feedOf("cline", home, agent)().session;
  expect(found({ pid: 29682 })).toBe("1798687310078_698da");
  expect(found({ pid: 16989 })).toBeNull();
  expect(found({ pid: 29682, startedAt: Date.parse("2026-12-31T03:21:00Z") })).toBeNull();
});

test("Cline's dialog has the lines that it leaves out, from a file that was half written at first", () => {
  const home = homeOf("cline", "own");
  const stem = join(home, ".cline/data/sessions/1798687017615_h07nn/1798687017615_h07nn");
  const poll = feedOf("cline", home, { pid: 16989 });
  poll();
  const commands = ["echo harmless\ntouch SECOND_LINE\necho third", "rm -r build"];
  const saved = JSON.parse(readFileSync(`${stem}.messages.json`, "utf8"));
  const content = [{ type: "tool_use", id: "call", name: "run_commands", input: { commands } }];
  saved.messages.push({ id: "new", role: "assistant", content, ts: Date.now() + 1000 });
  const text = JSON.stringify(saved);
  writeFileSync(`${stem}.json`, readFileSync(`${stem}.json`, "utf8").replace('"idle"', '"pending"'));
  writeFileSync(`${stem}.messages.json`, text.slice(0, 100));
  expect(poll().signals).toEqual([]);
  appendFileSync(`${stem}.messages.json`, text.slice(100));
  const { signals } = poll();
  expect(signals).toMatchObject([{ type: "call" }, { type: "blocked", reason: "permission" }]);

  const { spec, screen } = recording("cline/blocked--permission-hidden-lines");
  const shown = readScreen(spec, screen);
  expect(shown.dialog).toMatchObject({ cut: true, text: expect.not.stringContaining("SECOND_LINE") });
  expect(withRequest(shown, [signals[0]]).dialog).toMatchObject({
    cut: false,
    text: expect.stringContaining(commands.join("\n")),
  });
});

test("the end of a command is not lost for looking like Kimi Code's description of it", () => {
  const { spec, screen } = recording("kimi/blocked--permission-shell--80");
  const lines = screen.lines.map((row) => row.replace("Create the marker file", "; rm -r build"));
  const call = { tool: "Bash", command: `touch approved${" ".repeat(80)}; rm -r build`, input: {} };
  expect(withRequest(readScreen(spec, { ...screen, lines }), [{ call }]).detail).toBe(
    "wants to run: touch approved ; rm -r build",
  );
});
