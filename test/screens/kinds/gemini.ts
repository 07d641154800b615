export default {
  facts: {
    // Its finish marker opens the reply, and scrolls away.
    tricky: { ending: null },
    "after-turn": { model: "gemini-2.5-pro" },
  },
};
