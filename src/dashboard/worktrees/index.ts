import type { Part } from "../state.ts";

export const WORKTREES: Part = {};
