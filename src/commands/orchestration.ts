import type { Command } from "./command.ts";

export const ORCHESTRATION_COMMANDS: Command[] = [];
export const ORCHESTRATION_GROUPS: Record<string, string> = {};
