import type { AgentRecord } from "../../model/agent.ts";
import type { ServiceKey } from "../../model/service-key.ts";

export const BUDGETS: ServiceKey<BudgetService> = { name: "budgets" };

export interface BudgetService {
  /** Puts an agent under a budget that a group shares, such as a Run's. The first to join sets its amount. */
  join(record: AgentRecord, group: { id: string; name: string; usd: number }): void;
  /** Whether any budget, its own or one above it, counts what it spends. */
  covers(record: AgentRecord): boolean;
  /** Lets a group spend this much more from now on, or with null any amount. */
  renew(id: string, usd: number | null): void;
}
