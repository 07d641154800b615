// A registry publisher for a host that has other things to do: it never throws from the background,
// never starts a daemon, and holds neither a connection nor a timer that keeps the process alive.

import { randomUUID } from "node:crypto";
import { unwatchFile, watchFile } from "node:fs";
import { callerPlace } from "../../../client/caller.ts";
import type { Client } from "../../../client/client.ts";
import { findDaemon } from "../../../client/connect.ts";
import { codeOf, messageOf, RadarError, relayedError } from "../../../model/errors.ts";
import type { Params } from "../../../protocol/methods.ts";
import type { Location } from "../../../protocol/views.ts";
import { resolvePaths } from "../../../system/paths.ts";
import { currentPlatform } from "../../../system/processes/platform.ts";
import { NO_BOOT_ID } from "../model/join.ts";
import type { Assignment, ChannelName, Claim, Execution, Facts } from "../model/types.ts";
import { ChannelWriter, type Signature, type Topic } from "./channel-writer.ts";

export interface PublisherOptions {
  /** The name of the publishing program. */
  source: string;
  /** What to call this agent. */
  label?: string;
  /** For a managed worker: its owner's session, and its run. */
  owner?: string;
  run?: string;
  /** How long a value stays fresh without a heartbeat: 1,000 to 300,000, and 30,000 by default. */
  leaseMs?: number;
  /** Told `fenced` and `rejected`, and once for each outage why the daemon cannot be reached. */
  onProblem?(error: RadarError, channel: Topic | null): void;
}

export interface Values {
  execution: Execution;
  assignment: Assignment;
  facts: Facts;
}

/** `pending`: the daemon is away, and gets the latest value when it is back. */
export type Standing = "published" | "pending" | "rejected" | "fenced" | "closed";

const EXCHANGE_TIMEOUT_MS = 5000;
const FIRST_RETRY_MS = 250;
/** A new pane can take a moment to be listed, and a registration cannot be corrected afterwards. */
const PANE_LOOKUPS = 4;

// What lets the daemon join a registration to a pane: which process this is, and where it runs.
function ownBirth(): Claim | undefined {
  const birth = currentPlatform().processes.info(process.pid)?.birth;
  return birth && { boot_id: birth.bootId || NO_BOOT_ID, pid: birth.pid, start_ticks: birth.startTicks };
}

/** `unlisted`: the daemon watches this process's server, and does not show its pane. */
async function ownLocation(client: Client): Promise<Location | "unlisted" | undefined> {
  const { tmux, pane, herdr } = callerPlace() ?? {};
  const inTmux = tmux && pane ? [{ socket: tmux.split(",").slice(0, -2).join(","), pane }] : [];
  const seats = [...inTmux, ...(herdr ? [herdr] : [])];
  if (seats.length === 0) return undefined;
  const { servers } = await client.call("radar.server.status", {});
  const watched = seats.flatMap(({ socket, pane: id }) =>
    servers.flatMap((server) => (server.socket === socket ? { instance: server.name, id } : [])),
  );
  if (watched.length === 0) return undefined;
  const locations = (await client.call("radar.pane.list", {})).panes.map(({ location }) => location);
  const [found] = watched.flatMap(({ instance, id }) =>
    locations.filter((at) => at.instance === instance && [id, `${at.backend}:${instance}:${id}`].includes(at.pane)),
  );
  return found ?? "unlisted";
}

