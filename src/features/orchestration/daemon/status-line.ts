// Keeps every agent's Running, Idle, Failed or Needs input in the status line of Radar's own server.
import type { Feature } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { ambientLine, ambientOf, ambientWord } from "../../../model/status.ts";
import { Debouncer } from "../../../system/clock.ts";
import type { Family } from "./family.ts";

const DRAW_AFTER_MS = 250;
const ROOM = 120;

export function statusLine({ fleet, observer, clock }: Services, family: Family): Pick<Feature, "start" | "close"> {
  const shown = new WeakMap<AgentRecord, string>();
  let closed = false;

  function drawNow(): void {
    const agents = fleet.all().map(({ id, name, state, reason, failure }) => ({
      id,
      name,
      state,
      reason,
      failure,
      parent: family.parentOf(id)?.id,
    }));
    // A server that is not running has no status line.
    observer.servers.own.mux.setStatus(ambientLine(ambientOf(agents), ROOM)).catch(() => {});
  }

  const draw = new Debouncer(clock, DRAW_AFTER_MS, () => closed || drawNow());
  fleet.follow(null, () => draw.soon());
  fleet.follow((record) => {
    const now = `${record.name} ${ambientWord(record)}`;
    if (shown.get(record) !== now) draw.soon();
    shown.set(record, now);
  });
  return {
    start: () => draw.soon(),
    /** Nobody would keep the line true. */
    async close() {
      closed = true;
      await observer.servers.own.mux.setStatus("Radar's daemon is stopped").catch(() => {});
    },
  };
}
