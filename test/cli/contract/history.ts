export const script = [
  ["history list", 0, "conversations"],
  ["history search hello", 0, "conversations"],
];
