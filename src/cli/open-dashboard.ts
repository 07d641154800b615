import { runDashboard } from "../dashboard/run.ts";
import type { DashboardOptions } from "../dashboard/state.ts";
import { needTerminal } from "./output.ts";

export function openDashboard(options: DashboardOptions): Promise<void> {
  needTerminal();
  return runDashboard(options);
}
