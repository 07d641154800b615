// Who spawned whom, and what each agent has been given. It is stored, and held in memory for the rows.

import type { Fleet } from "../../../daemon/fleet/fleet.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import type { Agent } from "../../../protocol/views.ts";
import { Collection } from "../../../store/collection.ts";
import type { Db } from "../../../store/database.ts";
import type { Notice } from "../model/notices.ts";
import type { Grant } from "../model/scope.ts";
import type { Report } from "../protocol.ts";

export interface Edge {
  worker: string;
  /** The key of whoever spawned it. */
  parent: string;
  depth: number;
  /** The operation that made it, and the run of the parent that asked. */
  request: string;
  parentRun: string | null;
  /** The last event of each sort that the parent has been told of, or has seen for itself. */
  told: Partial<Record<Notice["about"], string>>;
  /** The parent's prompts that are still to go in. */
  prompts: string[];
  /** Its work was handed off, so it is no worker any more. It still has its parent's variables. */
  former?: boolean;
}

interface Powers extends Grant {
  agent: string;
  orchestrator: boolean;
}

export class Family {
  private readonly stored: { edges: Collection<Edge>; powers: Collection<Powers> };
  private readonly edges = new Map<string, Edge>();
  private readonly byParent = new Map<string, Set<string>>();
  private readonly formerParents = new Map<string, string>();
  private readonly powers = new Map<string, Powers>();

  constructor(
    db: Db,
    private readonly fleet: Fleet,
    /** A grant can be over an agent of another machine. */
    readonly nameOf: (id: string) => string | undefined,
    readonly remoteWorkersOf: (key: string) => NonNullable<Report["worker"]>[],
  ) {
    this.stored = { edges: new Collection(db, "lineage"), powers: new Collection(db, "powers") };
    for (const edge of this.stored.edges.all()) if (fleet.byId(edge.worker)) this.index(edge);
    for (const powers of this.stored.powers.all()) this.powers.set(powers.agent, powers);
  }

  edgeOf(id: string): Edge | undefined {
    return this.edges.get(id);
  }

  /** Whose variables it was given, even if it no longer works for them. */
  spawnerOf(id: string): string | undefined {
    return this.edges.get(id)?.parent ?? this.formerParents.get(id);
  }

  parentOf(id: string): AgentRecord | undefined {
    return this.fleet.byId(this.edges.get(id)?.parent ?? "");
  }

  workersOf(key: string): AgentRecord[] {
    return this.records(this.byParent.get(key) ?? []);
  }

  allWorkers(): AgentRecord[] {
    return this.records(this.edges.keys());
  }

  powersOf(key: string): Powers {
    return this.powers.get(key) ?? { agent: key, orchestrator: false, all: false, agents: [] };
  }

  save(edge: Edge): void {
    this.stored.edges.put(edge.worker, edge);
    this.index(edge);
  }

  empower(key: string, change: Partial<Powers>): void {
    const powers = { ...this.powersOf(key), ...change };
    this.stored.powers.putDurably(key, powers);
    this.powers.set(key, powers);
    const record = this.fleet.byId(key);
    if (record) this.fleet.refresh(record);
  }

  /** Its workers keep their edges, and with them their depth. */
  forget(id: string): void {
    const edge = this.edges.get(id);
    if (this.powers.delete(id)) this.stored.powers.remove(id);
    if (this.formerParents.delete(id) || edge) this.stored.edges.remove(id);
    this.unindex(id);
  }

  /** Those that were granted this agent by name. */
  holdersOf(id: string): Powers[] {
    return [...this.powers.values()].filter(({ agents }) => agents.includes(id));
  }

  /** The agents whose rows name this one. */
  relativesOf(id: string): AgentRecord[] {
    const holders = this.holdersOf(id).map(({ agent }) => agent);
    return this.records([this.edges.get(id)?.parent ?? "", ...(this.byParent.get(id) ?? []), ...holders]);
  }

  row(id: string): Pick<Agent, "parent" | "lineage"> {
    const away = this.remoteWorkersOf(id).map(({ name, running }) => ({ name, running }));
    if (!this.edges.has(id) && !this.byParent.has(id) && !this.powers.has(id) && away.length === 0)
      return { parent: null, lineage: null };
    const { orchestrator, all, agents } = this.powersOf(id);
    const parent = this.parentOf(id);
    return {
      parent: parent?.id ?? null,
      lineage: {
        parent: parent?.name ?? null,
        depth: this.edges.get(id)?.depth ?? null,
        workers: [...this.workersOf(id).map(({ name, end }) => ({ name, running: !end })), ...away],
        orchestrator,
        granted: all ? "all" : agents.flatMap((one) => this.nameOf(one) ?? []),
      },
    };
  }

  private records(ids: Iterable<string>): AgentRecord[] {
    return [...ids].flatMap((id) => this.fleet.byId(id) ?? []);
  }

  private unindex(id: string): void {
    const parent = this.edges.get(id)?.parent ?? "";
    this.edges.delete(id);
    const siblings = this.byParent.get(parent);
    if (siblings?.delete(id) && siblings.size === 0) this.byParent.delete(parent);
  }

  private index(edge: Edge): void {
    if (edge.former || this.edges.get(edge.worker)?.parent !== edge.parent) this.unindex(edge.worker);
    if (edge.former) return void this.formerParents.set(edge.worker, edge.parent);
    this.edges.set(edge.worker, edge);
    this.byParent.set(edge.parent, (this.byParent.get(edge.parent) ?? new Set<string>()).add(edge.worker));
  }
}
