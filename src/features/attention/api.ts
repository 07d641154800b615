import type { ServiceKey } from "../../model/service-key.ts";
import type { Agent } from "../../protocol/views.ts";

export const ANNOUNCER: ServiceKey<AnnouncerService> = { name: "attention" };

export interface AnnouncerService {
  each(agents: readonly Agent[]): void;
  /** One event for them all. */
  together(agents: readonly Agent[]): void;
}
