// Follows this Pi's workers for as long as its session lasts, through any outage of the daemon.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../../../client/client.ts";
import { codeOf } from "../../../model/errors.ts";
import type { ToolHost } from "../commands/tool-calls.ts";
import type { WorkersView } from "../protocol.ts";

const RETRY_MS = 1000;
/** After a refusal, which only an edit of the settings can lift. */
const REFUSED_MS = 15_000;

/** `onView` gets null when the daemon cannot be asked. */
export async function watchWorkers(
  { origin: from, dial }: ToolHost,
  onView: (view: WorkersView | null) => void,
  signal: AbortSignal,
): Promise<void> {
  let client: Client | undefined;
  let heard = false;
  signal.addEventListener("abort", () => client?.close());
  while (!signal.aborted) {
    let pause = RETRY_MS;
    try {
      client = (await dial(false)).client;
      for (let version: string | undefined; !signal.aborted; heard = true) {
        const view: WorkersView = await client.call("radar.workers.watch", { from, version });
        version = view.version;
        onView(view);
      }
    } catch (error) {
      const refused = ["not_permitted", "bad_token"].includes(codeOf(error) ?? "");
      if (refused) pause = REFUSED_MS;
      if (heard && !signal.aborted) onView(refused ? { version: "", workers: [], news: false } : null);
      heard = false;
    }
    client?.close();
    await sleep(pause, undefined, { signal, ref: false }).catch(() => {});
  }
}
