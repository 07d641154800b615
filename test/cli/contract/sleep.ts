export const script = [
  ["agent sleep nobody", 1, "error"],
  ["agent wake nobody", 1, "error"],
];
