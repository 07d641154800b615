// A full disk or a full table of descriptors passes. What failed for want of them says nothing, and is tried again.
import { codeOf, messageOf, RadarError } from "../model/errors.ts";

const SHORTAGE = /^(EMFILE|ENFILE|ENOSPC|EDQUOT|ENOMEM|SQLITE_FULL|store_full)$/;
/** Git gives no code for it, only the system's words. In another language they pass for an ordinary failure. */
const GIT_SAYS = /No space left on device|Dis[ck] quota exceeded|Too many open files|Out of diskspace/;

const NO_ROOM = "The disk is full. Make room, see what was done, and try again.";
const WAYS_OUT: Record<string, string> = {
  EMFILE: 'The daemon has no file descriptor left. Run "radar daemon stop", and start it under a higher "ulimit -n".',
  ENOSPC: NO_ROOM,
  EDQUOT: NO_ROOM,
  SQLITE_FULL: NO_ROOM,
};

let listener = (): void => {};

export function onShortage(listen: () => void): void {
  listener = listen;
}

/** Whether this failure was for want of room. Whoever swallows an error passes it here first. */
export function noteShortage(error: unknown): boolean {
  const isShortage =
    SHORTAGE.test(codeOf(error) ?? "") || (codeOf(error) === "git_failed" && GIT_SAYS.test(messageOf(error)));
  if (isShortage) listener();
  return isShortage;
}

/** A failure's message, with the way out where the system's own words give none. */
export function withWayOut(error: unknown): string {
  const way = WAYS_OUT[codeOf(error) ?? ""];
  return way && !(error instanceof RadarError) ? `${messageOf(error)}. ${way}` : messageOf(error);
}
