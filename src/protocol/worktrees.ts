export const WORKTREE_PARAMS = {};
export type WorktreeResults = Record<never, never>;
/** Its fields of an agent's row. */
export type WorktreeRow = Record<never, never>;
export type WorktreeSections = Record<never, never>;
