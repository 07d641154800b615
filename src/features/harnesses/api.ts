import type { AgentRecord } from "../../model/agent.ts";
import type { ServiceKey } from "../../model/service-key.ts";
import type { Agent } from "../../protocol/views.ts";

export type { McpClass } from "./model/types.ts";
export type { Harness } from "./protocol.ts";

export const HARNESSES: ServiceKey<{
  /** The harness whose agent this is. */
  of(record: AgentRecord): Agent["harness"];
}> = { name: "harnesses" };
