import { expect } from "vitest";
import { hostOf } from "../pi/expected.ts";

export const host = hostOf("omp-extension.js");

const STARTS = ["session one", "model mock-1", "idle"];
const FINISHES = ["working", "answer PONG, the tool call is over.", "idle finished"];
const ASKS = [
  "working",
  "working ask",
  "call ask asked",
  "blocked question Which database should we use?",
  "working",
  "call ended",
];

export const extension = {
  approve: [
    ...STARTS,
    "prompt Create the marker [shell]",
    "working",
    "working bash: touch approved",
    "call bash touch approved asked",
    "blocked permission Allow bash: touch approved",
    "call ended",
    "working bash: touch approved",
    ...FINISHES,
  ],
  question: [...STARTS, "prompt Pick a database [ask]", ...ASKS, ...FINISHES],
  dismissed: [...STARTS, "prompt Pick [ask]", ...ASKS, "working", "idle interrupted"],
  error: [...STARTS, "prompt Fail please [err400]", "working", expect.stringMatching(/^idle error 400 mock error 400/)],
  // The steered prompt sends the command to the background, and the turn goes on until that ends.
  steer: [
    ...STARTS,
    "prompt wait [long]",
    "working",
    "working bash: sleep 20",
    "working",
    "prompt steered",
    "answer PONG",
  ],
};

export const homes = {
  turns: {
    session: "01a2ca1a-714c-7752-b461-7212c53529af",
    entries: [
      "user hello",
      "assistant PONG",
      "user Create the marker [shell]",
      "tool_call bash: touch approved",
      expect.stringMatching(/^tool_result \(no output\)/),
      "assistant PONG, the tool call is over.",
    ],
  },
};
