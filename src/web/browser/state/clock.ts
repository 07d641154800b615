// Ages are shown in minutes, so that an idle page has next to nothing to redraw.
import { signal } from "@preact/signals";
import { age } from "../../../model/words.ts";

const MINUTE_MS = 60_000;
const tick = signal(0);

/** The time. Whatever reads it is drawn again each minute. */
export const now = (): number => Math.max(tick.value, Date.now());

export function ageOf(at: string | number): string {
  const elapsed = now() - new Date(at).getTime();
  return elapsed < MINUTE_MS ? "now" : age(elapsed);
}

export const ago = (at: string | number): string => (ageOf(at) === "now" ? "just now" : `${ageOf(at)} ago`);

export function startClock(): void {
  const advance = (): void => {
    if (!document.hidden) tick.value = Date.now();
  };
  setInterval(advance, MINUTE_MS);
  document.addEventListener("visibilitychange", advance);
}
