export const script = [
  ["init", 1, "error"],
  ["land", 2, "error"],
  ["land nobody --wait", 1, "error"],
  ["landing list", 0, "landings"],
  ["landing get nobody", 1, "error"],
  ["landing comments nobody", 1, "error"],
  ["landing cancel nobody", 1, "error"],
  ["worktree check nobody", 1, "error"],
];
