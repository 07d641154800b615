export const script = [
  ["history resume nothing", 1, "error"],
  ["agent fork nobody", 1, "error"],
  ["agent handoff nobody claude", 1, "error"],
];
