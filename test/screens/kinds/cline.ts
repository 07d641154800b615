import { expect } from "vitest";

export default {
  replyMargin: 3,
  facts: {
    // It has no finish marker, and goes on after a denial.
    "after-turn": { ending: null, model: "mock-1", mode: "ask", weak: false },
    tricky: { ending: null },
    "after-denial": { ending: null },
    // It leaves lines of a command out with no sign, so only its record of the call says that there are no more.
    "permission-shell": { detail: "wants to run: touch approved …" },
    "permission-hidden-lines": { reason: "permission", detail: expect.stringMatching(/^wants to run: echo .*…$/) },
    "permission-short": { detail: "wants to run: echo harmless …" },
    "permission-edit": { detail: expect.stringMatching(/^wants to edit: \/\S+\.txt$/) },
    "esc-in-reply": { ending: null },
    retrying: { detail: null },
    draft: { draft: "half a thought", weak: false },
    "multiline-draft": { draft: "half a thought\n❯ 1. Yes\n⠸ third (esc to cancel)" },
    "draft-pasted": { draft: "[Pasted +45 lines]" },
    "tool-with-draft": { draft: "half a thought" },
  },
};
