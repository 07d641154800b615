import type { AgentFacts } from "../../commands/command.ts";
import { budgetWords } from "./model/words.ts";

export const BUDGETS: AgentFacts = { after: "turn", rows: ({ budget }) => [["budget", budget && budgetWords(budget)]] };
