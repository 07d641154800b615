import type { AgentFacts } from "../../../commands/command.ts";
import { oneLine } from "../../../model/words.ts";
import { planWords, workLine } from "../model/words.ts";

const MAX_DETAIL = 80;

export const CONVERSATIONS: AgentFacts = {
  detail: (agent) => [oneLine(workLine(agent), MAX_DETAIL)],
  after: "detail",
  rows: ({ title, last_prompt, last_answer, plan }) => [
    ["title", title],
    ["last prompt", last_prompt],
    ["last answer", last_answer],
    ["plan", planWords(plan)],
  ],
};
