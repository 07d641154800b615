import type { ServiceKey } from "../../model/service-key.ts";
import type { Agent } from "../../protocol/views.ts";

export const ANNOUNCER: ServiceKey<AnnouncerService> = { name: "attention" };

export interface AnnouncerService {
  each(agents: readonly Agent[]): void;
  /** One event for them all. */
  together(agents: readonly Agent[]): void;
  /** News that is about no one agent. The user's command is given `event`, with the time and a summary. */
  notice(words: { title: string; body: string }, event: { type: string } & Record<string, unknown>): void;
}
