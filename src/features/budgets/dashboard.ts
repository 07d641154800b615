import type { DashboardFeature } from "../../dashboard/state.ts";
import { amountOf } from "../../model/dollars.ts";
import { budgetWords } from "./model/words.ts";

export const BUDGETS: DashboardFeature = {
  facts(_state, { budget }) {
    if (budget?.exceeded) return [{ text: "over budget", ink: "warning" }];
    return budget && !budget.owner ? [{ text: `budget ${amountOf(budget.usd)}`, ink: "subtle" }] : [];
  },
  overview: (_scene, { budget }) => [["Budget", budget && budgetWords(budget)]],
};
