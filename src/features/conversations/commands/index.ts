import type { CommandSet } from "../../../commands/command.ts";

export const CONVERSATIONS: CommandSet = {
  commands: [],
};
