// Workspaces and panes, addressed by name or by handle.

import { hostname } from "node:os";
import { sessionInTitle } from "../../agents/kinds.ts";
import type { AgentRecord, PaneRef } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import { checkWorkspaceName, suggestion } from "../../model/names.ts";
import type { WorkspaceInfo } from "../../mux/multiplexer.ts";
import type { Pane, Workspace } from "../../protocol/views.ts";
import type { Core } from "../core.ts";
import { handle, locationOf } from "../fleet/handles.ts";
import type { PaneTarget, ServerWatch } from "../observe/server-watch.ts";
import { panesOf } from "../observe/server-watch.ts";
import { checkDirectory } from "./launch-plan.ts";

export interface WorkspaceTarget {
  server: ServerWatch;
  info: WorkspaceInfo;
  panes: PaneTarget[];
}

/** A listing waits this long for a slow server before going on with what it last knew. */
const LISTING_WAIT_MS = 500;

function workspacesOf(server: ServerWatch): WorkspaceTarget[] {
  const panes = panesOf(server);
  return server.workspaces().map((info) => ({
    server,
    info,
    panes: panes.filter((pane) => pane.info.workspaces.some(({ id }) => id === info.id)),
  }));
}

export class Places {
  constructor(private readonly core: Core) {}

  agentIn({ server, ref }: PaneTarget): AgentRecord | undefined {
    return this.core.observer.trackerIn(server, ref.id)?.record;
  }

  /** As last listed. */
  paneOf(record: AgentRecord): PaneTarget | undefined {
    const server = this.core.observer.trackerOf(record)?.server;
    const ref = record.run?.pane;
    const info = server?.paneAt(ref);
    return server && ref && info ? { server, ref, info } : undefined;
  }

  /** As last listed, by its handle. */
  paneAt(given: string): PaneTarget | undefined {
    for (const server of this.core.observer.servers.all()) {
      const prefix = handle(server.mux, "");
      const info = given.startsWith(prefix) ? server.inventory?.panes.get(given.slice(prefix.length)) : undefined;
      if (info) return { server, info, ref: { serverBirth: server.inventory?.birth ?? "", id: info.id } };
    }
    return undefined;
  }

  /** The panes that hold no agent, as last listed. */
  vacant(): PaneTarget[] {
    const servers = this.core.observer.servers.all().filter((server) => server.adopts);
    return servers.flatMap(panesOf).filter((pane) => !this.agentIn(pane));
  }

  async workspaces(): Promise<WorkspaceTarget[]> {
    return (await this.freshServers()).flatMap(workspacesOf);
  }

  /** By handle, or by a name that only one workspace has. */
  async workspace(given: string): Promise<WorkspaceTarget> {
    const all = await this.workspaces();
    const handleOf = ({ server, info }: WorkspaceTarget): string => handle(server.mux, info.id);
    const [found, ...others] = all.filter(
      (workspace) => handleOf(workspace) === given || workspace.info.name === given,
    );
    if (found && others.length === 0) return found;
    if (found)
      throw new RadarError(
        "ambiguous",
        `Several workspaces are called ${JSON.stringify(given)}. Use one of: ${[found, ...others].map(handleOf).join(", ")}`,
      );
    this.checkListed();
    const names = all.map(({ info }) => info.name);
    const hint = suggestion(given, names) || ' See "radar workspace list".';
    throw new RadarError("not_found", `There is no workspace ${JSON.stringify(given)}.${hint}`);
  }

  sleepersIn({ mux }: ServerWatch, name: string): AgentRecord[] {
    return this.core.fleet
      .all()
      .filter((one) => one.sleep && !one.run && one.socket === mux.socket && one.workspace === name);
  }

  async panes(): Promise<PaneTarget[]> {
    return (await this.freshServers()).flatMap(panesOf);
  }

  /** By handle, by its agent's name, or by its bare id in Radar's own server. */
  async pane(given: string): Promise<PaneTarget> {
    const agent = this.core.fleet.lookUp(given);
    const isIt = (pane: PaneTarget): boolean =>
      handle(pane.server.mux, pane.ref.id) === given ||
      (pane.server.mux.own && pane.ref.id === given) ||
      (!!agent && this.agentIn(pane) === agent);
    const found = (await this.panes()).find(isIt);
    if (found) return found;
    this.checkListed();
    throw new RadarError("not_found", `There is no pane ${JSON.stringify(given)}. See "radar pane list".`);
  }

  workspaceView({ server, info, panes }: WorkspaceTarget): Workspace {
    return {
      id: handle(server.mux, info.id),
      name: info.name,
      server: server.mux.name,
      cwd: info.directory,
      tabs: new Set(panes.map((pane) => pane.info.tab)).size,
      panes: panes.length,
      agents: panes.flatMap((pane) => this.agentIn(pane)?.name ?? []),
    };
  }

