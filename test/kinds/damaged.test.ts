// What `npm run fuzz -- transcripts` has found.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { callOf } from "../../src/agents/calls.ts";
import { kindNamed } from "../../src/agents/kinds.ts";
import { callSummary } from "../../src/model/screen/request.ts";

function homeWith(files) {
  const home = mkdtempSync(join(tmpdir(), "radar-test-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const [path, records] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  }
  return home;
}

test.each(["x".repeat(5000), "a\0b"])(
  "a project's name that is no file's name leaves a feed with nothing (%#)",
  (name) => {
    const HOME = homeWith({ ".gemini/projects.json": [{ projects: { "/project": name } }], ".gemini/tmp/other": [] });
    const feed = kindNamed("gemini").openFeed({
      ...{ pid: 1, startedAt: 0, cwd: "/project", args: [], env: { HOME } },
      sessionId: () => null,
      lastActiveAt: () => null,
      otherSessions: () => [],
      isHooked: () => false,
      pane: () => ({ title: "", transcript: "" }),
      pollAt() {},
    });
    expect(feed.poll(60_000)).toEqual([]);
  },
);

test("a tool's input that is nested without end is summed up in words", () => {
  const input = JSON.parse(`{"deep":${"[".repeat(50_000)}${"]".repeat(50_000)}}`);
  expect(callSummary(callOf("edit", input))).toBe('wants to use edit: input="[nested over 100 levels deep]"');
});
