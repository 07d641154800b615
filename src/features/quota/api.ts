import type { AgentRecord } from "../../model/agent.ts";
import type { ServiceKey } from "../../model/service-key.ts";
import type { Env } from "../../system/paths.ts";

export const QUOTA: ServiceKey<QuotaService> = { name: "quota" };

/** An agent will go on after a usage limit, with nobody at it. */
export interface Continuation {
  /** `radar`: someone asked Radar to prompt it. `agent`: it says that it will go on by itself. */
  by: "radar" | "agent";
  /** Null if the agent does not say when. */
  at: string | null;
}

export interface QuotaService {
  /** It only looks things up. The row's `continuation` is the same. */
  continuationOf(record: AgentRecord): Continuation | null;
  /** When a new agent of this kind and model, with these variables, will have quota again. Null if it may have some now. */
  spentUntil(spec: { kind: string; model: string | null }, env: Env): number | null;
}
