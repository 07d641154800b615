// Takes a person to a pane by moving a client that they have attached.

import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import type { Caller, ClientInfo } from "../../mux/multiplexer.ts";
import { type Core, resettle } from "../core.ts";
import type { PaneTarget, ServerWatch } from "../observe/server-watch.ts";

function mostRecent(clients: readonly ClientInfo[]): ClientInfo | undefined {
  return clients.toSorted((a, b) => b.activeAt - a.activeAt)[0];
}

/** The client through which the caller is being seen, if the caller sits in this server. */
export function clientAround(server: ServerWatch, caller: Caller | undefined): ClientInfo | undefined | "outside" {
  const workspace = server.inventory && server.mux.workspaceOf(caller, server.inventory);
  if (!workspace) return "outside";
  const { clients, mux } = server;
  // Herdr does not tell its terminals apart, so none is the caller's to borrow.
  if (mux.backend === "herdr") return undefined;
  const showing = clients.filter((client) => client.pane === caller?.pane);
  return (
    mostRecent(showing) ?? mostRecent(clients.filter((client) => client.workspace === workspace)) ?? mostRecent(clients)
  );
}

export function markSeen(core: Core, record: AgentRecord): void {
  const { fleet, observer } = core;
  fleet.apply(record, { type: "seen" });
  if (record.sleep) resettle(core, record);
  else observer.trackerOf(record)?.settle();
  if (record.failure) fleet.apply(record, { type: "failure", failure: { ...record.failure, seen: true } });
}

/** Moves the caller's client, or else the one used last. Given a workspace, it goes to whatever is current there. */
export async function focus(
  { server, ref, info }: PaneTarget,
  caller: Caller | undefined,
  workspace?: string,
): Promise<void> {
  server.checkAvailable();
  const around = clientAround(server, caller);
  const client = around === "outside" || !around ? mostRecent(server.clients.filter(({ viewer }) => !viewer)) : around;
  if (!client)
    throw new RadarError(
      "no_client",
      `No terminal is attached to the server ${server.mux.name}. Use "radar attach" instead.`,
    );
  // A window linked into the client's own session is shown there.
  const near = info.workspaces.find(({ id }) => id === client.workspace) ?? info.workspaces[0];
  await server.mux.focus(ref, workspace ?? near.id, client, workspace === undefined);
  await server.refresh();
}
