import type { AgentRecord } from "../../model/agent.ts";
import { isYetToDraw } from "../../model/answer.ts";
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

/** `seen` is the dialog that whoever pressed the key had before them. */
export async function pressAsSeen(tracker: Tracker, key: string, seen: string | null): Promise<void> {
  const { record } = tracker;
  const shown = tracker.dialog()?.id ?? null;
  if (shown === seen && !(shown === null && isYetToDraw(record))) return press(tracker, [key]);
  const cause = shown === null && seen !== null ? "no longer shows that dialog" : "has a dialog that you have not seen";
  throw new RadarError("dialog_changed", `${record.name} ${cause}, so the key was not sent. Look at it again.`);
}

export async function watchFor(tracker: Tracker, happened: () => boolean, withinMs = REACTION_MS): Promise<boolean> {
  for (const deadline = tracker.clock.monotonic() + withinMs; !happened() && tracker.clock.monotonic() < deadline; ) {
    await tracker.clock.sleep(LOOK_EVERY_MS);
    await tracker.lookNow();
  }
  return happened();
}
