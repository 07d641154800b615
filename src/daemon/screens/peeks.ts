// Screens for a person to glance at. A pane is read only while someone is waiting on it, and only after it has drawn.

import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../../model/errors.ts";
import type { PaneSize } from "../../mux/multiplexer.ts";
import type { Peek } from "../../protocol/screens.ts";
import { currentPlatform } from "../../system/processes/platform.ts";
import { tryWatch } from "../../system/watch.ts";
import type { Call } from "../feature.ts";
import type { PaneTarget } from "../observe/server-watch.ts";
import type { Runtime } from "../runtime.ts";
import { lookUp, type Named, running } from "./targets.ts";

/** The least time between two screens. In a server of the user's, each takes a process. */
const PACE_MS = { own: 200, guest: 250 };
/** A watch misses a resize, and writes through /dev/tty. */
const RECHECK_MS = 3000;
const UNWATCHED_RECHECK_MS = 300;
/** Lets a frame that has begun be finished. */
const FRAME_MS = 4;
/** In less room than this, agents draw dialogs that cannot be read. */
const SMALLEST: PaneSize = { columns: 60, rows: 20 };

type Connection = Call["connection"];

interface Looker {
  waiting: AbortController;
  /** Ends the wait for the pane to draw. */
  wake(): void;
  readAt: number;
  fitted: PaneTarget | null;
}

export class Peeks {
  private readonly lookers = new Map<Connection, Looker>();
  private readonly watchesTerminals = currentPlatform().watchesTerminals;

  constructor(private readonly runtime: Runtime) {}

  async next(named: Named, after: string | undefined, connection: Connection): Promise<Peek> {
    const looker = this.lookerOf(connection);
    this.interrupt(looker);
    looker.waiting = new AbortController();
    const { signal } = looker.waiting;
    for (;;) {
      const { pane } = lookUp(this.runtime, named);
      const pace = pane?.server.mux.own ? PACE_MS.own : PACE_MS.guest;
      if (after !== undefined) await sleep(Math.max(FRAME_MS, looker.readAt + pace - this.runtime.clock.now()));
      let wake = (): void => {};
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      if (!signal.aborted) looker.wake = wake;
      // Before the capture: armed after it, the watch could miss the last frame.
      const watcher = pane && this.watchesTerminals ? tryWatch(pane.info.tty, wake) : null;
      const timer = setTimeout(wake, watcher ? RECHECK_MS : UNWATCHED_RECHECK_MS);
      try {
        looker.readAt = this.runtime.clock.now();
        const peek = await this.read(named);
        if (peek.digest !== after || signal.aborted) return peek;
        await woken;
        if (signal.aborted) return peek;
      } finally {
        watcher?.close();
        clearTimeout(timer);
      }
    }
  }

  /** A connection has one pane fitted. The last gets its size back when the next is, or when the connection ends. */
  async fit(named: Named, { columns, rows }: PaneSize, connection: Connection): Promise<void> {
    const { pane } = running(this.runtime, named);
    const looker = this.lookerOf(connection);
    const last = looker.fitted;
    looker.fitted = pane;
    if (last) this.release(last);
    const size = { columns: Math.max(SMALLEST.columns, columns), rows: Math.max(SMALLEST.rows, rows) };
    await pane.server.mux.screens.fit(pane.ref, size);
    looker.wake();
  }

  private async read(named: Named): Promise<Peek> {
    const { record, pane } = lookUp(this.runtime, named);
    const live = await pane?.server.mux.screens.peek(pane.ref).catch((error) => {
      if (!record || codeOf(error) !== "pane_gone") throw error;
    });
    const { store } = this.runtime.fleet;
    const text = live ? store.censored(record?.id, live.text) : (store.text(record?.id ?? "", "screen") ?? "");
    const size = live?.size ?? null;
    return { digest: createHash("sha1").update(`${size?.columns} ${text}`).digest("hex"), text, size };
  }

  private release({ server, ref }: PaneTarget): void {
    const inUse = [...this.lookers.values()].some(
      ({ fitted }) => fitted?.server === server && fitted.ref.id === ref.id,
    );
    if (!inUse) void server.mux.screens.unfit(ref).catch(() => {});
  }

  private interrupt(looker: Looker): void {
    looker.waiting.abort();
    looker.wake();
  }

  private lookerOf(connection: Connection): Looker {
    const known = this.lookers.get(connection);
    if (known) return known;
    const looker: Looker = { waiting: new AbortController(), wake() {}, readAt: 0, fitted: null };
    this.lookers.set(connection, looker);
    connection.closed.addEventListener("abort", () => {
      this.lookers.delete(connection);
      this.interrupt(looker);
      if (looker.fitted) this.release(looker.fitted);
    });
    return looker;
  }
}
