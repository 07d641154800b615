import { expect } from "vitest";

const SESSION = "session b43603f5-6c89-4bac-aa9a-ac47220fb82d";
const ANSWER = "answer PONG, the tool call is over.";
const FINISHES = ["call ended", "working", ANSWER, "idle finished"];

export const hooks = {
  approve: [
    SESSION,
    "prompt Create the marker [shell]",
    "working run_shell_command: touch approved",
    "blocked permission wants to run: touch approved",
    ...FINISHES,
  ],
  question: [SESSION, "prompt Pick a database [ask]", "working ask_user", "blocked question Ask User", ...FINISHES],
  // Its hook after an API error looks like a finish, and must not be read as one.
  error: [SESSION, "prompt Fail please [err400]"],
};

const ID = "44444444-4444-4444-8444-444444444444";

// The feed has to find each conversation by the time at which its process started.
export const homes = {
  // A reply is written again whenever its tool call moves on.
  turns: {
    agent: { cwd: "/home/user/project", startedAt: Date.parse("2026-12-30T04:10:27Z") },
    session: ID,
    signals: [
      `session ${ID}`,
      "prompt Look around [multi]",
      "model gemini-2.5-pro",
      "working silentEnd",
      "answer First a look.",
      "call run_shell_command ls",
      "working run_shell_command: ls silentEnd",
      "answer First a look.",
      "call ended",
      "answer First a look.",
      "working silentEnd",
      ANSWER,
      "prompt Stream [slow]",
      "idle interrupted",
    ],
    entries: [
      "user Look around [multi]",
      "assistant First a look.",
      "tool_call run_shell_command: ls",
      expect.stringMatching(/^tool_result Output: README.md/),
      "assistant PONG, the tool call is over.",
      "user Stream [slow]",
      "note Interrupted.",
    ],
  },
  error: {
    agent: { cwd: "/home/dev/project", startedAt: Date.parse("2026-12-30T06:58:25Z") },
    signals: [
      "session 774bb212-22fa-40f2-a350-b4f6841451cb",
      "prompt Fail please [err400]",
      "idle error mock error 400",
    ],
  },
};
