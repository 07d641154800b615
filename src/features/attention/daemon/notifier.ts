// Announces each event that needs the user, once.
import type { Services } from "../../../daemon/services.ts";
import { type AgentRecord, holdOn } from "../../../model/agent.ts";
import { DRAW_MS, isYetToDraw } from "../../../model/answer.ts";
import { isHold, needsYou, shownState } from "../../../model/state.ts";
import { Debouncer } from "../../../system/clock.ts";
import type { Announcer } from "./announcer.ts";

/** Lets the other witnesses add what the agent is asking, and lets a state that lasts one frame pass. */
const GATHER_MS = 100;

/** The same for as long as it is the same event, across restarts of the daemon too. */
export function eventKey(record: AgentRecord): string | null {
  const { state, since, observation, followUps, failure } = record;
  if (!needsYou(record)) return null;
  if (failure && shownState(record) === "failed") return `failed ${failure.since}`;
  const hold = isHold(record.reason) && holdOn(record);
  if (hold) return `${hold.reason} ${hold.since}`;
  // An error can be reported after its turn was announced as done.
  return state === "done" ? `${shownState(record)} ${observation.turn}` : `${state} ${since} ${followUps}`;
}

export function startNotifier({ fleet, observer, rows, launches, clock }: Services, announcer: Announcer): void {
  const gathering = new Debouncer(clock, GATHER_MS, announce);
  /** Each with the moment, on the monotonic clock, until which it may wait for its dialog to be drawn. */
  const gathered = new Map<AgentRecord, number>();

  function consider(record: AgentRecord, waitsUntil = clock.monotonic() + DRAW_MS): void {
    const key = eventKey(record);
    if (key === null || key === record.announced) return;
    gathering.soon();
    if (!gathered.has(record)) gathered.set(record, waitsUntil);
  }

  function announce(): void {
    const records = [...gathered];
    gathered.clear();
    const agents = records.flatMap(([record, waitsUntil]) => {
      const key = eventKey(record);
      if (key === null || key === record.announced || !fleet.byId(record.id)) return [];
      if (isYetToDraw(record) && clock.monotonic() < waitsUntil) {
        consider(record, waitsUntil);
        return [];
      }
      // Stored first: after a crash an event may go unannounced, but is never announced twice.
      fleet.apply(record, { type: "announced", announced: key });
      const agent = rows.of(record);
      // A one-shot's error is announced as its harness's failure, once it has exited.
      if (launches.keeperOf(record)?.oneShot && agent.reason === "error" && !agent.failure) return [];
      if (agent.reported) return [];
      if (!agent.muted && !agent.snoozed && !observer.trackerOf(record)?.isWatched()) return agent;
      announcer.tell({ agents: [agent] });
      return [];
    });
    announcer.each(agents);
  }

  fleet.follow((record) => consider(record));
  for (const record of fleet.all()) consider(record);
}
