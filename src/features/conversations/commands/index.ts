import type { CommandSet } from "../../../commands/command.ts";
import { CONTINUE_COMMANDS } from "./continue.ts";
import { HISTORY_COMMANDS } from "./history.ts";

export const CONVERSATIONS: CommandSet = {
  commands: [...HISTORY_COMMANDS, ...CONTINUE_COMMANDS],
  groups: { history: "Find, read and resume past conversations" },
};
