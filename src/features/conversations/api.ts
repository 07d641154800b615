import type { Conversation } from "../../agents/kind.ts";
import type { AgentRecord } from "../../model/agent.ts";
import type { ServiceKey } from "../../model/service-key.ts";
import type { Env } from "../../system/paths.ts";

export const CONVERSATIONS: ServiceKey<ConversationService> = { name: "conversations" };

/** Where one kind keeps conversations. `env` holds `HOME` and the kind's own variables for that, and no others. */
export interface Home {
  kind: string;
  env: Env;
}

export interface ConversationService {
  /** Null while it has written none, or Radar cannot tell which it is. */
  of(record: AgentRecord): Conversation | null;
  /** Those that it has left since then, as by `/clear`, the latest first. */
  earlierOf(record: AgentRecord, since: number): { conversation: Conversation; leftAt: number }[];
  homeOf(record: AgentRecord): Home;
  /** The agent that has this conversation: a running one, or else the last to end. */
  holderOf(kind: string, id: string): AgentRecord | undefined;
  /** Each kind's usual home, the daemon's, the caller's, and those of the agents that Radar has seen. */
  homes(caller?: Env): Home[];
  find(id: string, caller?: Env): (Home & { conversation: Conversation }) | null;
  /** Called soon after a running agent's transcript has changed, and when it is first found. */
  onChange(listener: (record: AgentRecord, conversation: Conversation) => void): void;
}
