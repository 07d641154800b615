import type { AgentFacts } from "../../../commands/command.ts";
import { usageFacts } from "../model/words.ts";

export const USAGE: AgentFacts = { after: "turn", rows: usageFacts };
