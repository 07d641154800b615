export const script = [
  ["worktree list", 0, "worktrees"],
  ["launch claude --worktree", 1, "error"],
  ["worktree diff nobody", 1, "error"],
  ["worktree comment nobody a.txt:1:no", 1, "error"],
  ["worktree merge nobody", 1, "error"],
  ["worktree pr nobody", 1, "error"],
  ["worktree remove nobody", 1, "error"],
  ["worktree trust", 1, "error"],
];
