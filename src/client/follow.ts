import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf, RadarError, relayedError } from "../model/errors.ts";
import type { Push } from "../protocol/views.ts";
import type { Client } from "./client.ts";
import { type Connection, connect, reconnect } from "./connect.ts";

export interface Follower {
  /** A connection is up; a snapshot follows. */
  onConnected?(client: Client): void;
  onPush(push: Push): void;
  /** The connection is down, or could not be made. Following goes on by itself. */
  onDown?(error: RadarError): void;
}

const RETRY_MS = 1000;

/** Keeps a subscription alive until `signal` aborts. Only its first connection starts a daemon that was stopped. */
export async function follow(follower: Follower, signal: AbortSignal): Promise<void> {
  let dial = (): Promise<Connection> => connect();
  while (!signal.aborted) {
    try {
      const { client } = await dial();
      const close = (): void => client.close();
      if (signal.aborted) return close();
      signal.addEventListener("abort", close);
      follower.onConnected?.(client);
      await client.subscribe((push) => follower.onPush(push)).catch(close);
      await client.closed;
      signal.removeEventListener("abort", close);
      if (!signal.aborted) follower.onDown?.(new RadarError("disconnected", "The connection to the daemon was lost."));
    } catch (error) {
      follower.onDown?.(relayedError(codeOf(error), messageOf(error)));
      await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    }
    dial = () => reconnect(signal);
  }
}
