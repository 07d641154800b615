export const script = [
  ["quota", 0, "quotas"],
  ["agent continue nobody", 1, "error"],
  ["agent continue nobody --in soon", 2, "error"],
];
