import type { Feature } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { Collection } from "../../../store/collection.ts";
import { eventKey } from "./notifier.ts";

interface Mute {
  agent: string;
  muted: boolean;
  /** It covers one event. The next is news again. */
  snooze: { event: string; until: number | null } | null;
}

export function createMutes({ db, fleet, rows, clock, observer }: Services): Feature {
  const stored = new Collection<Mute>(db, "hush");
  const mutes = new Map(stored.all().map((mute) => [mute.agent, mute]));
  const drop = (id: string): void => void (mutes.delete(id) && stored.remove(id));
  fleet.follow(null, ({ id }) => drop(id));

  function change(record: AgentRecord, changed: Partial<Mute>): void {
    const mute = { agent: record.id, muted: false, snooze: null, ...mutes.get(record.id), ...changed };
    if (mute.muted || mute.snooze) {
      stored.put(record.id, mute);
      mutes.set(record.id, mute);
    } else drop(record.id);
    fleet.refresh(record);
  }

  return {
    row(record) {
      const mute = mutes.get(record.id);
      const quiet = { muted: mute?.muted ?? false, snoozed: !!mute?.snooze && mute.snooze.event === eventKey(record) };
      if (!["idle", "blocked"].includes(record.state) || !observer.trackerOf(record)?.isWatched()) return quiet;
      const outcome = record.state === "idle" ? record.observation.ending?.outcome : undefined;
      return { ...quiet, watched: true, ...(outcome && outcome !== "interrupted" && { ended_in_view: outcome }) };
    },
    tick() {
      for (const { agent, snooze } of mutes.values()) {
        const record = fleet.byId(agent);
        if (!record || !snooze?.until || clock.now() < snooze.until) continue;
        if (record.announced === snooze.event) fleet.apply(record, { type: "announced", announced: null });
        change(record, { snooze: null });
      }
    },
    methods: {
      "radar.attention.mute": ({ agent, muted }) => {
        const record = fleet.find(agent);
        change(record, { muted, snooze: null });
        return { agent: rows.of(record) };
      },
      "radar.attention.snooze": ({ agent, minutes }) => {
        const record = fleet.find(agent);
        const event = eventKey(record);
        if (event === null)
          throw new RadarError(
            "refused",
            `${record.name} does not need you now. "radar agent mute" silences it until you unmute it.`,
          );
        change(record, { snooze: { event, until: minutes ? clock.now() + minutes * 60_000 : null } });
        return { agent: rows.of(record) };
      },
    },
  };
}
