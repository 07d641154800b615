import { needTerminal } from "../cli/output.ts";
import { runDashboard } from "../dashboard/run.ts";
import type { DashboardFeature, DashboardOptions } from "../dashboard/state.ts";
import { PINS } from "../features/attention/dashboard.ts";
import { BACKLOG } from "../features/backlog/dashboard/index.ts";
import { BUDGETS } from "../features/budgets/dashboard.ts";
import { CONVERSATIONS } from "../features/conversations/dashboard/index.ts";
import { HARNESSES } from "../features/harnesses/dashboard/index.ts";
import { HOSTS } from "../features/hosts/dashboard/index.ts";
import { LANDINGS } from "../features/landing/dashboard/index.ts";
import { QUOTA } from "../features/quota/dashboard/index.ts";
import { REGISTRY } from "../features/registry/dashboard/index.ts";
import { RUNS } from "../features/runs/dashboard/index.ts";
import { SLEEP } from "../features/sleep/dashboard.ts";
import { USAGE } from "../features/usage/dashboard/index.ts";
import { WORKTREES } from "../features/worktrees/dashboard/index.ts";

/** Their pages, facts and notes show in this order. */
export const FEATURES: readonly DashboardFeature[] = [
  ...CONVERSATIONS,
  PINS,
  USAGE,
  BACKLOG,
  LANDINGS,
  RUNS,
  REGISTRY,
  QUOTA,
  HOSTS,
  SLEEP,
  BUDGETS,
  HARNESSES,
  WORKTREES,
];

export async function openDashboard(options: DashboardOptions): Promise<void> {
  needTerminal();
  return runDashboard(options, {
    features: FEATURES,
    loadCommands: async () => (await import("./commands.ts")).COMMANDS,
  });
}
