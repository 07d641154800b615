import { expect } from "vitest";

export default {
  replyMargin: 3,
  facts: {
    draft: { draft: "half a thought", weak: false },
    "tool-with-draft": { draft: "half a thought" },
    "draft-behind-notice": { draft: "first line\n\n  third line", weak: true },
    attachment: { draft: expect.stringContaining("paste_1.txt") },
    "chat-focused": { draft: null },
    yolo: { mode: "yolo" },
    "after-turn": { model: "mock-1" },
    // It retries without a word.
    retrying: { detail: null },
    // A pane of 24 rows has room for two lines of it.
    "permission-script": { reason: "permission", detail: expect.stringMatching(/SECOND_LINE (?:⏎ echo third|…)$/) },
    "permission-shell": { detail: expect.stringMatching(/^wants to run: touch approved$|^Permission Required.*…$/) },
    "init-offer": { detail: "Would you like to initialize this project?" },
  },
};
