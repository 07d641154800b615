import { expect } from "vitest";

const ID = "15830729-e13e-4388-a5d9-0262527cac02";
const LAST = "first line\n\n  third line";
const SENT_AT = 1798687616_200;

export const homes = {
  // It saves neither an interruption nor an error.
  turns: {
    agent: { cwd: "/home/user/project", startedAt: SENT_AT - 59_000, sent: { text: LAST, at: SENT_AT } },
    session: ID,
    signals: [`session ${ID}`, `prompt ${LAST}`, "model mock-1", "answer PONG", "working silentEnd"],
    entries: [
      "user hello",
      "assistant PONG",
      expect.stringMatching(/^user go \[sh echo harmless/),
      expect.stringMatching(/^tool_call Bash: echo harmless/),
      "tool_result Permission denied by user",
      "user Pick [ask]",
      "tool_call AskQuestion",
      'tool_result User provided custom answer: "flat file"',
      "assistant PONG, the tool call is over.",
      "user think [hang]",
      "user x [edit]",
      "tool_call Write: /home/user/project/edited.txt",
      "tool_result Permission denied by user",
      "user fail [err400]",
      `user ${LAST}`,
      "assistant PONG",
    ],
  },
};
