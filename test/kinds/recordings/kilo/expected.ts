import { expect } from "vitest";
import { hostOf } from "../opencode/expected.ts";

export const host = hostOf("kilo-plugin.js");

const FACTS = ["session ses_d35dfbfdaffeOxCC3Zq1k5gZK2", "model mock-1"];
const EARLIER = ["session ses_d35e4f880ffeIkzIpUpGLdyOhf", "model mock-1"];
const asks = (command) => [
  `working bash: ${command}`,
  `call bash ${command} asked`,
  `blocked permission wants to run: ${command}`,
  "call ended",
  `working bash: ${command}`,
];
const FINISHES = ["working", "answer PONG, the tool call is over.", "idle finished"];

export const extension = {
  approve: [...FACTS, "prompt Create the marker [shell]", ...asks("touch approved"), ...FINISHES],
  deny: [...FACTS, "prompt Create it again [sh touch again]", ...asks("touch again"), "idle interrupted"],
  question: [
    ...EARLIER,
    "prompt Pick a database [ask]",
    "working question",
    "call question asked",
    "blocked question Which database should we use?",
    "call ended",
    "working question",
    ...FINISHES,
  ],
  // It rests while a suggestion is on offer, though that tool has not ended.
  suggest: [...FACTS, expect.stringMatching(/^prompt go/), "working suggest", "idle finished"],
  error: [...EARLIER, "prompt Fail please [err400]", "idle error mock error 400"],
  // Esc in the pause before a retry.
  retry: [...EARLIER, "prompt busy [err429]", "working retrying: mock error 429", "idle interrupted"],
};

const IS_OVER = "assistant PONG, the tool call is over.";

export const homes = {
  turns: {
    session: "ses_d35dfbfdaffeOxCC3Zq1k5gZK2",
    entries: [
      ...["user Create the marker [shell]", "tool_call bash: touch approved", "tool_result (no output)", IS_OVER],
      ...[
        "user Create it again [sh touch again]",
        "tool_call bash: touch again",
        expect.stringMatching(/^tool_result .*rejected/),
      ],
      ...[
        "user Pick a database [ask]",
        "tool_call question",
        expect.stringMatching(/^tool_result .*Postgres/),
        IS_OVER,
      ],
      ...[expect.stringMatching(/^user go/), "tool_call suggest", expect.stringMatching(/^tool_result .*dismissed/)],
      ...["user next", "assistant PONG"],
    ],
  },
};
