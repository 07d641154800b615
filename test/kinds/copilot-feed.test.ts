import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { copilot } from "../../src/agents/copilot/index.ts";

test("a log that Copilot CLI rewrites without its running turn tells of an interruption, and repeats nothing", () => {
  const home = mkdtempSync(join(tmpdir(), "radar-test-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  cpSync(new URL("recordings/copilot/homes/turns", import.meta.url), home, { recursive: true });
  const files = readdirSync(home, { recursive: true }).map((name) => join(home, name));
  const log = files.find((path) => path.endsWith("events.jsonl"));
  const lines = readFileSync(log, "utf8").split(/(?<=\n)/);
  const prompt = lines.findLastIndex((line) => line.includes('"user.message"'));
  const feed = copilot.openFeed({ pid: 867, startedAt: 0, env: { HOME: home }, openFiles: () => files });
  const after = (count: number) => {
    writeFileSync(log, lines.slice(0, count).join(""));
    return feed.poll(Date.now()).map(({ signal }) => signal);
  };

  expect(after(prompt + 1).at(-1)).toEqual({ type: "prompt", text: "fail [err400]" });
  expect(after(prompt)).toMatchObject([{ type: "idle", outcome: "interrupted" }]);
  // A rewind at rest.
  expect(after(3)).toEqual([]);
});
