// Registrations and their channels. A heartbeat that changes nothing stays in memory, and tells nobody.

import { randomUUID } from "node:crypto";
import { uptime } from "node:os";
import { RadarError } from "../../../model/errors.ts";
import { checkShape } from "../../../protocol/check.ts";
import { describeIssue } from "../../../protocol/issues.ts";
import type { Params } from "../../../protocol/methods.ts";
import type { Clock } from "../../../system/clock.ts";
import { hash } from "../../../system/digest.ts";
import {
  acquire,
  canonical,
  expiresAt,
  freshness,
  isHeartbeat,
  isSamePublisher,
  publish,
  retire,
} from "../model/channels.ts";
import type { Channel, Channels, Registration } from "../model/types.ts";
import { VALUES } from "../protocol.ts";
import { Journal } from "./journal.ts";
import type { RegistryStore } from "./store.ts";

const DEFAULT_LEASE_MS = 30_000;
/** Those in memory. The rest stay in the store until they are asked for. */
const MAX_ACTIVE = 10_000;

function decodeValue({ channel, snapshot }: Params<"agent.publish">): unknown {
  const isForeign = (key: string): boolean =>
    !Object.hasOwn(VALUES[channel].shape, key) && Object.values(VALUES).some(({ shape }) => Object.hasOwn(shape, key));
  const foreign = Object.keys(snapshot).find(isForeign);
  if (foreign) throw new RadarError("refused", `${foreign} belongs to another channel than ${channel}.`);
  const parsed = checkShape(VALUES[channel], snapshot);
  if (!parsed.success) throw new RadarError("bad_params", `params.snapshot ${describeIssue(parsed.error).trim()}`);
  return parsed.data;
}

export class Registry {
  readonly journal = new Journal();
  /** Something that a reader could see has changed, a lease running out included. */
  onChange = (_registration: Registration): void => {};
  private readonly active = new Map<string, Registration>();
  /** Their sequences and leases are newer than the store's. */
  private readonly unsaved = new Set<Registration>();
  private expiry: { at: number; timer: NodeJS.Timeout } | null = null;
  private sweptAt: number;

  constructor(
    readonly store: RegistryStore,
    readonly clock: Clock,
  ) {
    this.sweptAt = clock.now();
    // No process from before this boot can still be running.
    for (const registration of store.since(this.clock.now() - uptime() * 1000, MAX_ACTIVE / 2))
      this.active.set(registration.agent_id, registration);
  }

  all(): Registration[] {
    return [...this.active.values()];
  }

  lookUp(id: string): Registration | undefined {
    return this.active.get(id) ?? this.store.byId(id);
  }

  find(id: string): Registration {
    const registration = this.lookUp(id);
    if (registration) return registration;
    throw new RadarError("not_found", `There is no registration ${id}.`);
  }

  page(after: string, limit: number): Registration[] {
    return this.store.page(after, limit).map((stored) => this.active.get(stored.agent_id) ?? stored);
  }

  /** `claimSpawn` checks a token before anything is stored, and returns the spawn that it belongs to. */
  register(params: Params<"agent.register">, claimSpawn: (token: string) => string): Registration {
    const { spawn_token, launch, ...fixed } = params;
    const digest = hash(canonical(params));
    const earlier = this.store.byIdentity(params.source, params.incarnation);
    if (earlier?.digest === digest) return this.find(earlier.agent_id);
    if (earlier) throw new RadarError("refused", "This source and incarnation are registered with other content.");
    const spawn = spawn_token === undefined ? undefined : claimSpawn(spawn_token);
    const registration: Registration = {
      agent_id: randomUUID(),
      registeredAt: this.clock.now(),
      digest,
      ...fixed,
      launch,
      spawn,
      channels: {},
    };
    this.activate(registration);
    try {
      this.store.save(registration);
    } catch (error) {
      this.active.delete(registration.agent_id);
      throw error;
    }
    this.announce(registration, "agent.registered");
    return registration;
  }

  acquire({ agent_id, channel, publisher, replace }: Params<"agent.acquire">): Channel<unknown> {
    return this.write(agent_id, channel, "acquired", (held, now) =>
      acquire(held, publisher, replace, randomUUID(), now),
    );
  }

  publish(params: Params<"agent.publish">): Channel<unknown> {
    const { agent_id, channel, writer_handle: handle, sequence, lease_ms = DEFAULT_LEASE_MS, observed_at } = params;
    const value = decodeValue(params);
    return this.write(agent_id, channel, "published", (held, now) =>
      publish(held, { handle, sequence, lease_ms, observed_at, value }, now),
    );
  }

