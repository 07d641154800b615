// When to ask a host whether it is there, when to stop believing it, and when to try again.
import { NEEDS_A_PERSON } from "./transport.ts";

/** Just under two of the daemon's ticks, on which all of this rides, so that it wakes nobody by itself. */
const PING_MS = 3500;
const SLOW_MS = 3500;
const DEAD_MS = 15_000;
/** Room for a login shell, and for a daemon to start. */
const CONNECT_MS = 25_000;
const SLEPT_MS = 5000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;
const PERSON_RETRY_MS = 300_000;

export interface Pulse {
  openedAt: number;
  /** It has sent a snapshot, or said why it cannot. */
  settled: boolean;
  pingedAt: number;
  /** When the oldest ping was sent that nothing has followed. */
  silentSince: number | null;
}

export function judgePulse(pulse: Pulse, now: number): { health: "fine" | "slow" | "dead"; ping: boolean } {
  if (!pulse.settled) return { health: now - pulse.openedAt >= CONNECT_MS ? "dead" : "fine", ping: false };
  const silence = now - (pulse.silentSince ?? now);
  const health = silence >= DEAD_MS ? "dead" : silence >= SLOW_MS ? "slow" : "fine";
  return { health, ping: now - pulse.pingedAt >= PING_MS };
}

/** Timers stand still while a machine sleeps, and the wall clock does not. */
export function hasSlept(lastTickAt: number, now: number): boolean {
  return Math.abs(now - lastTickAt) > SLEPT_MS;
}

export function retryMs(failures: number, code: string): number {
  if (NEEDS_A_PERSON.includes(code)) return PERSON_RETRY_MS;
  return Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** Math.max(0, failures - 1));
}

/** A request for a host that is away brings the next try forward, unless one has only just failed. */
export function mayHurry(failedMsAgo: number, code: string): boolean {
  return failedMsAgo >= (NEEDS_A_PERSON.includes(code) ? LAST_RETRY_MS : FIRST_RETRY_MS);
}
