const ID = "2e458b11-2ab6-4337-a25c-4b77fda50650";
const WORKING = "working";
const MAYBE_OVER = "working silentEnd";
const ASKS = [WORKING, "call bash touch approved", "working bash: touch approved", "call bash touch approved asked"];

export const homes = {
  // The feed finds the session by the lock that names its process.
  turns: {
    agent: { pid: 867, cwd: "/home/dev/project", startedAt: Date.parse("2026-12-31T03:21:30Z") },
    session: ID,
    signals: [
      ...[`session ${ID}`, "model mock-1", "prompt hello", WORKING, MAYBE_OVER, "answer PONG"],
      ...["prompt go [shell]", ...ASKS, "call ended", WORKING, MAYBE_OVER, "answer PONG, the tool call is over."],
      ...["prompt again [shell]", ...ASKS, "idle interrupted screenLagMs"],
      ...["prompt fail [err400]", WORKING, "idle error 400 mock error 400 screenLagMs"],
    ],
    entries: [
      ...["user hello", "assistant PONG", "user go [shell]", "tool_call bash: touch approved", "tool_result "],
      "assistant PONG, the tool call is over.",
      ...["user again [shell]", "tool_call bash: touch approved", "note Interrupted."],
      ...["user fail [err400]", "error 400 mock error 400"],
    ],
  },
};
