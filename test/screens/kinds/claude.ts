export default {
  facts: {
    "usage-limit": { detail: "You've hit your 5-hour limit · resets 10:07pm (UTC)" },
    "after-turn": { model: "Opus 5.6" },
  },
};
