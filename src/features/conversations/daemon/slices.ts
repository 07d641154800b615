// Reading a transcript is synchronous, and a long one must hold up no other client.
import { setImmediate as nextTurn } from "node:timers/promises";
import { RadarError } from "../../../model/errors.ts";

const SLICE_MS = 8;

/** Gives each item to `take` until that returns false. Resolves to whether it took them all. */
export async function inSlices<T>(
  items: Iterable<T>,
  closed: AbortSignal,
  take: (item: T) => boolean | undefined,
): Promise<boolean> {
  let until = performance.now() + SLICE_MS;
  for (const item of items) {
    if (take(item) === false) return false;
    if (performance.now() < until) continue;
    await nextTurn();
    if (closed.aborted) throw new RadarError("closed", "Whoever asked has gone.");
    until = performance.now() + SLICE_MS;
  }
  return true;
}
