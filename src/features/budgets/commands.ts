import { AGENT, argument, type CommandSet, command, REQUEST_ID } from "../../commands/command.ts";
import { parseDollars } from "../../model/dollars.ts";
import { sanitise } from "../../terminal/text.ts";
import { budgetWords } from "./model/words.ts";

const budget = command({
  name: "agent budget",
  summary: "Set what an agent and its workers may spend before their prompts are held",
  example: "fix-login 10",
  access: "act",
  input: { agent: AGENT, amount: argument("USD", "dollars, such as 5 or 0.50, or none"), requestId: REQUEST_ID },
  async run({ agent, amount, requestId }, { daemon, note }) {
    const usd = /^(none|off)$/i.test(amount.trim()) ? null : parseDollars(amount);
    const json = await daemon.call("radar.agent.budget", { agent, usd }, requestId);
    for (const message of json.notes) note(message);
    const { name, budget } = json.agent;
    return { json, text: sanitise(budget ? `${name}: ${budgetWords(budget)}.` : `${name} has no budget.`) };
  },
});

export const BUDGETS: CommandSet = { commands: [budget] };
