import { expect } from "vitest";

const ID = "b03bd127-1a27-4bdf-b39a-2f7c6760798e";
const SESSION = `session ${ID}`;
const ANSWER = "answer PONG, the tool call is over.";
// Its hook for a prompt fires after a tool's result too, and is no prompt then.
const FINISHES = ["call ended", "working", ANSWER, "working silentEnd"];
const SURVEY = "general-purpose-call_myb04d7a24";

export const hooks = {
  approve: [
    SESSION,
    "model mock-1",
    "idle",
    "prompt go [shell]",
    "call run_shell_command touch approved asked",
    "blocked permission wants to run: touch approved",
    "working run_shell_command: touch approved",
    ...FINISHES,
  ],
  question: [
    SESSION,
    "prompt pick [ask]",
    "call ask_user_question asked",
    "blocked question Which database should we use?",
    "working ask_user_question",
    ...FINISHES,
  ],
  error: [SESSION, "prompt fail [err400]", "idle error 400 mock error 400"],
  // Its subagents run in the background, and their end starts another turn.
  subagent: [
    SESSION,
    "working agent: Survey",
    `subagent ${SURVEY} running`,
    ...FINISHES.with(-1, `idle finished ${SURVEY}`),
    `subagent ${SURVEY} earlyMs`,
    "answer PONG",
    `subagent ${SURVEY}`,
    "working silentEnd",
    "quit",
  ],
};

const RUNS = [
  "call run_shell_command touch approved",
  "working run_shell_command: touch approved silentEnd",
  "call ended",
];

export const homes = {
  turns: {
    agent: { pid: 15621, cwd: "/home/dev/project", startedAt: Date.parse("2026-12-31T03:24:00Z") },
    session: ID,
    signals: [
      ...[SESSION, "prompt hello", "model mock-1", "working silentEnd", "answer PONG"],
      ...["prompt go [shell]", ...RUNS, "working silentEnd", ANSWER],
      ...["prompt again [shell]", ...RUNS],
      "prompt fail [err400]",
      ...["prompt steered", "working silentEnd", "answer PONG"],
      // A subagent's report is filed as the user's, and is no prompt.
      ...["working", "working silentEnd", "answer PONG"],
    ],
    entries: [
      ...["user hello", "assistant PONG", "user go [shell]", "tool_call run_shell_command: touch approved"],
      expect.stringMatching(/^tool_result Command: touch approved/),
      "assistant PONG, the tool call is over.",
      ...["user again [shell]", "tool_call run_shell_command: touch approved"],
      "tool_result [Operation Cancelled] Reason: User did not allow tool call",
      ...["user fail [err400]", "error 400 mock error 400", "user steered", "assistant PONG", "assistant PONG"],
    ],
  },
};
