import { type Db, durably, recordsIn } from "../../../store/database.ts";
import type { Edge, Registration } from "../model/types.ts";
import type { SpawnRecord } from "../protocol.ts";

export interface StoredSpawn {
  edge: Edge;
  request: SpawnRecord;
  /** A hash of the one-use token that its child registers with. */
  token: string;
  /** The agent that Radar made for the child. */
  agentId: string | null;
  closed: boolean;
}

const identityOf = (source: string, incarnation: string): string => JSON.stringify([source, incarnation.toLowerCase()]);

function restored(registration: Registration): Registration {
  for (const { snapshot } of Object.values(registration.channels)) if (snapshot) snapshot.restored = true;
  return registration;
}

/** Registrations and spawn edges. Nothing in it is ever pruned. */
export class RegistryStore {
  private readonly upsert: { run(...values: (string | number)[]): unknown };

  constructor(private readonly db: Db) {
    this.upsert = db.prepare(
      "INSERT INTO registrations (agent_id, identity, registered_at, record) VALUES (?, ?, ?, ?) ON CONFLICT (agent_id) DO UPDATE SET record = excluded.record",
    );
  }

  save(registration: Registration): void {
    const { agent_id, source, incarnation, registeredAt } = registration;
    this.upsert.run(agent_id, identityOf(source, incarnation), registeredAt, JSON.stringify(registration));
  }

  byId(id: string): Registration | undefined {
    return this.registrations("WHERE agent_id = ?", [id])[0];
  }

  byIdentity(source: string, incarnation: string): Registration | undefined {
    return this.registrations("WHERE identity = ?", [identityOf(source, incarnation)])[0];
  }

  since(time: number, limit: number): Registration[] {
    return this.registrations("WHERE registered_at >= ? ORDER BY registered_at DESC LIMIT ?", [time, limit]);
  }

  page(after: string, limit: number): Registration[] {
    return this.registrations("WHERE agent_id > ? ORDER BY agent_id LIMIT ?", [after, limit]);
  }

  saveSpawn(spawn: StoredSpawn): void {
    const upsert = this.db.prepare(
      "INSERT OR REPLACE INTO spawns (request_id, token, agent_id, record) VALUES (?, ?, ?, ?)",
    );
    durably(this.db, () => upsert.run(spawn.edge.request_id, spawn.token, spawn.agentId, JSON.stringify(spawn)));
  }

  spawnBy(column: "request_id" | "token" | "agent_id", value: string): StoredSpawn | undefined {
    return this.select<StoredSpawn>(`spawns WHERE ${column} = ?`, [value])[0];
  }

  spawnPage(after: string, limit: number): StoredSpawn[] {
    return this.select("spawns WHERE request_id > ? ORDER BY request_id LIMIT ?", [after, limit]);
  }

  private registrations(clause: string, values: unknown[]): Registration[] {
    return this.select<Registration>(`registrations ${clause}`, values).map(restored);
  }

  private select<T>(from: string, values: unknown[]): T[] {
    return recordsIn(this.db.prepare(`SELECT record FROM ${from}`).all(values));
  }
}
