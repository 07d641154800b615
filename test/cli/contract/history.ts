export const script = [
  ["history list", 0, "conversations"],
  ["history search hello", 0, "conversations"],
  ["history show no-such-conversation", 1, "error"],
  ["recap", 0, "recap"],
];
