import type { AgentRecord } from "../../model/agent.ts";
import type { ServiceKey } from "../../model/service-key.ts";

export const SLEEP: ServiceKey<SleepService> = { name: "sleep" };

export interface SleepService {
  /** `objection` says why an agent must stay awake, such as "it is part of Run 4f2a", or gives nothing. */
  guard(objection: (record: AgentRecord) => string | null | undefined | false): void;
}
