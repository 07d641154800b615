// Muted and snoozed agents: they keep their state, and do not call for the user.

import type { Feature } from "../../../daemon/feature.ts";
import type { HandlersOf, Jobs } from "../../../daemon/server/handlers.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { Collection } from "../../../store/collection.ts";
import { eventKey } from "./notifier.ts";

interface Hush {
  agent: string;
  muted: boolean;
  /** It covers one event. The next is news again. */
  snooze: { event: string; until: number | null } | null;
}

export function createHush({ db, fleet, viewOf }: Jobs): { feature: Feature; methods: HandlersOf<"attention"> } {
  const stored = new Collection<Hush>(db, "hush");
  const hushes = new Map(stored.all().map((hush) => [hush.agent, hush]));
  const drop = (id: string): void => void (hushes.delete(id) && stored.remove(id));
  fleet.follow(null, ({ id }) => drop(id));

  function change(record: AgentRecord, changed: Partial<Hush>): void {
    const hush = { agent: record.id, muted: false, snooze: null, ...hushes.get(record.id), ...changed };
    if (hush.muted || hush.snooze) {
      stored.put(record.id, hush);
      hushes.set(record.id, hush);
    } else drop(record.id);
    fleet.refresh(record);
  }

  return {
    feature: {
      row(record) {
        const hush = hushes.get(record.id);
        return { muted: hush?.muted ?? false, snoozed: !!hush?.snooze && hush.snooze.event === eventKey(record) };
      },
      tick() {
        for (const { agent, snooze } of hushes.values()) {
          const record = fleet.byId(agent);
          if (!record || !snooze?.until || Date.now() < snooze.until) continue;
          if (record.announced === snooze.event) fleet.apply(record, { type: "announced", announced: null });
          change(record, { snooze: null });
        }
      },
    },
    methods: {
      "radar.attention.mute": ({ agent, muted }) => {
        const record = fleet.find(agent);
        change(record, { muted, snooze: null });
        return { agent: viewOf(record) };
      },
      "radar.attention.snooze": ({ agent, minutes }) => {
        const record = fleet.find(agent);
        const event = eventKey(record);
        if (event === null)
          throw new RadarError(
            "refused",
            `${record.name} does not need you now. "radar agent mute" quiets it for good.`,
          );
        change(record, { snooze: { event, until: minutes ? Date.now() + minutes * 60_000 : null } });
        return { agent: viewOf(record) };
      },
    },
  };
}
