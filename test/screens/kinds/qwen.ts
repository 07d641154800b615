import { expect } from "vitest";

export default {
  replyMargin: 4,
  facts: {
    // A reply's mark scrolls away, and Esc before any output takes the prompt out of the conversation.
    tricky: { ending: expect.toBeOneOf(["finished", null]) },
    "after-esc": { ending: expect.toBeOneOf(["finished", null]), draft: "think [hang]" },
    "esc-mid-stream": { ending: "interrupted", draft: "explain again [slow]" },
    "after-turn": { model: "mock-1", mode: "default" },
    retrying: { detail: null },
    initializing: { draft: null, chore: true },
    draft: { draft: "half a thought", weak: false },
    "draft-pasted": { draft: "[Pasted Content 7391 chars]" },
    "tool-with-draft": { draft: expect.stringMatching(/^(half a thought|and after that)$/) },
    "permission-choices-only": { reason: "permission", dialog: { cut: true } },
    "question-ticks": {
      reason: "question",
      detail: "Which parts?",
      dialog: { choices: ["API", "Web", "Type something..."].map((label) => ({ label, checked: false })) },
    },
  },
};
