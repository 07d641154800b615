// Announces each event that needs the user, once.
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { DRAW_MS, isYetToDraw } from "../../../model/answer.ts";
import { needsYou, shownState } from "../../../model/state.ts";
import { Debouncer } from "../../../system/clock.ts";
import type { Announcer } from "./announcer.ts";

/** Lets the other witnesses add what the agent is asking, and lets a state that lasts one frame pass. */
const GATHER_MS = 100;

/** The same for as long as it is the same event, across restarts of the daemon too. */
export function eventKey(record: AgentRecord): string | null {
  const { state, since, observation, followUps, failure } = record;
  if (!needsYou(record)) return null;
  if (failure && shownState(record) === "failed") return `failed ${failure.since}`;
  // An error can be reported after its turn was announced as done.
  return state === "done" ? `${shownState(record)} ${observation.turn}` : `${state} ${since} ${followUps}`;
}

export class Notifier {
  private readonly services: Services;
  private readonly gathering: Debouncer;
  private readonly announcer: Announcer;
  /** Each with the moment, on the monotonic clock, until which it may wait for its dialog to be drawn. */
  private readonly gathered = new Map<AgentRecord, number>();

  constructor(services: Services, announcer: Announcer) {
    this.services = services;
    this.announcer = announcer;
    this.gathering = new Debouncer(services.clock, GATHER_MS, () => this.announce());
  }

  start(): void {
    const { fleet } = this.services;
    fleet.follow((record) => this.consider(record));
    for (const record of fleet.all()) this.consider(record);
  }

  private consider(record: AgentRecord, waitsUntil = this.services.clock.monotonic() + DRAW_MS): void {
    const key = eventKey(record);
    if (key === null || key === record.announced) return;
    this.gathering.soon();
    if (!this.gathered.has(record)) this.gathered.set(record, waitsUntil);
  }

  private announce(): void {
    const { fleet, observer, rows, launches } = this.services;
    const records = [...this.gathered];
    this.gathered.clear();
    const agents = records.flatMap(([record, waitsUntil]) => {
      const key = eventKey(record);
      if (key === null || key === record.announced || !fleet.byId(record.id)) return [];
      if (isYetToDraw(record) && this.services.clock.monotonic() < waitsUntil) {
        this.consider(record, waitsUntil);
        return [];
      }
      // Stored first: after a crash an event may go unannounced, but is never announced twice.
      fleet.apply(record, { type: "announced", announced: key });
      const agent = rows.of(record);
      // A one-shot's error is announced as its harness's failure, once it has exited.
      if (launches.keeperOf(record)?.oneShot && agent.reason === "error" && !agent.failure) return [];
      return agent.muted || agent.snoozed || observer.trackerOf(record)?.isWatched() ? [] : agent;
    });
    this.announcer.each(agents);
  }
}
