// Opens a view, and waits for the user to come back from it.
import type { Client } from "../../client/client.ts";
import { runView, thisTerminal } from "../../client/view.ts";
import { RadarError } from "../../model/errors.ts";
import { isLeftByKey } from "../../model/hop.ts";
import type { Target, ViewEnd } from "../../protocol/screens.ts";
import { distFile } from "../../system/build.ts";
import type { ViewRequest } from "../effects.ts";

export interface ViewIo {
  /** The connection as it is at the time: the daemon may restart under a view. */
  client(): Client;
  lend<T>(use: () => Promise<T>): Promise<T>;
  /** The dashboard is a switcher, in a popup of some tmux. */
  inPopup: boolean;
  signal: AbortSignal;
  wanted(): boolean;
  onShown(): void;
  onCutOff(): void;
}

/** A popup would shrink the agent to its own size, and could not close. So the view gets a window beneath it. */
async function attachInWindow(client: Client, target: Target): Promise<void> {
  if (!("agent" in target)) throw new RadarError("refused", "Only an agent opens from the switcher.");
  const { agent } = await client.call("radar.agent.get", target);
  const { openCallersWindow } = await import("../../mux/tmux/transport.ts");
  await openCallersWindow(agent.name, [process.execPath, distFile("radar.js"), "attach", agent.id]);
}

export async function showView(
  { target, mode, order }: ViewRequest,
  { client, lend, inPopup, signal, wanted, onShown, onCutOff }: ViewIo,
): Promise<ViewEnd | null> {
  const { view } = await client().call("radar.view.open", {
    ...target,
    mode,
    order,
    waits: !inPopup,
    ...thisTerminal(),
  });
  const { id } = view;
  if (!id || (inPopup && view.how === "switched")) return null;
  const endOf = (asked: () => Promise<{ end: ViewEnd | null }>): Promise<ViewEnd | null> =>
    Promise.race([
      Promise.resolve()
        .then(asked)
        .then(
          ({ end }) => end,
          () => null,
        ),
      // The way back never waits for a daemon that has been paused.
      ...(view.how === "attach" ? [new Promise<null>((resolve) => setTimeout(resolve, 500, null))] : []),
    ]);
  onShown();
  if (view.how === "switched") return endOf(() => client().call("radar.view.wait", { id }));
  const close = (status?: number): Promise<ViewEnd | null> =>
    endOf(() => client().call("radar.view.close", { id, status }));
  if (!wanted()) return close();
  if (inPopup) return close().then(() => attachInWindow(client(), target).then(() => null));
  const ended = async (status: number): Promise<ViewEnd | null> => {
    const end = await close(status);
    if (!isLeftByKey(status)) onCutOff();
    return end;
  };
  // The dashboard draws again only once it knows what to show.
  return lend(() =>
    runView(view, signal).then(ended, async (error) => {
      await close();
      throw error;
    }),
  );
}