  async paneViews(panes: readonly PaneTarget[]): Promise<Pane[]> {
    const servers = [...new Set(panes.map(({ server }) => server))].filter(({ status }) => status === "running");
    const occupations = new Map(
      await Promise.all(servers.map(async (server) => [server, await server.mux.occupations()] as const)),
    );
    return panes.map((pane) => {
      const { server, info } = pane;
      const location = locationOf(server.mux, info);
      const { cwd = "", command = "", title = "" } = occupations.get(server)?.get(info.id) ?? {};
      const agent = this.agentIn(pane);
      return {
        id: location.pane,
        workspace: info.workspaces[0].name,
        tab: info.tabName,
        location,
        cwd,
        // The pane's own answer for a launched agent is Radar's launcher.
        command: agent?.kind ?? command,
        title: title === hostname() ? "" : this.core.fleet.store.censored(agent?.id, title),
        pid: info.pid,
        agent: agent?.name ?? null,
        finished_session: agent ? null : sessionInTitle(title),
        process: null,
      };
    });
  }

  async paneView(pane: PaneTarget): Promise<Pane> {
    return (await this.paneViews([pane]))[0] as Pane;
  }

  async create(name: string, directory: string): Promise<WorkspaceTarget> {
    const { own } = this.core.observer.servers;
    checkDirectory(directory);
    checkWorkspaceName(name);
    await own.mux.start();
    return this.core.lanes.run(own.mux.socket, async () => {
      await this.checkFree(own, name);
      const pane = await own.mux.openTab({ name, directory }, null, []);
      await own.refresh();
      const made = workspacesOf(own).find(({ panes }) => panes.some(({ ref }) => ref.id === pane.id));
      if (made) return made;
      throw new RadarError("pane_gone", `The shell of the new workspace ended at once. Check that SHELL runs.`);
    });
  }

  rename({ server, info, panes }: WorkspaceTarget, name: string): Promise<WorkspaceTarget> {
    const { fleet, lanes } = this.core;
    return lanes.run(server.mux.socket, async () => {
      if (checkWorkspaceName(name) === info.name) return { server, info, panes };
      await this.checkFree(server, name);
      await server.mux.renameWorkspace(panes[0]?.ref.serverBirth ?? "", info.id, name);
      await server.refresh();
      // Its ended agents come back to it under the new name.
      for (const record of fleet.all())
        if (record.socket === server.mux.socket && record.workspace === info.name)
          fleet.apply(record, { type: "moved", workspace: name });
      return { server, info: { ...info, name }, panes };
    });
  }

  async split(pane: PaneTarget, direction: "right" | "down", cwd: string | undefined): Promise<PaneTarget> {
    const { server } = pane;
    const directory = cwd ?? (await this.paneView(pane)).cwd;
    checkDirectory(directory);
    return this.newShell(server, await server.mux.split(pane.ref, direction, directory, []));
  }

  async addTab({ server, info }: WorkspaceTarget, cwd = info.directory): Promise<PaneTarget> {
    server.checkAvailable();
    checkDirectory(cwd);
    const destination = { id: info.id, directory: cwd };
    const ref = await this.core.lanes.run(server.mux.socket, () => server.mux.openTab(destination, null, []));
    return this.newShell(server, ref);
  }

  private async newShell(server: ServerWatch, ref: PaneRef): Promise<PaneTarget> {
    await server.refresh();
    const info = server.paneAt(ref);
    if (info) return { server, ref, info };
    throw new RadarError("pane_gone", "The shell of the new pane ended at once. Check that SHELL runs.");
  }

  /** What a server holds that has never been read is not known to be missing. */
  private checkListed(): void {
    const { own } = this.core.observer.servers;
    if (!own.inventory) own.checkAvailable();
  }

  private async checkFree(server: ServerWatch, name: string): Promise<void> {
    await server.refresh();
    if (!server.workspaces().some((workspace) => workspace.name === name)) return;
    throw new RadarError("name_taken", `There is already a workspace ${JSON.stringify(name)}. Choose another name.`);
  }

  private async freshServers(): Promise<ServerWatch[]> {
    const { servers } = this.core.observer;
    const patience = new Promise((resolve) => setTimeout(resolve, LISTING_WAIT_MS).unref());
    await Promise.all(
      servers.all().map((server) => (server.mux.own ? server.refresh() : Promise.race([server.refresh(), patience]))),
    );
    return servers.all().filter((server) => server.adopts);
  }
}
