// The connection to the daemon, and the watch for one that is connected and silent.

import type { Client } from "../../client/client.ts";
import { follow } from "../../client/follow.ts";
import { RadarError } from "../../model/errors.ts";
import type { Event } from "../update/update.ts";

const PING_MS = 4000;
const SILENCE_MS = 2000;
const ACTIVE_EVERY_MS = 1000;

export class Link {
  /** Null while the connection is down. */
  client: Client | null = null;
  private following: AbortController | null = null;
  private timer: NodeJS.Timeout | undefined;
  private activeAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly dispatch: (event: Event) => void,
    private readonly startsServer: boolean,
  ) {}

  /** Starts the daemon if there is none, even one that the user stopped. */
  open(): Promise<void> {
    this.close();
    const following = new AbortController();
    this.following = following;
    const { dispatch } = this;
    let failed = false;
    return follow(
      {
        onPush: dispatch,
        onConnected: (client) => {
          // The first frame does not wait for tmux. Whatever keeps it from starting shows at the first launch.
          if (this.startsServer && !failed) setImmediate(() => client.call("radar.server.start", {}).catch(() => {}));
          this.client = client;
          this.ping(client);
        },
        onDown: ({ code, message }) => {
          if (following.signal.aborted) return;
          clearTimeout(this.timer);
          this.client = null;
          // Why it could not be started says more than that it never ran.
          if (!failed || code !== "daemon_gone") dispatch({ type: "disconnected", cause: message });
          failed = true;
        },
      },
      following.signal,
    );
  }

  /** The connection as it is now: the daemon may restart between two calls. */
  connected(): Client {
    if (this.client) return this.client;
    throw new RadarError("offline", "The daemon cannot be reached, so nothing was sent.");
  }

  /** The person has pressed a key, so the daemon holds back what it would send to their phone. */
  noteActive(): void {
    if (performance.now() < this.activeAt + ACTIVE_EVERY_MS) return;
    this.activeAt = performance.now();
    // After the key's frame.
    setTimeout(() => this.client?.call("radar.notify.active", {}).catch(() => {}), 20).unref();
  }

  close(): void {
    this.following?.abort();
    clearTimeout(this.timer);
    this.client = null;
  }

  private ping(client: Client): void {
    this.timer = setTimeout(async () => {
      let silent = false;
      const patience = setTimeout(() => {
        silent = true;
        if (this.client === client)
          this.dispatch({ type: "disconnected", cause: "The daemon does not answer. It may be paused." });
      }, SILENCE_MS);
      const answered = await client.call("radar.hello", {}).catch(() => null);
      clearTimeout(patience);
      if (!answered || this.client !== client) return;
      if (silent) this.dispatch({ type: "apply", change: (state) => [{ ...state, source: { status: "current" } }] });
      this.ping(client);
    }, PING_MS);
  }
}
