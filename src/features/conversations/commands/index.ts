import type { CommandSet } from "../../../commands/command.ts";
import { HISTORY_COMMANDS } from "./history.ts";

export const CONVERSATIONS: CommandSet = {
  commands: [...HISTORY_COMMANDS],
  groups: { history: "Find, read and resume past conversations" },
};
