// Takes a person to a pane: by moving a client that they have attached, or by giving them a command that attaches.
import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import type { Caller, ClientInfo } from "../../mux/multiplexer.ts";
import type { View } from "../../protocol/views.ts";
import type { Core } from "../core.ts";
import type { ServerWatch } from "../observe/server-watch.ts";
import type { PaneTarget } from "./places.ts";

const SWITCHED: View = { how: "switched", argv: [], id: null };

function mostRecent(clients: readonly ClientInfo[]): ClientInfo | undefined {
  return clients.toSorted((a, b) => b.activeAt - a.activeAt)[0];
}

/** The client through which the caller is being seen, if the caller sits in this server. */
function clientAround(server: ServerWatch, caller: Caller | undefined): ClientInfo | undefined | "outside" {
  const workspace = server.inventory && server.mux.workspaceOf(caller, server.inventory);
  if (!workspace) return "outside";
  const { clients } = server;
  const showing = clients.filter((client) => client.pane === caller?.pane);
  return (
    mostRecent(showing) ?? mostRecent(clients.filter((client) => client.workspace === workspace)) ?? mostRecent(clients)
  );
}

export class Viewing {
  private readonly core: Core;
  private readonly open = new Map<string, { server: ServerWatch; unhook?: () => void }>();

  constructor(core: Core) {
    this.core = core;
  }

  markSeen(record: AgentRecord): void {
    record.observation = { ...record.observation, unseen: false };
    this.core.observer.trackerOf(record)?.settle();
  }

  async show(record: AgentRecord, mode: "attach" | "focus" | "open", caller: Caller | undefined): Promise<View> {
    const server = this.core.observer.trackerOf(record)?.server;
    await server?.refresh();
    const ref = record.run?.pane;
    const info = server?.paneAt(ref);
    if (!server || !ref || !info) {
      throw new RadarError(
        "not_running",
        `${record.name} is not running. "radar start ${record.name}" starts it, and "radar logs ${record.name}" shows its last screen.`,
      );
    }
    const view = await this.reach({ server, ref, info }, record.name, mode, caller);
    this.markSeen(record);
    return view;
  }

  /** Moves the caller's client, or else the one used last. Given a workspace, it goes to whatever is current there. */
  async focus({ server, ref, info }: PaneTarget, caller: Caller | undefined, workspace?: string): Promise<void> {
    const around = clientAround(server, caller);
    const client = around === "outside" ? mostRecent(server.clients.filter(({ viewing }) => !viewing)) : around;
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

  closeOn(id: string, gone: AbortSignal): void {
    const close = (): void => void this.close(id);
    const view = this.open.get(id);
    if (view) view.unhook = () => gone.removeEventListener("abort", close);
    if (gone.aborted) close();
    else gone.addEventListener("abort", close);
  }

  async close(id: string): Promise<void> {
    const view = this.open.get(id);
    this.open.delete(id);
    view?.unhook?.();
    await view?.server.mux.closeView(id);
  }

  private async reach(
    pane: PaneTarget,
    title: string,
    mode: "attach" | "focus" | "open",
    caller: Caller | undefined,
  ): Promise<View> {
    const { server, ref, info } = pane;
    const around = clientAround(server, caller);
    // Inside Radar's own server the caller's client borrows a viewer, so that Ctrl-q brings it back.
    if (around !== "outside" && around && server.mux.own && mode !== "focus") {
      await server.mux.openView(ref, info, title, around);
      return SWITCHED;
    }
    const hasClient = server.clients.some(({ viewing }) => !viewing);
    if (around !== "outside" || mode === "focus" || (mode === "open" && hasClient)) {
      await this.focus(pane, caller);
      return SWITCHED;
    }
    const { id, argv } = await server.mux.openView(ref, info, title, null);
    if (id) this.open.set(id, { server });
    return { how: "attach", argv, id };
  }
}