  retire({ agent_id, channel, writer_handle }: Params<"agent.retire">): Channel<unknown> {
    return this.write(agent_id, channel, "retired", (held, now) => retire(held, writer_handle, now));
  }

  /** The context has no step of acquiring: its first write binds the writer. Returns whether this was a replay. */
  setContext(params: Params<"agent.context">): boolean {
    const { agent_id, publisher, writer_handle, replace, sequence, lease_ms = DEFAULT_LEASE_MS, observed_at } = params;
    const before = this.find(agent_id).channels.context;
    const after = this.write(agent_id, "context", "published", (held, now) => {
      const bound = writer_handle === undefined ? acquire(held, publisher, replace, randomUUID(), now) : held;
      // With no handle, the writer that is already bound can only be replaying its first write, whose reply it lost.
      const unproven = writer_handle === undefined && bound === held && sequence !== held?.writer.sequence;
      if (!bound || unproven || !isSamePublisher(bound.writer, publisher)) {
        throw new RadarError("refused", "A context is written by the publisher that holds it, with its handle.");
      }
      const value = { session: params.context.session };
      const handle = writer_handle ?? bound.writer.handle;
      return publish(bound, { handle, sequence, lease_ms, observed_at, value }, now);
    });
    return (
      before !== undefined &&
      after.snapshot?.receivedAt === before.snapshot?.receivedAt &&
      after.writer.sequence === before.writer.sequence
    );
  }

  /** Lets go of one that is no longer shown and can no longer be joined. */
  release(registration: Registration): void {
    if (this.unsaved.delete(registration)) this.store.save(registration);
    this.active.delete(registration.agent_id);
  }

  /** Before a clean stop, so that the next daemon fences by the true sequences. */
  flush(): void {
    for (const registration of this.unsaved) this.store.save(registration);
    this.unsaved.clear();
  }

  private activate(registration: Registration): void {
    if (this.active.has(registration.agent_id)) return;
    // Not `refused`, which would stop a publisher for good.
    if (this.active.size >= MAX_ACTIVE)
      throw new RadarError("busy", `${MAX_ACTIVE} registrations are live. Try again later.`);
    this.active.set(registration.agent_id, registration);
  }

  private write(
    id: string,
    name: keyof Channels,
    verb: string,
    change: (held: Channel<unknown> | undefined, now: number) => Channel<unknown>,
  ): Channel<unknown> {
    const registration = this.find(id);
    const now = this.clock.now();
    const before: Channel<unknown> | undefined = registration.channels[name];
    const after = change(before, now);
    if (after === before) return after;
    this.activate(registration);
    const channels = { ...registration.channels, [name]: after };
    const renewed = verb === "published" && isHeartbeat(before, after);
    // Stored first, so that a write that fails changes nothing.
    if (renewed) this.unsaved.add(registration);
    else this.store.save({ ...registration, channels });
    registration.channels = channels;
    if (after.snapshot && verb === "published") this.expireAt(expiresAt(after.snapshot));
    if (!renewed || freshness(before, now) !== "fresh") this.announce(registration, `${name}.${verb}`);
    return after;
  }

  private announce(registration: Registration, event: string): void {
    this.journal.append(event, { agent_id: registration.agent_id });
    this.onChange(registration);
  }

  /** One timer for all leases, set for the first that could run out. */
  private expireAt(at: number): void {
    if (this.expiry && this.expiry.at <= at) return;
    clearTimeout(this.expiry?.timer);
    this.expiry = { at, timer: setTimeout(() => this.sweep(), at - this.clock.now()) };
  }

  /** Also called now and then, because a timer stands still while the machine sleeps. */
  sweep(): void {
    const [since, now] = [this.sweptAt, this.clock.now()];
    if (!this.expiry) return;
    clearTimeout(this.expiry.timer);
    this.expiry = null;
    this.sweptAt = now;
    let next = Number.POSITIVE_INFINITY;
    for (const registration of this.all()) {
      let expired = false;
      for (const { snapshot } of Object.values(registration.channels) as Channel<unknown>[]) {
        const at = snapshot && !snapshot.restored ? expiresAt(snapshot) : 0;
        if (at > now) next = Math.min(next, at);
        else expired ||= at > since;
      }
      if (expired) this.onChange(registration);
    }
    if (Number.isFinite(next)) this.expireAt(next);
  }
}
