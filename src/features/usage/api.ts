import type { AgentRecord } from "../../model/agent.ts";
import type { ServiceKey } from "../../model/service-key.ts";
import type { Usage } from "../../model/usage.ts";

export const USAGE: ServiceKey<UsageService> = { name: "usage" };

export interface UsageService {
  /**
   * All that an agent has used, in every conversation that it has had, its subagents included. It is stored, and is
   * there for an ended agent too. Null before its first request.
   */
  of(record: AgentRecord): Usage | null;
  /** Reads what it has written by now, for a decision that must not miss its last reply. */
  current(record: AgentRecord): Promise<Usage | null>;
  onChange(listener: (record: AgentRecord) => void): void;
  /** `own`: it has none here, but this kind works out costs by itself, so only its first reply will tell. */
  priceOf(kind: string, model: string): Promise<"known" | "own" | "none">;
  /** Takes what an agent gave its status line, as parsed JSON. Its kind decodes it. */
  reportStatus(record: AgentRecord, input: unknown): void;
}
