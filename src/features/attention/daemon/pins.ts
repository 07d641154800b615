// The agents that stay at the top of the tree.
import type { Feature } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { Collection } from "../../../store/collection.ts";

export function createPins({ db, fleet, rows }: Services): Feature {
  const stored = new Collection<{ agent: string }>(db, "pins");
  const pins = new Set(stored.all().map(({ agent }) => agent));
  fleet.follow(null, ({ id }) => void (pins.delete(id) && stored.remove(id)));

  function pin(record: AgentRecord, pinned: boolean): void {
    if (pinned) {
      stored.put(record.id, { agent: record.id });
      pins.add(record.id);
    } else {
      stored.remove(record.id);
      pins.delete(record.id);
    }
    fleet.refresh(record);
  }

  return {
    row: ({ id }) => ({ pinned: pins.has(id) }),
    carry({ from, to, how }) {
      if (how !== "handoff" || !pins.has(from.id)) return;
      pin(to, true);
      pin(from, false);
    },
    methods: {
      "radar.attention.pin": ({ agent, pinned }) => {
        const record = fleet.find(agent);
        pin(record, pinned);
        return { agent: rows.of(record) };
      },
    },
  };
}
