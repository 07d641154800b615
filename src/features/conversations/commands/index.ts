import type { CommandSet } from "../../../commands/command.ts";
import { CONTINUE_COMMANDS } from "./continue.ts";
import { HISTORY_COMMANDS } from "./history.ts";
import { recap } from "./recap.ts";
import { show } from "./show.ts";

export const CONVERSATIONS: CommandSet = {
  commands: [show, recap, ...HISTORY_COMMANDS, ...CONTINUE_COMMANDS],
  groups: { history: "Find, read and resume past conversations" },
};
