export default {
  replyMargin: 1,
  facts: {
    // It has no finish marker, and goes on after a denial.
    "after-turn": { ending: null },
    tricky: { ending: null },
    "after-denial": { ending: null },
    fresh: { model: "mock-1" },
  },
};
