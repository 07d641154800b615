import type { AgentFacts } from "../../../commands/command.ts";
import { continuationWords } from "../model/words.ts";

export const QUOTA: AgentFacts = {
  detail: ({ continuation }) => [continuation && continuationWords(continuation, Date.now())],
};
