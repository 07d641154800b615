import type { AgentFacts } from "../../../commands/command.ts";
import { stateWords } from "../model/words.ts";

export const LANDING: AgentFacts = {
  detail: ({ landing }) => [landing && stateWords(landing)],
  after: "directory",
  rows: ({ landing }) => [["landing", landing?.reason]],
};
