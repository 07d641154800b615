import type { Command } from "./command.ts";

export const HARNESS_COMMANDS: Command[] = [];
export const HARNESS_GROUPS: Record<string, string> = {};
