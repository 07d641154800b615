// Who may write to a channel, and what a write does. Each function returns the channel as it is to be.
import { RadarError } from "../../../model/errors.ts";
import type { Channel, Publisher, Snapshot } from "./types.ts";

export type Freshness = "fresh" | "stale" | "unknown";

export type Publish<V> = Pick<Snapshot<V>, "handle" | "sequence" | "lease_ms" | "observed_at" | "value">;

export const refused = (message: string): RadarError => new RadarError("refused", message);

/** The same text for equal values, whatever the order of their keys. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) =>
    inner && typeof inner === "object" && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );
}

/** Timed from receipt. A publisher's own clock is never trusted. */
export function expiresAt({ receivedAt, lease_ms }: Snapshot<unknown>): number {
  return receivedAt + lease_ms;
}

export function freshness(channel: Channel<unknown> | undefined, now: number): Freshness {
  if (!channel?.snapshot) return "unknown";
  const { writer, snapshot } = channel;
  const live = !snapshot.restored && snapshot.generation === writer.generation && !writer.retired_at;
  return live && now < expiresAt(snapshot) ? "fresh" : "stale";
}

export function freshValue<V>(channel: Channel<V> | undefined, now: number): V | undefined {
  return freshness(channel, now) === "fresh" ? channel?.snapshot?.value : undefined;
}

export function isSamePublisher(a: Publisher, b: Publisher): boolean {
  return a.source === b.source && a.incarnation === b.incarnation && a.reporting_owner === b.reporting_owner;
}

export function acquire<V>(
  channel: Channel<V> | undefined,
  publisher: Publisher,
  replace: { generation: number; handle: string } | undefined,
  newHandle: string,
  now: number,
): Channel<V> {
  const bind = (generation: number): Channel<V> => ({
    ...channel,
    writer: { handle: newHandle, ...publisher, generation, sequence: 0 },
  });
  if (!channel) return bind(1);
  const { writer, snapshot } = channel;
  const named = replace?.generation === writer.generation && replace.handle === writer.handle;
  // A restart of the daemon makes a snapshot stale, but does not end its writer's lease.
  const leased = !writer.retired_at && snapshot?.generation === writer.generation && now < expiresAt(snapshot);
  if (isSamePublisher(writer, publisher) && !(named && writer.retired_at)) return channel;
  if (!named)
    throw refused("Another writer holds this channel. To take it over, name its generation and handle in `replace`.");
  if (leased) throw refused("The channel's writer still has a live lease.");
  return bind(writer.generation + 1);
}

function checkWriter<V>(channel: Channel<V> | undefined, handle: string): Channel<V> {
  if (channel?.writer.handle === handle) return channel;
  throw refused("That handle does not hold this channel.");
}

/** Returns the same channel for a replay of the last write. */
export function publish<V>(held: Channel<V> | undefined, write: Publish<V>, now: number): Channel<V> {
  const channel = checkWriter(held, write.handle);
  const { writer, snapshot } = channel;
  if (writer.retired_at) throw refused("This writer has retired.");
  if (write.sequence < writer.sequence) throw refused(`The sequence is behind: ${writer.sequence} has been published.`);
  if (write.sequence === writer.sequence) {
    const content = ({ lease_ms, observed_at, value }: Publish<V>): string => canonical([lease_ms, observed_at, value]);
    if (snapshot && content(snapshot) === content(write)) return channel;
    throw refused(`The sequence ${write.sequence} was published with other content.`);
  }
  // Spelled out, because a spread that adds keys costs a heartbeat more than all of the above.
  const { source, incarnation, reporting_owner, generation } = writer;
  const { handle, sequence, lease_ms, observed_at, value } = write;
  return {
    writer: { handle, source, incarnation, reporting_owner, generation, sequence },
    snapshot: {
      handle,
      source,
      incarnation,
      reporting_owner,
      generation,
      sequence,
      lease_ms,
      observed_at,
      value,
      receivedAt: now,
      restored: false,
    },
  };
}

export function retire<V>(held: Channel<V> | undefined, handle: string, now: number): Channel<V> {
  const channel = checkWriter(held, handle);
  return channel.writer.retired_at
    ? channel
    : { ...channel, writer: { ...channel.writer, retired_at: new Date(now).toISOString() } };
}

/** Whether a write only renewed the lease of the same value. */
export function isHeartbeat<V>(before: Channel<V> | undefined, after: Channel<V>): boolean {
  const [was, is] = [before?.snapshot, after.snapshot];
  return (
    !!was &&
    !!is &&
    was.generation === is.generation &&
    was.lease_ms === is.lease_ms &&
    JSON.stringify(was.value) === JSON.stringify(is.value)
  );
}
