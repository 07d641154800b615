// When a request is sent again under the same id, which never acts twice.
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../model/errors.ts";
import type { Client } from "./client.ts";

export const MAX_RESENDS = 20;
const BUSY_PAUSE_MS = 500;

export const isCutOff = (error: unknown): boolean => codeOf(error) === "disconnected" || codeOf(error) === "busy";

/** `busy` comes from a daemon that is stopping, but also from one whose registry is full, and that one stays. */
export function closesSoon(client: Client): Promise<boolean> {
  return Promise.race([client.closed.then(() => true), sleep(BUSY_PAUSE_MS, false, { ref: false })]);
}
