import { expect } from "vitest";

export default {
  facts: {
    "usage-limit": { detail: expect.stringMatching(/try again at 10:03 PM\.$/) },
    "after-turn": { model: "mock-1" },
  },
};
