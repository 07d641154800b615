import { expect } from "vitest";

export default {
  facts: {
    draft: { draft: "half a thought", weak: false },
    "tool-with-draft": { draft: "half a thought" },
    "draft-tall": { draft: expect.stringMatching(/line 50$/), weak: true },
    // It retries without a word.
    retrying: { detail: null },
    // A reply's mark can scroll away.
    tricky: { ending: expect.toBeOneOf(["finished", null]) },
    "permission-script": { reason: "permission", detail: expect.stringMatching(/⏎ echo third and a good many m …$/) },
    "question-own-words": { reason: "question", detail: "Which database should we use?" },
  },
};
