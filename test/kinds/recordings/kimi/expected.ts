import { expect } from "vitest";

const ID = "session_ddecc39e-e7a6-41e6-8c72-6372bc49eed9";
const OVER = "PONG, the tool call is over.";
const QUESTION = "Which database should we use?";

export const homes = {
  // The feed has to find it by the pane's title. Its last turn was undone.
  turns: {
    agent: {
      cwd: "/home/dev/project",
      startedAt: Date.parse("2026-12-31T03:16:55Z"),
      pane: () => ({ title: "hello", transcript: " ● PONG" }),
    },
    session: ID,
    signals: [
      ...[`session ${ID}`, "prompt hello", "model mock-1", "answer PONG", "idle finished"],
      ...["prompt think [hang]", "idle interrupted"],
      "prompt run it [shell]",
      "call Bash touch approved asked",
      "blocked permission wants to run: touch approved",
      ...["call ended", "working", "working Bash: touch approved", "working", `answer ${OVER}`, "idle finished"],
      ...["prompt choose [ask]", "working AskUserQuestion", `blocked question ${QUESTION}`],
      ...["call ended", "working", `answer ${OVER}`, "idle finished"],
      ...["prompt fail [err400]", "idle error 400 mock error 400"],
      expect.stringMatching(/^prompt x \[tool TodoList\]/),
      ...["working TodoList", "working", `answer ${OVER}`, "idle finished"],
      ...["prompt [slow]", expect.stringMatching(/^answer Step 1 /), "idle interrupted"],
    ],
    entries: [
      ...["user hello", "assistant PONG", "user think [hang]", "note Interrupted."],
      ...["user run it [shell]", "tool_call Bash: touch approved"],
      expect.stringMatching(/^tool_result .* rejected/),
      ...[`assistant ${OVER}`, "user choose [ask]", "tool_call AskUserQuestion"],
      `tool_result {"answers":{"${QUESTION}":"SQLite"}}`,
      ...[`assistant ${OVER}`, "user fail [err400]", "error 400 mock error 400"],
      expect.stringMatching(/^user x \[tool TodoList\]/),
      ...["tool_call TodoList", expect.stringMatching(/^tool_result /), `assistant ${OVER}`],
    ],
  },
};
