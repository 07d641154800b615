import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf, RadarError, relayedError } from "../../model/errors.ts";
import type { Push } from "../../protocol/views.ts";
import type { Client } from "../client.ts";
import { redial } from "./session.ts";

/** `down` comes once for each outage. A snapshot ends it. */
export type Update = Push | { type: "down"; error: RadarError };

const RETRY_MS = 500;

/** One connection's pushes. It is read only while its consumer waits, so a backlog stays the daemon's to bound. */
async function* pushesOf(client: Client, signal: AbortSignal): AsyncGenerator<Push> {
  const unread: Push[] = [];
  let open = true;
  let wake = (): void => {};
  const close = (): void => client.close();
  signal.addEventListener("abort", close);
  void client.closed.then(() => {
    open = false;
    wake();
  });
  try {
    signal.throwIfAborted();
    await client.subscribe((push) => {
      unread.push(push);
      client.setPaused(true);
      wake();
    });
    while (!signal.aborted && (open || unread.length > 0)) {
      const push = unread.shift();
      if (push) yield push;
      else
        await new Promise<void>((resolve) => {
          wake = resolve;
          client.setPaused(false);
        });
    }
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

export async function* subscribe(signal: AbortSignal): AsyncGenerator<Update, void> {
  let down = false;
  while (!signal.aborted) {
    let error = new RadarError("disconnected", "The connection to the daemon was lost.");
    try {
      for await (const push of pushesOf((await redial(signal)).client, signal)) {
        down = false;
        yield push;
      }
    } catch (fault) {
      error = relayedError(codeOf(fault), messageOf(fault));
    }
    if (signal.aborted) return;
    if (down) await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    else yield { type: "down", error };
    down = true;
  }
}
