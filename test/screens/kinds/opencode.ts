import { expect } from "vitest";

export default {
  replyMargin: 5,
  facts: {
    "usage-limit": { detail: expect.stringMatching(/in (2 hours 5 minutes|2h 4m)$/) },
    "after-turn": { model: "mock-1" },
  },
};
