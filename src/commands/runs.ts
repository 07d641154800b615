import type { Command } from "./command.ts";

export const RUN_COMMANDS: Command[] = [];
export const RUN_GROUPS: Record<string, string> = {};
