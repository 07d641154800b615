// Some agents put an interrupted prompt back in their input box, where it would hold up every later one as a draft.
import type { Keymap } from "../../model/input.ts";
import { boxHolds, boxShowsEnd } from "../../model/input-box.ts";
import type { Tracker } from "../observe/tracker.ts";
import { watchFor } from "./keys.ts";

const SCREEN_LAG_MS = 4000;
const RETURN_MS = 400;
/** The key that empties the box may be Ctrl+C, of which two close together quit. */
const BETWEEN_CLEARS_MS = 3000;
const clearedAt = new WeakMap<Tracker, number>();

/** The prompt with which Radar last began a turn, and that turn. */
const openings = new WeakMap<Tracker, { text: string; turn: number }>();

export function noteOpening(tracker: Tracker, text: string): void {
  openings.set(tracker, { text, turn: tracker.record.observation.turn + 1 });
}

/** For after an interruption that found the box empty. A person's words stay, and so does a prompt that never ran. */
export async function clearReturned(tracker: Tracker, { clear }: Keymap): Promise<void> {
  const opening = openings.get(tracker);
  const draft = (): string => (tracker.reading?.activity === "idle" && tracker.reading.draft) || "";
  if (!clear || opening?.turn !== tracker.record.observation.turn) return;
  // A log can tell of the end well before the screen does, and the prompt comes back only then.
  await watchFor(tracker, () => tracker.reading?.activity !== "working", SCREEN_LAG_MS);
  if (!(await watchFor(tracker, () => draft() !== "", RETURN_MS))) return;
  const { clock } = tracker;
  await clock.sleep(Math.max(0, (clearedAt.get(tracker) ?? -Infinity) + BETWEEN_CLEARS_MS - clock.monotonic()));
  await tracker.lookNow();
  if (!boxHolds(draft(), opening.text) || !boxShowsEnd(draft(), opening.text) || !tracker.run.pane) return;
  openings.delete(tracker);
  clearedAt.set(tracker, clock.monotonic());
  await tracker.server.mux.paste(tracker.run.pane, [clear], false);
  await watchFor(tracker, () => draft() === "");
}
