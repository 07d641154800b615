// What usage adds to the dashboard.

import type { DashboardFeature } from "../../../dashboard/state.ts";
import { costWords, fillWords } from "../../../model/usage.ts";
import { usageFacts } from "../model/words.ts";
import { openUsage } from "./days.ts";

/** Agents compact a context soon after this. */
const NEARLY_FULL = 80;

export const USAGE: DashboardFeature = {
  actions: { usage: { run: openUsage } },
  facts: (_state, { usage, context }) => [
    ...(context
      ? [
          {
            text: fillWords(context),
            ink: (context.percent ?? 0) >= NEARLY_FULL ? "warning" : "subtle",
            column: "context",
          } as const,
        ]
      : []),
    ...(usage ? [{ text: costWords(usage), ink: "subtle", column: "cost" } as const] : []),
  ],
  overview: (_scene, agent) => usageFacts(agent),
};
