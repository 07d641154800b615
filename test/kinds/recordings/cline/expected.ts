import { expect } from "vitest";

const OVER = "PONG, the tool call is over.";

export const homes = {
  // The first Cline runs its own turns, and its conversation names its process.
  own: {
    agent: { pid: 16989, startedAt: Date.parse("2026-12-31T03:16:55Z") },
    session: "1798687017615_h07nn",
    signals: [
      ...["session 1798687017615_h07nn", "working", "recorded hello", "model mock-1", "answer PONG"],
      ...["recorded run it [shell]", "call run_commands touch approved", "call ended", `answer ${OVER}`],
      ...["recorded fail [err400]", "idle error mock error 400"],
    ],
    entries: [
      ...["user hello", "assistant PONG", "user run it [shell]", "tool_call run_commands: touch approved"],
      expect.stringMatching(/^tool_result .*rejected by the user/),
      ...[`assistant ${OVER}`, "user fail [err400]", "error mock error 400"],
    ],
  },
  // A later one's names the hub, whose log says which client began the turn. This is its second, after /clear.
  hub: {
    agent: { pid: 29682, startedAt: Date.parse("2026-12-31T03:20:28Z") },
    signals: [
      "session 1798687310078_698da",
      "working",
      "recorded again",
      "model mock-1",
      "answer PONG",
      "idle finished",
    ],
  },
};
