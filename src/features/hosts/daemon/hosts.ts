// Every host: their records, their rows in the fleet, and their news.

import { log, logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import { noSuch } from "../../../model/names.ts";
import type { Agent } from "../../../protocol/views.ts";
import { Collection } from "../../../store/collection.ts";
import type { RowListener, SectionListener } from "../api.ts";
import { splitHost } from "../model/names.ts";
import { hasSlept } from "../model/pace.ts";
import type { Host } from "../protocol.ts";
import { type HostRecord, Machine } from "./machine.ts";
import { Mirror, type Mirrored, type Shown } from "./mirror.ts";
import { RemoteNotifier } from "./remote-notifier.ts";

/** A crash loses this much of the last good rows, which the next snapshot replaces anyway. */
const STORE_EVERY_MS = 30_000;

export class Hosts {
  readonly sectionListeners: SectionListener[] = [];
  readonly rowListeners: RowListener[] = [];
  amend = (row: Agent): Agent => row;
  private readonly records: Collection<HostRecord>;
  private readonly mirrors: Collection<Mirrored>;
  private readonly machines = new Map<string, Machine>();
  private readonly notifier: RemoteNotifier;
  private tickedAt = 0;
  private storedAt = 0;

  constructor(private readonly services: Services) {
    this.records = new Collection(services.db, "hosts");
    this.mirrors = new Collection(services.db, "host-rows");
    this.notifier = new RemoteNotifier(services, {
      isExpectingMore: () => this.all().some(({ isTrying }) => isTrying),
      latest: (id) => this.row(id),
    });
  }

  start(): void {
    this.tickedAt = this.services.clock.now();
    for (const record of this.records.all()) this.open(record, this.mirrors.get(record.name)).connect();
  }

  all(): Machine[] {
    return [...this.machines.values()];
  }

  views(): Host[] {
    return this.all().map((machine) => machine.view());
  }

  lookUp(name: string | null | undefined): Machine | undefined {
    return name ? this.machines.get(name.normalize("NFC")) : undefined;
  }

  find(name: string): Machine {
    const machine = this.lookUp(name);
    if (machine) return machine;
    throw noSuch("host", name, this.machines.keys(), "radar host list");
  }

  rows(): Agent[] {
    return this.all().flatMap(({ mirror }) => mirror.all().map(this.amend));
  }

  /** The host that `host/name` is on. */
  of(name: unknown): Machine | undefined {
    return this.lookUp(splitHost(name)?.host);
  }

  row(nameOrId: string): Agent | undefined {
    const row = this.of(nameOrId)?.mirror.find(nameOrId);
    return row && this.amend(row);
  }

  /** It is not stored until `keep`. */
  open(record: HostRecord, kept?: Mirrored): Machine {
    const { rows } = this.services;
    const shown: Shown = {
      names: rows.names,
      put: (row) => {
        rows.put(this.amend(row));
        for (const listener of this.rowListeners) listener(row.id, row);
      },
      remove: (id) => {
        rows.remove(id);
        for (const listener of this.rowListeners) listener(id);
      },
    };
    const machine: Machine = new Machine(record, new Mirror(record.name, shown, kept), {
      clock: this.services.clock,
      stateDir: this.services.paths.stateDir,
      onChange: () => this.publish(),
      onAttention: (agent) => {
        this.store(machine);
        this.notifier.announce(agent);
      },
      onSections: (sections) => this.tell(record.name, sections),
      onCaughtUp: (missed) => {
        this.store(machine);
        this.notifier.catchUp(missed);
      },
    });
    this.machines.set(record.name, machine);
    return machine;
  }

  keep(machine: Machine): void {
    this.records.putDurably(machine.name, machine.record);
    this.store(machine);
  }

  isKept({ name }: Machine): boolean {
    return this.records.get(name) !== undefined;
  }

  remove(machine: Machine): void {
    if (machine.closed) return;
    this.records.remove(machine.name);
    this.mirrors.remove(machine.name);
    this.machines.delete(machine.name);
    machine.close();
    machine.mirror.clear();
    this.tell(machine.name, null);
    this.publish();
  }

  tick(): void {
    const now = this.services.clock.now();
    const slept = this.machines.size > 0 && hasSlept(this.tickedAt, now);
    this.tickedAt = now;
    if (slept) log("woke, and is reconnecting to its hosts");
    for (const machine of this.machines.values()) {
      if (slept) machine.wake();
      else machine.tick(now);
    }
    if (Math.abs(now - this.storedAt) >= STORE_EVERY_MS) this.storeChanged();
  }

  /** The links end with the process. Until then, requests in flight go on. */
  storeChanged(): void {
    this.storedAt = this.services.clock.now();
    for (const machine of this.machines.values()) if (machine.mirror.dirty) this.store(machine);
  }

  private store(machine: Machine): void {
    const { name, record, mirror } = machine;
    try {
      if (!this.isKept(machine)) return;
      this.records.put(name, record);
      this.mirrors.put(name, mirror.stored());
      mirror.dirty = false;
    } catch (error) {
      logFault("a host's rows could not be stored", error);
    }
  }

  private tell(...news: Parameters<SectionListener>): void {
    try {
      for (const listener of this.sectionListeners) listener(...news);
    } catch (error) {
      logFault("a host's news could not be taken", error);
    }
  }

  private publish(): void {
    this.services.rows.setSection("hosts", this.views());
  }
}
