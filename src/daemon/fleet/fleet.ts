import type { AgentRecord } from "../../model/agent.ts";
import { censorRecord } from "../../model/censor.ts";
import { type AgentChange, isTransition, reduce, type Transition } from "../../model/changes.ts";
import { RadarError } from "../../model/errors.ts";
import { freeName, noSuch } from "../../model/names.ts";
import type { AgentStore } from "../../store/agents.ts";
import { logFault } from "../log.ts";

interface AgentEvent {
  /** `refreshed`: something that is known of it beside its record has changed, such as its queue. */
  type: Transition | "refreshed" | "removed";
  record: AgentRecord;
}

export const MAX_AGENTS = 5000;
export const FLEET_IS_FULL = `Radar keeps up to ${MAX_AGENTS} agents. Make room with "radar agent forget --ended".`;

/**
 * Every agent's record, and its only writer. An agent keeps one record object for life, and its process one too, so
 * whoever holds either sees each change.
 */
export class Fleet {
  private readonly records = new Map<string, AgentRecord>();
  private readonly saved = new Map<string, string>();
  private readonly unsaved = new WeakSet<AgentRecord>();
  private readonly unstored = new WeakSet<AgentRecord>();
  private readonly subscribers = new Set<(event: AgentEvent) => void>();
  private readonly events: AgentEvent[] = [];
  private readonly judges = new Map<string, Set<() => void>>();

  constructor(readonly store: AgentStore) {
    for (const record of store.load()) {
      this.records.set(record.id, record);
      this.saved.set(record.id, JSON.stringify(record));
    }
    this.subscribe(({ record }) => {
      for (const check of [...(this.judges.get(record.id) ?? [])]) check();
    });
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
    const names = this.all().map(({ name }) => name);
    throw noSuch("agent", nameOrId, names, "radar ls");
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

  /** Does nothing to a record that has been removed. */
  apply(record: AgentRecord, change: AgentChange): void {
    if (this.records.get(record.id) !== record) return;
    const { type } = change;
    const censor = isTransition(type) && this.store.censorOf(record.id);
    const next = censor ? censorRecord(reduce(record, change), censor) : reduce(record, change);
    const run = record.run && record.run.id === next.run?.id ? Object.assign(record.run, next.run) : next.run;
    Object.assign(record, next, { run });
    this.unsaved.add(record);
    if (isTransition(type)) this.tell({ type, record });
  }

  refresh(record: AgentRecord): void {
    if (this.records.get(record.id) === record) this.tell({ type: "refreshed", record });
  }

  remove(record: AgentRecord): void {
    if (!this.unstored.has(record)) this.store.remove(record.id);
    this.records.delete(record.id);
    this.saved.delete(record.id);
    this.unsaved.delete(record);
    this.tell({ type: "removed", record });
  }

  /** Events come in order, and never inside one another: what a subscriber causes waits until all have heard this one. */
  subscribe(hear: (event: AgentEvent) => void): void {
    this.subscribers.add(hear);
  }

  /** The same, with the removals apart. */
  follow(changed: ((record: AgentRecord) => void) | null, removed?: (record: AgentRecord) => void): void {
    this.subscribe(({ type, record }) => (type === "removed" ? removed : changed)?.(record));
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

  private tell(event: AgentEvent): void {
    try {
      if (this.unsaved.has(event.record)) this.save(event.record);
    } catch (error) {
      // With the disk full, states are still shown. The next event tries again.
      logFault("store write failed", error);
    }
    if (this.events.push(event) > 1) return;
    for (const queued of this.events) for (const hear of this.subscribers) this.deliver(queued, hear);
    this.events.length = 0;
  }

  /** One subscriber's fault keeps the news from no other. */
  private deliver(event: AgentEvent, hear: (event: AgentEvent) => void): void {
    try {
      if (event.type === "removed" || this.records.get(event.record.id) === event.record) hear(event);
    } catch (error) {
      logFault("an event could not be handled", error);
    }
  }

  private save(record: AgentRecord): void {
    if (this.unstored.has(record)) return;
    const json = JSON.stringify(record);
    if (this.saved.get(record.id) !== json) this.store.save(record, json);
    this.saved.set(record.id, json);
    this.unsaved.delete(record);
  }
}
