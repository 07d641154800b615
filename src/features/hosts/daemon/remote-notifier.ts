// Announces here what other machines' agents need: each event as it comes, and all that a gap hid as one.

import type { Services } from "../../../daemon/services.ts";
import { attentionOrder } from "../../../model/state.ts";
import type { Agent } from "../../../protocol/views.ts";
import { Debouncer } from "../../../system/clock.ts";
import { ANNOUNCER, type AnnouncerService } from "../../attention/api.ts";

const GATHER_MS = 300;
/** After a sleep every host comes back at about the same time. One that does not holds up the rest only this long. */
const MAX_GATHER_MS = 3000;

interface Sources {
  isExpectingMore(): boolean;
  latest(id: string): Agent | undefined;
}

export class RemoteNotifier {
  private readonly announcer: AnnouncerService;
  private readonly telling: Debouncer;
  private readonly missed = new Set<string>();
  private fresh: Agent[] = [];

  constructor(
    services: Services,
    private readonly sources: Sources,
  ) {
    this.announcer = services.use(ANNOUNCER);
    this.telling = new Debouncer(services.clock, 0, () => this.announcer.each(this.fresh.splice(0)));
  }

  announce(agent: Agent): void {
    // A snapshot can show an event just before its host announces it.
    if (this.missed.has(agent.id)) return;
    this.fresh.push(agent);
    this.telling.soon();
  }

  catchUp(agents: readonly Agent[]): void {
    if (agents.length > 0 && this.missed.size === 0) this.gather(0);
    for (const { id } of agents) this.missed.add(id);
  }

  private gather(waitedMs: number): void {
    setTimeout(() => {
      if (this.sources.isExpectingMore() && waitedMs < MAX_GATHER_MS) return this.gather(waitedMs + GATHER_MS);
      const agents = attentionOrder([...this.missed].flatMap((id) => this.sources.latest(id) ?? []));
      this.missed.clear();
      this.announcer.together(agents);
    }, GATHER_MS).unref();
  }
}
