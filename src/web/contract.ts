// What `radar web` and its browser client say to each other. Both bundle this file, so it imports only types.
//
// The client's files are in dist/web/, and need no pairing. Any other GET outside /api/ and /assets/ gets index.html.
// Every route under /api/ but `pair` and `socket` needs `Authorization: Bearer TOKEN`. Bodies are JSON, except a
// picture's. A refusal has a status of 400 or more and a `Refusal`; 401 means that the device is not paired.
import type { Push } from "../protocol/views.ts";

export interface Device {
  id: string;
  name: string;
  read_only: boolean;
}

export interface Session {
  device: Device;
  /** The machine's name, and its user's home folder. */
  machine: string;
  home: string;
  /** The server's VAPID key, in base64url. */
  push_key: string;
  /** Where this device's pushes go. Null if it has no subscription, or the push service has dropped it. */
  push_endpoint: string | null;
  /** Opens one socket, within half a minute. */
  ticket: string;
}

/** As `PushSubscription.toJSON()` gives it. */
export interface Subscription {
  endpoint: string;
  keys: { p256dh: string; auth: string };
}

type Nothing = Record<string, never>;

/** All are POST. */
export interface Routes {
  /** `code` is as typed: its case, spaces and hyphens do not count. */
  "/api/pair": { body: { code: string; name: string }; reply: { token: string; device: Device } };
  "/api/session": { body: Nothing; reply: Session };
  /** The device revokes itself. */
  "/api/unpair": { body: Nothing; reply: Nothing };
  /** Null ends this device's pushes. */
  "/api/push": { body: { subscription: Subscription | null }; reply: Nothing };
  /** The picture's bytes, under one of `PICTURE_TYPES`. `path` is on this machine, and goes into a prompt. */
  "/api/picture": { body: Blob; reply: { path: string } };
}

export interface Refusal {
  error: { code: string; message: string };
}

export const PICTURE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
export const MAX_PICTURE_BYTES = 10 << 20;

/**
 * A WebSocket, opened with the subprotocols `[SOCKET_PROTOCOL, ticket]`, which keeps the ticket out of its address.
 * Each has a daemon connection of its own, subscribed at once, and closes when that does.
 */
export const SOCKET_PATH = "/api/socket";
export const SOCKET_PROTOCOL = "radar";
/** The close code for a device that was revoked. */
export const CLOSED_REVOKED = 4401;
/** The server sends `alive` this often, since a page cannot see pings. */
export const KEEP_ALIVE_MS = 25_000;

/** `id` keys the operation in the daemon, so a change that is sent again under it runs once. */
export interface Call {
  id: string;
  method: string;
  params: object;
}

/** One JSON object in each text frame. The first is a snapshot. */
export type Frame = { push: Push } | { id: string; result: unknown } | ({ id: string } & Refusal) | { alive: true };

/** What a Web Push message holds: a declarative push, which Safari shows by itself. `navigate` is a whole URL. */
export interface PushMessage {
  web_push: 8030;
  notification: { title: string; body: string; navigate: string; tag: string };
}

/** Addresses in the client that the server links to. */
export const pairingPath = (code: string): string => `/pair#${code}`;
export const agentPath = (id: string): string => `/agents/${encodeURIComponent(id)}`;
export const runPath = (id: string): string => `/runs/${encodeURIComponent(id)}`;
export const itemPath = (name: string): string => `/backlog/${encodeURIComponent(name)}`;
