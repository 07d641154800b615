// A host's last good rows, and which of their events the user has been told of.

import { attentionOrder, needsYou } from "../../../model/state.ts";
import type { Names } from "../../../protocol/method.ts";
import type { Agent } from "../../../protocol/views.ts";
import { qualified } from "../model/names.ts";
import { qualifyRow } from "./qualify.ts";

export interface Mirrored {
  rows: Agent[];
  /** By id. Null until the first snapshot: what a host had before it was added is no news. */
  told: Record<string, Told> | null;
}

interface Told {
  event: string;
  dialog: string | null;
}

export interface Shown {
  put(agent: Agent): void;
  remove(id: string): void;
  names(): Names;
}

const toldOf = ({ state, since, turn, dialog, failure }: Agent): Told => ({
  event:
    failure && state !== "blocked"
      ? `failed ${failure.since}`
      : state === "done"
        ? `done ${turn}`
        : `${state} ${since}`,
  dialog: dialog?.id ?? null,
});

export class Mirror {
  /** It differs from what was last stored. */
  dirty = false;
  readonly rowNames: Names;
  /** Qualified, by their qualified ids. */
  private readonly rows = new Map<string, Agent>();
  /** The ids of the rows that the host itself calls stale. */
  private readonly staleThere = new Set<string>();
  private told: Map<string, Told> | null;
  private stale = true;

  constructor(
    private readonly host: string,
    private readonly shown: Shown,
    kept: Mirrored = { rows: [], told: null },
  ) {
    this.rowNames = shown.names();
    this.told = kept.told && new Map(Object.entries(kept.told));
    for (const row of kept.rows) this.put(row);
  }

  get size(): number {
    return this.rows.size;
  }

  get everFilled(): boolean {
    return this.told !== null;
  }

  all(): Agent[] {
    return [...this.rows.values()];
  }

  find(nameOrId: string): Agent | undefined {
    const name = nameOrId.normalize("NFC");
    return this.rows.get(name) ?? this.all().find((row) => row.name === name);
  }

  stored(): Mirrored {
    return { rows: this.all(), told: this.told && Object.fromEntries(this.told) };
  }

  /** Takes a snapshot, and returns the agents that came to need the user unheard. */
  replace(agents: readonly Agent[]): Agent[] {
    const rows = agents.map((agent) => qualifyRow(this.host, agent, this.rowNames));
    const ids = new Set(rows.map(({ id }) => id));
    for (const id of this.rows.keys()) if (!ids.has(id)) this.remove(id);
    const { told } = this;
    const missed = attentionOrder(rows).filter((row) => {
      const [was, is] = [told?.get(row.id), toldOf(row)];
      // A dialog is reported a moment before its choices are read.
      return (
        told && (was?.event !== is.event || (was.dialog !== null && is.dialog !== null && was.dialog !== is.dialog))
      );
    });
    this.stale = false;
    this.told = new Map(rows.filter(needsYou).map((row) => [row.id, toldOf(row)]));
    for (const row of rows) this.put(row);
    this.dirty = true;
    return missed;
  }

  change(changed: readonly Agent[], removed: readonly string[]): void {
    for (const id of removed) this.remove(qualified(this.host, id));
    for (const agent of changed) {
      const row = qualifyRow(this.host, agent, this.rowNames);
      const now = toldOf(row);
      if (this.told?.get(row.id)?.event === now.event) this.told.set(row.id, now);
      this.put(row);
    }
    this.dirty = true;
  }

  /** The host has announced this agent of its own. */
  announce(id: string): Agent | undefined {
    const row = this.rows.get(qualified(this.host, id));
    if (row) this.told?.set(row.id, toldOf(row));
    this.dirty = true;
    return row;
  }

  setStale(stale: boolean): void {
    if (stale === this.stale) return;
    this.stale = stale;
    for (const row of this.all()) this.show(row);
  }

  clear(): void {
    for (const id of this.rows.keys()) this.remove(id);
  }

  private put(row: Agent): void {
    if (row.stale) this.staleThere.add(row.id);
    else this.staleThere.delete(row.id);
    this.show(row);
  }

  private show(last: Agent): void {
    const row = { ...last, stale: this.stale || this.staleThere.has(last.id) };
    this.rows.set(row.id, row);
    this.shown.put(row);
  }

  private remove(id: string): void {
    this.told?.delete(id);
    this.staleThere.delete(id);
    if (this.rows.delete(id)) this.shown.remove(id);
  }
}
