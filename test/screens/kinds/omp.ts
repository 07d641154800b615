import { expect } from "vitest";

export default {
  replyMargin: 1,
  facts: {
    // It has no mark for a finish or an interruption, and goes on after a denial.
    "after-turn": { ending: null },
    "after-esc": { ending: null },
    "after-denial": { ending: null },
    tricky: { ending: null },
    // It retries in silence at first.
    retrying: { detail: null },
    fresh: { model: "mock-1" },
    draft: { draft: expect.stringMatching(/^(half a thought|Refactor the parser and then)$/), weak: false },
    "tool-with-draft": { draft: "half a thought" },
    // Its heading has scrolled away.
    "permission-tall": { detail: expect.stringMatching(/^touch file.*…$/) },
    "permission-task": { reason: "permission", detail: "wants to use task …" },
    "question-field": { reason: "question" },
    "question-over-draft": { reason: "question", dialog: { obstacle: expect.stringContaining("draft") } },
  },
};
