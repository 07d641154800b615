import { EventEmitter } from "node:events";
import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import { freeName, suggestion } from "../../model/names.ts";
import type { AgentStore } from "../../store/agents.ts";
import { logFault } from "../log.ts";

interface Events {
  /** Its record, or anything else that is known of it, may have changed. */
  touched: [record: AgentRecord];
  removed: [record: AgentRecord];
}

export const MAX_AGENTS = 5000;
export const FLEET_IS_FULL = `Radar keeps up to ${MAX_AGENTS} agents. Make room with "radar agent forget --ended".`;

/** Every agent's record. Whoever changes one commits it. */
export class Fleet extends EventEmitter<Events> {
  readonly store: AgentStore;
  private readonly records = new Map<string, AgentRecord>();
  private readonly saved = new Map<string, string>();
  private readonly unstored = new WeakSet<AgentRecord>();
  private readonly judges = new Map<string, Set<() => void>>();

  constructor(store: AgentStore) {
    super();
    // Each job of the daemon listens once, and there are more jobs than Node expects.
    this.setMaxListeners(32);
    this.store = store;
    for (const record of store.load()) {
      this.records.set(record.id, record);
      this.saved.set(record.id, JSON.stringify(record));
    }
    const judge = ({ id }: AgentRecord): void => {
      for (const check of [...(this.judges.get(id) ?? [])]) check();
    };
    this.on("touched", judge).on("removed", judge);
  }

  get isFull(): boolean {
    return this.saved.size >= MAX_AGENTS;
  }

  all(): AgentRecord[] {
    return [...this.records.values()];
  }

  byId(id: string): AgentRecord | undefined {
    return this.records.get(id);
  }

  /** An id cannot be taken as a name either, so that neither ever stands for two agents. */
  isTaken(name: string): boolean {
    return this.lookUp(name) !== undefined;
  }

  /** The first free name made from `hint`, in one pass over the fleet. `held`: names that are promised. */
  freeName(hint: string, held: Iterable<string> = []): string {
    const taken = new Set<string | null>(held);
    for (const { id, name, registration } of this.records.values()) taken.add(id).add(name).add(registration);
    return freeName(hint, (name) => taken.has(name));
  }

  lookUp(nameOrId: string): AgentRecord | undefined {
    const name = nameOrId.normalize("NFC");
    return this.records.get(name) ?? this.all().find((record) => record.name === name || record.registration === name);
  }

  find(nameOrId: string): AgentRecord {
    const record = this.lookUp(nameOrId);
    if (record) return record;
    const hint =
      suggestion(
        nameOrId,
        this.all().map(({ name }) => name),
      ) || ' See "radar ls".';
    throw new RadarError("not_found", `There is no agent ${JSON.stringify(nameOrId.slice(0, 80))}.${hint}`);
  }

  /** Throws, with nothing added, if it cannot be stored. */
  add(record: AgentRecord): void {
    if (this.isFull) throw new RadarError("too_many_agents", FLEET_IS_FULL);
    this.save(record);
    this.records.set(record.id, record);
  }

  /** A row that is made afresh from the registry by each daemon. */
  addUnstored(record: AgentRecord): void {
    this.unstored.add(record);
    this.records.set(record.id, record);
  }

  commit(record: AgentRecord): void {
    if (this.records.get(record.id) !== record) return;
    try {
      this.save(record);
    } catch (error) {
      // With the disk full, states are still shown. The next commit tries again.
      logFault("store write failed", error);
    }
    this.emit("touched", record);
  }

  remove(record: AgentRecord): void {
    if (!this.unstored.has(record)) this.store.remove(record.id);
    this.records.delete(record.id);
    this.saved.delete(record.id);
    this.emit("removed", record);
  }

  /** Resolves with the first answer of `judge`, asked now and at each change to this agent. Null on abort. */
  until<T>(record: AgentRecord, judge: () => T | null | undefined | false, signal?: AbortSignal): Promise<T | null> {
    return new Promise((resolve, reject) => {
      const judges = this.judges.get(record.id) ?? new Set();
      const finish = (settle: () => void): void => {
        judges.delete(check);
        if (judges.size === 0) this.judges.delete(record.id);
        signal?.removeEventListener("abort", check);
        settle();
      };
      const check = (): void => {
        const answer = judge();
        if (answer) finish(() => resolve(answer));
        else if (signal?.aborted) finish(() => resolve(null));
        else if (!this.records.has(record.id))
          finish(() => reject(new RadarError("not_found", `${record.name} was forgotten.`)));
      };
      this.judges.set(record.id, judges.add(check));
      signal?.addEventListener("abort", check);
      check();
    });
  }

  private save(record: AgentRecord): void {
    if (this.unstored.has(record)) return;
    const json = JSON.stringify(record);
    if (this.saved.get(record.id) === json) return;
    this.store.save(record, json);
    this.saved.set(record.id, json);
  }
}
