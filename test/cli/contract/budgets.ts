export const script = [
  ["agent budget nobody 5", 1, "error"],
  ["agent budget nobody lots", 2, "error"],
];
