import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import type { Core } from "../core.ts";
import type { Tracker } from "../observe/tracker.ts";

const LOOK_EVERY_MS = 25;
const REACTION_MS = 3000;
/** An Esc followed at once by another byte reads as one Alt key. */
export const BETWEEN_KEYS_MS = 150;

/** Runs `act` after a fresh look at the agent, while nothing else of Radar's types there. */
export function withAgent<T>(core: Core, record: AgentRecord, act: (tracker: Tracker) => Promise<T>): Promise<T> {
  return core.lanes.run(record.id, async () => {
    const tracker = core.observer.trackerOf(record);
    await tracker?.lookNow();
    if (tracker && record.run && tracker.goneAt === null) return act(tracker);
    if (record.sleep)
      throw new RadarError("not_running", `${record.name} is asleep. Wake it with "radar agent wake ${record.name}".`);
    throw new RadarError("not_running", `${record.name} is not running. Start it with "radar start ${record.name}".`);
  });
}

export async function press({ run, server }: Tracker, keys: readonly string[]): Promise<void> {
  if (run.pane) await server.mux.sendKeys(run.pane, keys);
}

export async function watchFor(tracker: Tracker, happened: () => boolean, withinMs = REACTION_MS): Promise<boolean> {
  for (const deadline = tracker.clock.monotonic() + withinMs; !happened() && tracker.clock.monotonic() < deadline; ) {
    await tracker.clock.sleep(LOOK_EVERY_MS);
    await tracker.lookNow();
  }
  return happened();
}
