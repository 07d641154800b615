// Registrations as publishers read them. Launch details and tokens never leave, and handles only to their own writer.

import { iso } from "../../../daemon/fleet/handles.ts";
import { sameBirth } from "../../../model/process.ts";
import type { ProcessSource } from "../../../system/processes/source.ts";
import { expiresAt, freshness } from "../model/channels.ts";
import { birthOf, NO_BOOT_ID } from "../model/join.ts";
import type { Channel, ChannelName, Registration, Snapshot } from "../model/types.ts";
import type { ChannelView, ContextView, Lease, RegisteredAgent, RegistrationView } from "../protocol.ts";

/** Publishers refuse a longer line. */
const MAX_PAGE_BYTES = 1000 * 1000;

function leaseOf(channel: Channel<unknown>, snapshot: Snapshot<unknown>): Lease {
  const { source, incarnation, reporting_owner, generation, sequence, lease_ms, observed_at, restored } = snapshot;
  return {
    source,
    incarnation,
    reporting_owner,
    generation,
    sequence,
    lease_ms,
    observed_at,
    restored,
    received_at: iso(snapshot.receivedAt),
    expires_at: iso(expiresAt(snapshot)),
    freshness: freshness(channel, Date.now()) === "fresh" ? "fresh" : "stale",
  };
}

export function channelView<V>(
  agent_id: string,
  name: ChannelName,
  channel: Channel<V>,
  withHandles: boolean,
): ChannelView<V> {
  const { writer, snapshot } = channel;
  return {
    version: 1,
    agent_id,
    channel: name,
    writer: withHandles ? writer : { ...writer, handle: undefined },
    snapshot:
      snapshot &&
      Object.assign(leaseOf(channel, snapshot), {
        handle: withHandles ? snapshot.handle : undefined,
        snapshot: snapshot.value,
      }),
  };
}

export function contextView({ agent_id, channels: { context } }: Registration): ContextView | null {
  if (!context?.snapshot) return null;
  const { handle: _handle, ...writer } = context.writer;
  return {
    version: 1,
    agent_id,
    writer,
    context: { ...leaseOf(context, context.snapshot), ...context.snapshot.value },
  };
}

export function registrationView(registration: Registration): RegistrationView {
  const { agent_id, source, incarnation, session, owner, run, label, location, process, launch } = registration;
  return {
    version: 1,
    agent_id,
    registered_at: iso(registration.registeredAt),
    ...{ source, incarnation, session, owner, run, label, location },
    process_claimed: process !== undefined,
    launch: { available: launch !== undefined, revision: launch?.revision },
  };
}

export function verify(
  { process: claim }: Registration,
  processes: ProcessSource,
): RegisteredAgent["process"]["verification"] {
  const info = claim && processes.info(claim.pid);
  // `ps` gives no boot id and no start ticks.
  if (!claim || (info?.birth.bootId === "" && claim.boot_id !== NO_BOOT_ID)) return "unavailable";
  return !info ? "absent" : sameBirth(info.birth, birthOf(claim)) ? "verified" : "mismatched";
}

export function registeredAgent(registration: Registration, processes: ProcessSource): RegisteredAgent {
  const { agent_id, process: claim, channels } = registration;
  const view = <V>(name: ChannelName, channel: Channel<V> | undefined): ChannelView<V> | null =>
    channel ? channelView(agent_id, name, channel, false) : null;
  return {
    registration: registrationView(registration),
    process: { claimed: claim !== undefined, claim, verification: verify(registration, processes) },
    execution: view("execution", channels.execution),
    assignment: view("assignment", channels.assignment),
    facts: view("facts", channels.facts),
    context: contextView(registration),
  };
}

/** The first `limit` items, or as many as fit in a line, and the key to go on after. Pass one item more than `limit`. */
export function pageOf<T>(
  items: readonly T[],
  limit: number,
  keyOf: (item: T) => string,
): { items: T[]; next: string | null } {
  const page: T[] = [];
  let bytes = 0;
  for (const item of items.slice(0, limit)) {
    bytes += Buffer.byteLength(JSON.stringify(item)) + 1;
    if (bytes > MAX_PAGE_BYTES && page.length > 0) break;
    page.push(item);
  }
  const last = page.at(-1);
  return { items: page, next: last !== undefined && page.length < items.length ? keyOf(last) : null };
}
