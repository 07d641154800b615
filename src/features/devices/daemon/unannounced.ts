// Finds what needs the person and is not announced, because a terminal shows its pane. Nobody may be in front of it.

import type { Services } from "../../../daemon/services.ts";
import { needsYou } from "../../../model/state.ts";
import type { Agent } from "../../../protocol/views.ts";
import { HOSTS } from "../../hosts/api.ts";
import { hasJustEndedInView, isSameNeed, type Need, needOf } from "../model/holding.ts";

export class Unannounced {
  /** By id. `need` is kept for other machines' agents only. */
  private readonly last = new Map<string, Pick<Agent, "state" | "turn"> & { need?: Need | null }>();
  private readonly told = new Map<string, Need | null>();

  constructor(
    services: Services,
    private readonly tell: (agent: Agent) => void,
  ) {
    const { fleet, rows } = services;
    const hosts = services.use(HOSTS);
    for (const { id, state, observation } of fleet.all()) this.last.set(id, { state, turn: observation.turn });
    for (const row of hosts.rows()) this.takeRemote(row);
    hosts.onRow((id, row) => (row ? this.takeRemote(row) : this.forget(id)));
    fleet.follow(
      (record) => {
        const before = this.last.get(record.id);
        const now = { state: record.state, turn: record.observation.turn };
        if (before?.state === now.state && before.turn === now.turn) return;
        this.last.set(record.id, now);
        const row = now.state === "idle" && rows.of(record);
        if (row && hasJustEndedInView(before, row)) this.found(row);
      },
      ({ id }) => this.forget(id),
    );
  }

  /** False if it has been told from here already. A snooze that has run out is announced again, and is news. */
  announced(agent: Agent): boolean {
    const isTold = isSameNeed(this.told.get(agent.id), needOf(agent));
    this.told.delete(agent.id);
    return !isTold;
  }

  /** Another machine says nothing of a dialog in a pane that is on show, either. */
  private takeRemote(row: Agent): void {
    const [before, need] = [this.last.get(row.id), needOf(row)];
    const isSame = isSameNeed(before?.need, need);
    this.last.set(row.id, { state: row.state, turn: row.turn, need: isSame && !need?.dialog ? before?.need : need });
    if (before && !isSame && row.watched && needsYou(row)) {
      this.told.delete(row.id);
      this.found(row);
    } else if (hasJustEndedInView(before, row)) this.found(row);
  }

  private found(row: Agent): void {
    if (isSameNeed(this.told.get(row.id), needOf(row))) return;
    this.told.set(row.id, needOf(row));
    this.tell(row);
  }

  private forget(id: string): void {
    this.last.delete(id);
    this.told.delete(id);
  }
}