export class Publisher {
  private readonly leaseMs: number;
  private readonly writers = new Map<Topic, ChannelWriter>();
  private readonly heartbeat: NodeJS.Timeout;
  private retry: NodeJS.Timeout | undefined;
  private failures = 0;
  private paneLookups = 0;
  private registration: Params<"agent.register"> | undefined;
  private signature: Signature | undefined;
  private rejected = false;
  private running: Promise<void> = Promise.resolve();
  private queued: Promise<void> | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly options: PublisherOptions,
    private readonly paths = resolvePaths(),
  ) {
    this.leaseMs = options.leaseMs ?? 30_000;
    if (!Number.isInteger(this.leaseMs) || this.leaseMs < 1000 || this.leaseMs > 300_000)
      throw new RadarError("bad_params", "leaseMs must be a whole number from 1,000 to 300,000.");
    // A third, so that one missed beat costs nothing.
    this.heartbeat = setInterval(this.renew, this.leaseMs / 3).unref();
    // A new daemon holds every value as stale until it is sent again.
    watchFile(this.paths.daemonRecord, { persistent: false, interval: 1000 }, this.renew);
    void this.flush();
  }

  /** The registration's id, once the daemon has given one. */
  get agentId(): string | null {
    return this.signature?.agent_id ?? null;
  }

  /** Replaces a channel's whole value. The promise never rejects, and need not be awaited. */
  publish<C extends ChannelName>(channel: C, value: Values[C]): Promise<Standing> {
    return this.write(channel, value);
  }

  /** Says which conversation this process is in now: a UUID, or null for none. */
  setSession(session: string | null): Promise<Standing> {
    return this.write("context", { session });
  }

  /** Sends what is pending, retires the channels and stops. With the daemon away, their leases run out instead. */
  close(): Promise<void> {
    clearInterval(this.heartbeat);
    clearTimeout(this.retry);
    unwatchFile(this.paths.daemonRecord, this.renew);
    this.closing ??= this.running.then(() => this.retire()).catch(() => {});
    return this.closing;
  }

  private async write(topic: Topic, value: object): Promise<Standing> {
    if (this.closing) return "closed";
    const writer = this.writers.get(topic) ?? new ChannelWriter(topic, this.leaseMs);
    try {
      // A copy: heartbeats must repeat what was published, whatever the host does to its object.
      writer.set(JSON.parse(JSON.stringify(value)));
    } catch (error) {
      this.tell(new RadarError("rejected", `The ${topic} value is not JSON: ${messageOf(error)}`), topic);
      return "rejected";
    }
    this.writers.set(topic, writer);
    await this.flush();
    return this.rejected ? "rejected" : writer.status;
  }

  private readonly renew = (): void => {
    for (const writer of this.writers.values()) writer.markDue();
    void this.flush();
  };

  /** One exchange at a time, and one more waiting: a burst of values costs two. */
  private flush(): Promise<void> {
    this.queued ??= this.running.then(() => {
      this.queued = undefined;
      return this.exchange();
    });
    this.running = this.queued;
    return this.queued;
  }

  private async exchange(): Promise<void> {
    const pending = [...this.writers.values()].some(({ status }) => status === "pending");
    if (this.rejected || (this.signature && !pending)) return;
    clearTimeout(this.retry);
    try {
      await this.withDaemon((client) => this.sendPending(client));
      this.failures = 0;
    } catch (error) {
      const code = codeOf(error) ?? "internal";
      if (code === "not_found") {
        this.signature = undefined;
        for (const writer of this.writers.values()) writer.forget();
      }
      const expected = code === "not_found" || code === "pane_unlisted";
      if (this.failures === 0 && !expected) this.tell(relayedError(code, messageOf(error)), null);
      const delayMs = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, this.leaseMs);
      if (!this.closing) this.retry = setTimeout(() => void this.flush(), delayMs).unref();
    }
  }

  private async sendPending(client: Client): Promise<void> {
    this.signature ??= await this.register(client);
    for (const [topic, writer] of this.writers) {
      const objection = this.signature && writer.status === "pending" && (await writer.send(client, this.signature));
      if (objection) this.tell(objection, topic);
    }
  }

  private async register(client: Client): Promise<Signature | undefined> {
    this.registration ??= await this.describeSelf(client);
    const { source, incarnation, spawn_token } = this.registration;
    try {
      const { agent_id } = (await client.call("agent.register", this.registration)).registration;
      return { agent_id, publisher: { source, incarnation } };
    } catch (error) {
      if (codeOf(error) !== "refused" && codeOf(error) !== "bad_params") throw error;
      if (spawn_token) {
        // It was inherited from the spawned process, which has used it.
        this.registration.spawn_token = undefined;
        return this.register(client);
      }
      this.rejected = true;
      this.tell(new RadarError("rejected", `The registration was not accepted: ${messageOf(error)}`), null);
      return undefined;
    }
  }

  private async describeSelf(client: Client): Promise<Params<"agent.register">> {
    const { source, label, owner, run } = this.options;
    const place = await ownLocation(client);
    if (place === "unlisted" && ++this.paneLookups < PANE_LOOKUPS)
      throw new RadarError("pane_unlisted", "The daemon does not list this pane yet.");
    return {
      source,
      incarnation: randomUUID(),
      label,
      owner,
      run,
      process: ownBirth(),
      location: place === "unlisted" ? undefined : place,
      spawn_token: process.env.PI_RADAR_SPAWN_TOKEN || undefined,
    };
  }

  private async retire(): Promise<void> {
    const { signature } = this;
    if (!signature) return;
    await this.withDaemon((client) =>
      Promise.allSettled([...this.writers.values()].map((writer) => writer.retire(client, signature))),
    );
  }

  /** Dials for each exchange, so that a thousand publishers do not hold a thousand connections. */
  private async withDaemon(work: (client: Client) => Promise<unknown>): Promise<void> {
    const client = (await findDaemon(this.paths))?.client;
    if (!client) throw new RadarError("daemon_absent", "No daemon is running. Publishing resumes when one starts.");
    const timer = setTimeout(() => client.close(), EXCHANGE_TIMEOUT_MS);
    try {
      await work(client);
    } finally {
      clearTimeout(timer);
      client.close();
    }
  }

  private tell(error: RadarError, channel: Topic | null): void {
    // A handler that throws or rejects has nowhere to do so but in the host's crash handler.
    (async () => this.options.onProblem?.(error, channel))().catch(() => {});
  }
}

/** Registers this process as an agent, now or as soon as a daemon is running. */
export function createPublisher(options: PublisherOptions): Publisher {
  return new Publisher(options);
}
