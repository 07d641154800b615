import type { PaneRef } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import { handle } from "../fleet/handles.ts";
import type { ServerWatch } from "../observe/server-watch.ts";
import { panesOf } from "../observe/server-watch.ts";

/** Where a launch goes that names a workspace or a pane by its handle. */
export function siteAt(
  servers: readonly ServerWatch[],
  place: string,
): { server: ServerWatch; workspace: { id: string }; beside?: PaneRef } {
  for (const server of servers) {
    const isIt = ({ id }: { id: string }): boolean => handle(server.mux, id) === place;
    const workspace = server.workspaces().find(isIt);
    if (workspace) return { server, workspace: { id: workspace.id } };
    const pane = panesOf(server).find(({ info }) => isIt(info));
    if (pane) return { server, workspace: { id: pane.info.workspaces[0].id }, beside: pane.ref };
  }
  throw new RadarError("not_found", `There is no workspace or pane ${JSON.stringify(place)}. See "radar pane list".`);
}
