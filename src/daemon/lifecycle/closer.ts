// Closes panes, tabs, workspaces and Radar's own server, and only what the user was looking at when they asked.

import type { AgentRecord } from "../../model/agent.ts";
import { protectionOf } from "../../model/containment.ts";
import { RadarError } from "../../model/errors.ts";
import type { PaneInfo } from "../../mux/multiplexer.ts";
import type { Core } from "../core.ts";
import { handle } from "../fleet/handles.ts";
import { foregroundOf, isInteractiveShell } from "../observe/locate.ts";
import type { PaneTarget, ServerWatch } from "../observe/server-watch.ts";
import { panesOf } from "../observe/server-watch.ts";
import type { Places } from "./places.ts";

export class Closer {
  constructor(
    private readonly core: Core,
    private readonly places: Places,
    private readonly stop: (record: AgentRecord) => Promise<void>,
  ) {}

  /** Closes all the panes that `belongs` picks, or none of them. `sleepers` have no pane there now, and would open one. */
  async close(
    server: ServerWatch,
    what: string,
    belongs: (pane: PaneInfo) => boolean,
    force: boolean,
    sleepers: readonly AgentRecord[] = [],
  ): Promise<void> {
    const frozen = panesOf(server).filter(({ info }) => belongs(info));
    const agents = [...this.agentsIn(frozen), ...sleepers];
    const launched = new Set(
      frozen.filter((pane) => this.places.agentIn(pane)?.run?.launched).map(({ ref }) => ref.id),
    );
    // First what no --force overrides, so that none is suggested in vain.
    this.checkContainment(frozen, what, launched, true);
    await server.mux.checkClose?.(frozen.map(({ ref }) => ref));
    if (agents.length > 0 && !force) {
      const names = agents.map(({ name, run }) => (run ? name : `${name} (asleep)`)).join(", ");
      throw new RadarError(
        "agent_running",
        `${what} holds running agents: ${names}. Stop them first, or pass --force to have them stopped.`,
      );
    }
    this.checkContainment(frozen, what, launched, force);
    for (const feature of this.core.features) feature.checkClose?.(frozen, what, force);
    await Promise.all(agents.map((record) => this.stop(record)));

    // In the server's lane, no launch can add a pane between this second inventory and the close.
    await this.core.lanes.run(server.mux.socket, async () => {
      await server.refresh();
      server.checkAvailable();
      const current = panesOf(server).filter(({ info }) => belongs(info));
      const wasThere = ({ ref, info }: PaneTarget): boolean =>
        frozen.some(
          (pane) => pane.ref.id === ref.id && pane.ref.serverBirth === ref.serverBirth && pane.info.pid === info.pid,
        );
      if (!current.every(wasThere) || this.agentsIn(current).length > 0) {
        throw new RadarError(
          "target_changed",
          `${what} changed just as it was to be closed, so it stays. Look at it, and close it again.`,
        );
      }
      this.checkContainment(current, what, launched, force);
      for (const feature of this.core.features) feature.checkClose?.(current, what, force);
      await server.mux.closePanes(current.map(({ ref }) => ref));
      await server.refresh();
    });
  }

  /** `except`: the id of the operation that asks for this. */
  stopServer(except: string): Promise<void> {
    const { observer, operations, fleet, lanes } = this.core;
    const { own } = observer.servers;
    return lanes.run(own.mux.socket, async () => {
      await own.refresh();
      own.checkAvailable();
      if (own.status === "absent") return;
      const panes = panesOf(own).map(
        (pane) =>
          this.places.agentIn(pane)?.name ?? `${handle(own.mux, pane.ref.id)} in ${pane.info.workspaces[0].name}`,
      );
      const elsewhere = (agentId: string | null): boolean =>
        (fleet.byId(agentId ?? "")?.socket ?? own.mux.socket) !== own.mux.socket;
      const pending = operations.store.unfinished().filter(({ id, agent_id }) => id !== except && !elsewhere(agent_id));
      const holds = [
        ...(panes.length > 0 ? [`panes (${panes.join(", ")})`] : []),
        ...(pending.length > 0 ? [`pending operations (${pending.map(({ id }) => id).join(", ")})`] : []),
      ];
      if (holds.length > 0)
        throw new RadarError(
          "server_busy",
          `The server still holds ${holds.join(" and ")}. Stop, close or cancel those first.`,
        );
      // Those that ended just now did not go down with the server.
      for (const record of fleet.all()) {
        if (!record.end?.pendingServer || record.socket !== own.mux.socket) continue;
        fleet.apply(record, { type: "ended", end: { ...record.end, pendingServer: null } });
      }
      await own.mux.stop();
      for (let attempt = 0; attempt < 100 && (own.status as string) !== "absent"; attempt++) {
        await this.core.clock.sleep(10);
        await own.refresh();
      }
    });
  }

  /** Herdr's agent records and pane tokens protect a pane even where Radar cannot name who is in it. */
  private checkContainment(
    panes: readonly PaneTarget[],
    what: string,
    launched: ReadonlySet<string>,
    force: boolean,
  ): void {
    const { processes } = this.core.observer;
    for (const { server, info } of panes) {
      const { containment, id, pid, dead } = info;
      if (!containment) continue;
      const busy = !dead && foregroundOf(processes, pid).some(({ birth }) => !isInteractiveShell(processes, birth));
      const protection = protectionOf({ containment, launched: launched.has(id), busy, force });
      const who = `${containment.occupant?.kind ?? "an agent"} in ${handle(server.mux, id)}`;
      if (protection === "managed")
        throw new RadarError(
          "managed",
          `${what} holds ${who}, which Pi Herdsman has marked as its own. Have its owner close it.`,
        );
      if (protection === "unverified")
        throw new RadarError(
          "unverified",
          `${what} holds ${who}, and nothing shows that it has no owner. End it first, or close it in Herdr.`,
        );
      if (protection === "occupied")
        throw new RadarError(
          "agent_running",
          `${what} holds ${who}, by Herdr's record. End it first, or pass --force.`,
        );
    }
  }

  /** Looks afresh, so that an agent started a moment ago counts too. */
  private agentsIn(panes: readonly PaneTarget[]): AgentRecord[] {
    const { observer } = this.core;
    observer.processes.refresh();
    for (const { server, info } of panes) observer.search(server, info);
    return panes.flatMap((pane) => this.places.agentIn(pane) ?? []);
  }
}
