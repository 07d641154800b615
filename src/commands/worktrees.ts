import type { Command } from "./command.ts";

export const WORKTREE_COMMANDS: Command[] = [];
export const WORKTREE_GROUPS: Record<string, string> = {};
