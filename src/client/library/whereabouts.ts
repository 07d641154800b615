// What lets the daemon join a registration to a pane: which process this is, and where it runs.
import type { Claim } from "../../model/registry/types.ts";
import type { Location } from "../../protocol/views.ts";
import { currentPlatform } from "../../system/processes/platform.ts";
import { callerPlace } from "../caller.ts";
import type { Client } from "../client.ts";

export function ownBirth(): Claim | undefined {
  const birth = currentPlatform().processes.info(process.pid)?.birth;
  // The protocol has no identity without a boot id.
  return birth?.bootId ? { boot_id: birth.bootId, pid: birth.pid, start_ticks: birth.startTicks } : undefined;
}

/** `unlisted`: the daemon watches this process's server, and does not show its pane. */
export async function ownLocation(client: Client): Promise<Location | "unlisted" | undefined> {
  const { tmux, pane } = callerPlace() ?? {};
  if (!tmux || !pane) return undefined;
  const socket = tmux.split(",").slice(0, -2).join(",");
  const { servers } = await client.call("radar.server.status", {});
  const server = servers.find((watched) => watched.socket === socket);
  if (!server) return undefined;
  const { panes } = await client.call("radar.pane.list", {});
  return panes.find(({ location }) => location.pane === `tmux:${server.name}:${pane}`)?.location ?? "unlisted";
}
