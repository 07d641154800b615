// Opens a view, and waits for the user to come back from it.
import type { Client } from "../../client/client.ts";
import { runView, thisTerminal } from "../../client/view.ts";
import { RadarError } from "../../model/errors.ts";
import { isLeftByKey } from "../../model/hop.ts";
import type { Target, ViewEnd } from "../../protocol/screens.ts";
import { distFile } from "../../system/build.ts";
import type { Effect } from "../state.ts";
import type { Io } from "./io.ts";

/** A popup would shrink the agent to its own size, and could not close. So the view gets a window beneath it. */
async function attachInWindow(client: Client, target: Target): Promise<void> {
  if (!("agent" in target)) throw new RadarError("refused", "Only an agent opens from the switcher.");
  const { agent } = await client.call("radar.agent.get", target);
  const { openCallersWindow } = await import("../../mux/tmux/transport.ts");
  await openCallersWindow(agent.name, [process.execPath, distFile("radar.js"), "attach", agent.id]);
}

export async function showView(request: Effect & { type: "view" }, io: Io): Promise<ViewEnd | null> {
  const { target, mode, order } = request;
  const { link, lend, apply, ending } = io;
  const { options, caller } = io.state();
  // The dashboard is a switcher, in a popup of some tmux.
  const inPopup = !!options.popup && !!caller?.tmux;
  const { view } = await link.connected().call("radar.view.open", {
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
        .then(async () => (await asked()).end)
        .catch(() => null),
      // The way back never waits for a daemon that has been paused.
      ...(view.how === "attach" ? [new Promise<null>((resolve) => setTimeout(resolve, 500, null))] : []),
    ]);
  apply((state) => [request.onShown(state)]);
  if (view.how === "switched") return endOf(() => link.connected().call("radar.view.wait", { id }));
  const close = (status?: number): Promise<ViewEnd | null> =>
    endOf(() => link.connected().call("radar.view.close", { id, status }));
  if (!request.wanted(io.state())) return close();
  if (inPopup) return close().then(() => attachInWindow(link.connected(), target).then(() => null));
  const ended = async (status: number): Promise<ViewEnd | null> => {
    const end = await close(status);
    if (!isLeftByKey(status)) apply((state) => [request.onCutOff(state)]);
    return end;
  };
  // The dashboard draws again only once it knows what to show.
  return lend(() =>
    runView(view, ending.signal).then(ended, async (error) => {
      await close();
      throw error;
    }),
  );
}
