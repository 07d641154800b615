import { expect } from "vitest";

const ID = "4f3c6693-5e95-4fc0-b53c-9e03b821b595";
const LAST = "first line\n\n  third line";
const SENT_AT = 1798687616_200;

export const homes = {
  turns: {
    agent: { cwd: "/home/user/project", startedAt: SENT_AT - 59_000, sent: { text: LAST, at: SENT_AT } },
    session: ID,
    signals: [`session ${ID}`, `prompt ${LAST}`, "model mock-1", "answer PONG", "idle finished"],
    entries: [
      "user hello",
      "assistant PONG",
      "user go [shell]",
      "tool_call bash: touch approved",
      "tool_result no output",
      "assistant PONG, the tool call is over.",
      "user go [edit]",
      expect.stringMatching(/^tool_call write: .*edited\.txt$/),
      expect.stringMatching(/^tool_result File .* has been modified/),
      "assistant PONG, the tool call is over.",
      "user think [hang]",
      "note Interrupted.",
      "user fail [err400]",
      "error Bad Request: mock error 400",
      `user ${LAST}`,
      "assistant PONG",
    ],
  },
};
