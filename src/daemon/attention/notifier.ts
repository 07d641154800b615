// Announces each event that needs the user, once.
import type { AgentRecord } from "../../model/agent.ts";
import { needsYou } from "../../model/state.ts";
import type { Agent, Attention } from "../../protocol/views.ts";
import type { Core } from "../core.ts";
import { Announcer } from "./announcer.ts";

/** Lets the other witnesses add what the agent is asking, and lets a state that lasts one frame pass. */
const GATHER_MS = 100;

/** The same for as long as it is the same event, across restarts of the daemon too. */
export function eventKey({ state, since, observation, followUps }: AgentRecord): string | null {
  if (!needsYou(state)) return null;
  return state === "done" ? `done ${observation.turn}` : `${state} ${since} ${followUps}`;
}

export class Notifier {
  private readonly core: Core;
  private readonly viewOf: (record: AgentRecord) => Agent;
  private readonly announcer: Announcer;
  private readonly gathered = new Set<AgentRecord>();

  constructor(core: Core, viewOf: (record: AgentRecord) => Agent, broadcast: (event: Attention) => void) {
    this.core = core;
    this.viewOf = viewOf;
    this.announcer = new Announcer(core.settings, broadcast);
    core.fleet.on("touched", (record) => this.consider(record));
    for (const record of core.fleet.all()) this.consider(record);
  }

  private consider(record: AgentRecord): void {
    const key = eventKey(record);
    if (key === null || key === record.announced) return;
    if (this.gathered.size === 0) setTimeout(() => this.announce(), GATHER_MS).unref();
    this.gathered.add(record);
  }

  private announce(): void {
    const { fleet, observer } = this.core;
    const records = [...this.gathered];
    this.gathered.clear();
    const agents = records.flatMap((record) => {
      const key = eventKey(record);
      if (key === null || key === record.announced || !fleet.byId(record.id)) return [];
      // Stored first: after a crash an event may go unannounced, but is never announced twice.
      record.announced = key;
      fleet.commit(record);
      const agent = this.viewOf(record);
      return agent.muted || agent.snoozed || observer.trackerOf(record)?.isWatched() ? [] : agent;
    });
    this.announcer.each(agents);
  }
}
