import { expect } from "vitest";

export default {
  replyMargin: 5,
  facts: {
    "reject-feedback": { reason: "permission", dialog: { confirmsRefusal: true } },
    // The first recording has words with its denial, and then the turn goes on.
    "after-denial": { ending: expect.stringMatching(/interrupted|finished/) },
    retrying: { detail: expect.toBeOneOf([null, expect.stringContaining("retrying")]) },
    draft: { draft: expect.stringMatching(/^(half a thought|Refactor the parser and then)$/), weak: false },
    "tool-with-draft": { draft: expect.stringMatching(/^(half a thought|and after that)$/) },
    "after-turn": { model: "mock-1" },
  },
};
