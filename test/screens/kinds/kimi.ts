import { expect } from "vitest";

export default {
  replyMargin: 3,
  facts: {
    // It has no finish marker, and goes on after a denial.
    "after-turn": { ending: null, model: "mock-1", mode: "manual" },
    tricky: { ending: null },
    "after-denial": { ending: null },
    "permission-edit": { detail: expect.stringMatching(/^wants to edit: \/\S+\.txt$/) },
    "permission-three-lines": {
      reason: "permission",
      detail: "wants to run: echo harmless ⏎ touch SECOND_LINE ⏎ echo third",
    },
    draft: { draft: "half a thought", weak: false },
    "command-with-hint": { draft: "/compact" },
    "multiline-draft": { draft: "half a thought\n❯ 1. Yes\n⠸ third (esc to cancel)" },
    "tool-with-draft": { draft: "half a thought" },
  },
};
