// What lets the daemon join a registration to a pane: which process this is, and where it runs.

import { callerPlace } from "../../../client/caller.ts";
import type { Client } from "../../../client/client.ts";
import type { Location } from "../../../protocol/views.ts";
import { currentPlatform } from "../../../system/processes/platform.ts";
import { NO_BOOT_ID } from "../model/join.ts";
import type { Claim } from "../model/types.ts";

export function ownBirth(): Claim | undefined {
  const birth = currentPlatform().processes.info(process.pid)?.birth;
  return birth && { boot_id: birth.bootId || NO_BOOT_ID, pid: birth.pid, start_ticks: birth.startTicks };
}

/** `unlisted`: the daemon watches this process's server, and does not show its pane. */
export async function ownLocation(client: Client): Promise<Location | "unlisted" | undefined> {
  const { tmux, pane, herdr } = callerPlace() ?? {};
  const inTmux = tmux && pane ? [{ socket: tmux.split(",").slice(0, -2).join(","), pane }] : [];
  const seats = [...inTmux, ...(herdr ? [herdr] : [])];
  if (seats.length === 0) return undefined;
  const { servers } = await client.call("radar.server.status", {});
  const watched = seats.flatMap(({ socket, pane: id }) =>
    servers.flatMap((server) => (server.socket === socket ? { instance: server.name, id } : [])),
  );
  if (watched.length === 0) return undefined;
  const locations = (await client.call("radar.pane.list", {})).panes.map(({ location }) => location);
  const [found] = watched.flatMap(({ instance, id }) =>
    locations.filter((at) => at.instance === instance && [id, `${at.backend}:${instance}:${id}`].includes(at.pane)),
  );
  return found ?? "unlisted";
}
