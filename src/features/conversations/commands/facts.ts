import type { AgentFacts } from "../../../commands/command.ts";
import { hintWords } from "../model/hint.ts";
import { workFacts, workWords } from "../model/words.ts";

export const CONVERSATIONS: AgentFacts = {
  // The sheet of `agent get`, which alone has `process`, gives each in full.
  detail: (agent) => ("process" in agent ? [] : agent.hint ? [hintWords(agent.hint)] : workWords(agent)),
  after: "detail",
  rows: (agent) => workFacts(agent),
};
