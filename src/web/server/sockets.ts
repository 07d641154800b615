// A page's socket, joined to a daemon connection that has only its device's rights.

import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import type { Client } from "../../client/client.ts";
import { findDaemon, reconnect } from "../../client/connect.ts";
import type { Daemon } from "../../client/daemon.ts";
import { codeOf, RadarError } from "../../model/errors.ts";
import { parseJson } from "../../model/values.ts";
import type { Method } from "../../protocol/methods.ts";
import { type Call, CLOSED_REVOKED, type Frame, KEEP_ALIVE_MS, SOCKET_PROTOCOL } from "../contract.ts";
import type { Caller } from "./gate.ts";
import { Rate } from "./rate.ts";
import { refusalOf } from "./refusals.ts";

const MAX_FRAME_BYTES = 2 << 20;
export const MAX_SOCKETS_EACH = 8;
const MAX_IN_FLIGHT = 64;
/** Past this the daemon is not read, and so it folds its updates until the page catches up. */
const MAX_UNSENT_BYTES = 1 << 20;
/** Only a page that asks and never reads gets this far. */
const MAX_BACKLOG_BYTES = 32 << 20;
const CLOSED_BAD_FRAME = 1008;
const CLOSED_DAEMON_GONE = 1012;

function callIn(text: string): Call | null {
  const { id, method, params } = (parseJson(text) ?? {}) as Partial<Call>;
  return typeof id === "string" && /^[!-~]{1,128}$/.test(id) && typeof method === "string"
    ? { id, method, params: params ?? {} }
    : null;
}

function relay(socket: WebSocket, client: Client): void {
  const rate = new Rate(300, 100);
  let inFlight = 0;
  let answered = true;

  function send(frame: Frame): void {
    if (socket.bufferedAmount > MAX_BACKLOG_BYTES) socket.terminate();
    socket.send(JSON.stringify(frame), () => client.setPaused(socket.bufferedAmount > MAX_UNSENT_BYTES));
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) client.setPaused(true);
  }

  async function answer({ id, method, params }: Call): Promise<void> {
    try {
      if (++inFlight > MAX_IN_FLIGHT)
        throw new RadarError("too_fast", "Too many requests are unanswered. Wait for some.");
      rate.take();
      // It is sent once. Only the page knows whether it is still wanted after a cut.
      send({ id, result: await client.call(method as Method, params as never, id) });
    } catch (error) {
      // The daemon may have acted, so this is no refusal. The socket is about to close.
      if (codeOf(error) !== "disconnected") send({ id, ...refusalOf(error) });
    } finally {
      inFlight--;
    }
  }

  const keepAlive = setInterval(() => {
    if (!answered) return socket.terminate();
    answered = false;
    socket.ping();
    send({ alive: true });
  }, KEEP_ALIVE_MS);
  socket.on("pong", () => {
    answered = true;
  });
  socket.on("close", () => clearInterval(keepAlive));

  // No reply may come before the snapshot.
  const subscribed = new Promise<void>((resolve) => {
    const onPush: Parameters<Client["subscribe"]>[0] = (push) => {
      send({ push });
      resolve();
    };
    client.subscribe(onPush).catch(() => client.close());
  });
  socket.pause();
  void Promise.race([subscribed, client.closed]).then(() => socket.resume());
  socket.on("message", (data) => {
    const call = callIn(String(data));
    if (call) void answer(call);
    else socket.close(CLOSED_BAD_FRAME, "A frame is a JSON object with an id and a method.");
  });
}

export class Sockets {
  private readonly server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_FRAME_BYTES,
    handleProtocols: () => SOCKET_PROTOCOL,
    perMessageDeflate: { threshold: 4096, serverNoContextTakeover: true, clientNoContextTakeover: true },
  });
  /** Each with its device's id, oldest first. */
  private readonly open = new Map<WebSocket, string>();

  constructor(private readonly daemon: Pick<Daemon, "call">) {}

  async accept({ token, device }: Caller, request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    const { client } = (await findDaemon()) ?? (await reconnect());
    if (stream.destroyed) return client.close();
    stream.on("close", () => client.close());
    await client.call("radar.web.assume", { token });
    this.server.handleUpgrade(request, stream, head, (socket) => {
      // A phone that sleeps leaves its sockets behind, so the oldest gives way.
      const [oldest] = [...this.open].filter(([, id]) => id === device.id).at(-MAX_SOCKETS_EACH) ?? [];
      oldest?.terminate();
      this.open.set(socket, device.id);
      socket.on("error", () => {}).on("close", () => this.open.delete(socket));
      relay(socket, client);
      void client.closed.then(async () => {
        if (socket.readyState !== socket.OPEN) return;
        const failure = await this.daemon.call("radar.web.identify", { token }).catch((error) => error);
        socket.close(codeOf(failure) === "not_paired" ? CLOSED_REVOKED : CLOSED_DAEMON_GONE);
      });
    });
  }
}
