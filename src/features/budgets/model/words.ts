import { amountOf } from "../../../model/dollars.ts";
import { listing } from "../../../model/words.ts";
import type { Budget } from "../protocol.ts";

export function budgetWords({ usd, spent_usd, exceeded, unpriced, owner }: Budget): string {
  const whose = owner ? ` (the budget of ${owner})` : "";
  if (spent_usd === null) return `${amountOf(usd)}${whose}, with no price for ${listing(unpriced, 3)}`;
  return `${amountOf(spent_usd)} of ${amountOf(usd)} spent${whose}${exceeded ? ", so prompts are held" : ""}`;
}

/** `name`: the agent through which the budget is changed. */
export function holdMessage({ usd, spent_usd, exceeded, unpriced }: Budget, owner: string, name: string): string {
  const budget = `The budget of ${owner}, ${amountOf(usd)},`;
  if (!exceeded)
    return `${budget} cannot be enforced: there is no price for ${listing(unpriced, 3)}. Prompts are held until you add one under [prices] in the settings, or run "radar agent budget ${name} none".`;
  const spent = spent_usd === null ? "" : ` (${amountOf(spent_usd)})`;
  return `${budget} is spent${spent}. Prompts are held until you raise it: "radar agent budget ${name} USD".`;
}
