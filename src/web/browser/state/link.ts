// The one socket to `radar web`, and the fleet as it last told of it. No call is ever held back or sent again.
import { batch, computed, signal } from "@preact/signals";
import { applyPush, EMPTY_FLEET } from "../../../client/fleet.ts";
import { codeOf, RadarError, relayedError } from "../../../model/errors.ts";
import { attentionOrder } from "../../../model/state.ts";
import type { Method, Params, Results } from "../../../protocol/methods.ts";
import {
  CLOSED_REVOKED,
  type Frame,
  KEEP_ALIVE_MS,
  type Session,
  SOCKET_PATH,
  SOCKET_PROTOCOL,
} from "../../contract.ts";
import { post, UNPAIRED } from "./http.ts";
import { forgetAllKept } from "./kept.ts";
import { forgetToken } from "./token.ts";

export const status = signal<"starting" | "unpaired" | "live" | "offline">("starting");
export const session = signal<Session | null>(null);
export const fleet = signal(EMPTY_FLEET);
/** Once offline: when the server was last heard. Null if it never was. */
export const heardAt = signal<number | null>(null);

export const isLive = computed(() => status.value === "live");
export const hasFleet = computed(() => fleet.value !== EMPTY_FLEET);
export const isReadOnly = computed(() => session.value?.device.read_only === true);
export const canAct = computed(() => isLive.value && !isReadOnly.value);
export const inbox = computed(() => attentionOrder(fleet.value.agents.values()));

const RETRY_MS = [250, 1000, 2000, 4000, 8000];
const SILENCE_MS = 2.2 * KEEP_ALIVE_MS;
const OPENING_MS = 10_000;
const PROBE_MS = 2000;

const pending = new Map<string, { resolve(result: never): void; reject(error: Error): void }>();
let socket: WebSocket | null = null;
let [attempt, failures, lastFrameAt] = [0, 0, 0];
/** The next try, or the end of the wait for a frame. */
let timer: ReturnType<typeof setTimeout> | undefined;

function after(ms: number, act: () => void): void {
  clearTimeout(timer);
  timer = setTimeout(act, ms);
}

/** `crypto.randomUUID` needs HTTPS. */
export const requestId = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Fails with `offline` if it was not sent, and with `disconnected` if it was and no answer came. */
export function call<M extends Method>(method: M, params: Params<M>, id = requestId()): Promise<Results[M]> {
  return new Promise((resolve, reject) => {
    if (status.peek() !== "live" || !socket) throw new RadarError("offline", "You are offline, so nothing was sent.");
    if (pending.has(id)) throw new RadarError("in_flight", "That is already on its way.");
    pending.set(id, { resolve, reject });
    socket.send(JSON.stringify({ id, method, params }));
  });
}

function hangUp(): void {
  attempt++;
  clearTimeout(timer);
  if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close();
  socket = null;
  for (const { reject } of pending.values()) reject(new RadarError("disconnected", "The connection was lost."));
  pending.clear();
}

function goOffline(): void {
  hangUp();
  batch(() => {
    heardAt.value = lastFrameAt || null;
    status.value = "offline";
  });
  // A hidden page tries again when it is shown.
  if (!document.hidden) after(RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)] ?? 0, connect);
}

/** Nothing of the fleet stays on a device that has lost its pairing. */
export function beUnpaired(): void {
  hangUp();
  forgetToken().catch(() => {});
  forgetAllKept();
  batch(() => {
    status.value = "unpaired";
    session.value = null;
    fleet.value = EMPTY_FLEET;
  });
}

function receive(frame: Frame): void {
  lastFrameAt = Date.now();
  after(SILENCE_MS, goOffline);
  if ("push" in frame) {
    const { push } = frame;
    if (push.type === "attention") return;
    failures = 0;
    batch(() => {
      fleet.value = applyPush(fleet.peek(), push);
      status.value = "live";
    });
  } else if ("id" in frame) {
    const request = pending.get(frame.id);
    pending.delete(frame.id);
    if ("error" in frame) request?.reject(relayedError(frame.error.code, frame.error.message));
    else request?.resolve(frame.result as never);
  }
}

export async function connect(): Promise<void> {
  hangUp();
  const own = attempt;
  try {
    const opened = await post("/api/session", {});
    if (own !== attempt) return;
    session.value = opened;
    socket = new WebSocket(location.origin.replace(/^http/, "ws") + SOCKET_PATH, [SOCKET_PROTOCOL, opened.ticket]);
    socket.onmessage = ({ data }) => receive(JSON.parse(data) as Frame);
    socket.onclose = ({ code }) => (code === CLOSED_REVOKED ? beUnpaired() : goOffline());
    after(OPENING_MS, goOffline);
  } catch (error) {
    if (own !== attempt) return;
    if (codeOf(error) === UNPAIRED) beUnpaired();
    else goOffline();
  }
}

/** A phone that slept may hold a socket that looks open and is dead. */
function wake(): void {
  if (document.hidden || status.peek() === "unpaired") return;
  failures = 0;
  if (status.peek() !== "live") connect();
  else if (Date.now() - lastFrameAt > KEEP_ALIVE_MS + PROBE_MS) goOffline();
  else {
    after(PROBE_MS, goOffline);
    call("radar.hello", {}).catch(() => {});
  }
}

export function startLink(): void {
  document.addEventListener("visibilitychange", wake);
  addEventListener("online", wake);
  addEventListener("offline", () => status.peek() === "live" && goOffline());
  connect();
}
