import type { ServiceKey } from "../../model/service-key.ts";
import type { Agent } from "../../protocol/views.ts";

export const ANNOUNCER: ServiceKey<AnnouncerService> = { name: "attention" };

export interface Words {
  title: string;
  body: string;
}

export type News = { agents: readonly Agent[] } | { words: Words; type: string };

/** What one channel did with a notice. `unconfirmed`: it gives no receipt. */
export interface Sent {
  channel: "desktop" | "terminal" | "command" | "ntfy" | "push";
  device: string | null;
  outcome: "sent" | "unconfirmed" | "failed" | "off";
  message: string | null;
}

export interface AnnouncerService {
  /** Hears all that is announced, and also what is not because its agent is on show, muted or snoozed. */
  follow(listener: (news: News) => void): void;
  /** A notice for each, or one for them all if they are many. */
  words(agents: readonly Agent[]): Words[];
  /** Tries the desktop, the terminal and the user's command. */
  test(words: Words): Promise<Sent[]>;
  each(agents: readonly Agent[]): void;
  /** One event for them all. */
  together(agents: readonly Agent[]): void;
  /** Other news. If `notify.events` has its type, the user's command is given `event`, with the time and a summary. */
  notice(words: Words, event: { type: string } & Record<string, unknown>): void;
}
