export const WORKTREE_KEYS = { tree: [], contexts: {} };
