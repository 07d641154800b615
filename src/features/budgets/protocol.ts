import * as z from "zod/mini";
import { agent, dollars } from "../../protocol/fields.ts";
import { act, returns } from "../../protocol/method.ts";
import type { Started } from "../../protocol/methods.ts";

export const BUDGET_METHODS = {
  /** Null removes it. */
  "radar.agent.budget": act(
    { ...agent, usd: z.nullable(dollars) },
    returns<Started>({ agent: "row", notes: "advice" }),
  ),
};

export interface Budget {
  usd: number;
  /** By all that it covers. Null if some of that has no price. */
  spent_usd: number | null;
  exceeded: boolean;
  /** The models that have no price. */
  unpriced: string[];
  /** Whose it is, if not this agent's own: an agent that it works for, or a Run. */
  owner: string | null;
}

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof BUDGET_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Of the budgets that cover it, the one with the least left. */
    budget?: Budget | null;
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    budgets: "bad_budget" | "over_budget";
  }
}
