// The paired devices, and the server that they reach. Only a token's hash is stored.

import { randomBytes } from "node:crypto";
import type { Services } from "../../../daemon/services.ts";
import { RadarError } from "../../../model/errors.ts";
import { type Birth, sameBirth } from "../../../model/process.ts";
import { Collection } from "../../../store/collection.ts";
import { hash } from "../../../system/digest.ts";
import { sanitise } from "../../../terminal/text.ts";
import type { Device, Subscription } from "../../../web/contract.ts";

export interface DeviceRecord extends Device {
  token_hash: string;
  paired_at: string;
  last_seen_at: string;
  push: { subscription: Subscription; origin: string } | null;
}

export interface WebServer {
  url: string;
  process: Birth;
  push_services: string[];
  /** Kept from one run to the next, since every subscription is tied to them. */
  vapid: { publicKey: string; privateKey: string };
}

const MAX_DEVICES = 32;
const MAX_NAME = 40;

export class Devices {
  readonly stored: Collection<DeviceRecord>;
  readonly servers: Collection<WebServer>;

  constructor(private readonly services: Services) {
    this.stored = new Collection(services.db, "devices");
    this.servers = new Collection(services.db, "web");
  }

  birthOf(pid: number): Birth | undefined {
    const { processes } = this.services.observer;
    processes.refresh();
    return processes.info(pid)?.birth;
  }

  /** Undefined while `radar web` is not running. */
  server(): WebServer | undefined {
    const server = this.servers.get("server");
    return server && sameBirth(server.process, this.birthOf(server.process.pid)) ? server : undefined;
  }

  checkRoom(): void {
    if (this.stored.all().length < MAX_DEVICES) return;
    throw new RadarError("too_many_devices", `${MAX_DEVICES} devices are paired. Remove one with "radar web revoke".`);
  }

  add(wanted: string, read_only: boolean, token: string): DeviceRecord {
    this.checkRoom();
    const taken = new Set(this.stored.all().flatMap(({ id, name }) => [id, name]));
    const base = [...sanitise(wanted).replace(/\s+/g, " ").trim()].slice(0, MAX_NAME).join("") || "device";
    let name = base;
    for (let number = 2; taken.has(name); number++) name = `${base} ${number}`;
    const [id, now] = [randomBytes(6).toString("hex"), new Date().toISOString()];
    const record = { id, name, read_only, token_hash: hash(token), paired_at: now, last_seen_at: now, push: null };
    this.stored.putDurably(id, record);
    return record;
  }

  withToken(token: string): DeviceRecord {
    const wanted = hash(token);
    const record = this.stored.all().find(({ token_hash }) => token_hash === wanted);
    if (record) return record;
    throw notPaired();
  }

  find(nameOrId: string): DeviceRecord {
    const record = this.stored.get(nameOrId) ?? this.stored.all().find(({ name }) => name === nameOrId);
    if (record) return record;
    const shown = JSON.stringify(nameOrId.slice(0, 80));
    throw new RadarError("not_found", `There is no device ${shown}. See "radar web devices".`);
  }

  /** Does nothing to one that has been revoked meanwhile. */
  change(id: string, changed: Partial<DeviceRecord>): void {
    const record = this.stored.get(id);
    if (record) this.stored.put(id, { ...record, ...changed });
  }
}

export const notPaired = (): RadarError =>
  new RadarError("not_paired", 'This device is not paired. Get a code with "radar web pair".');
