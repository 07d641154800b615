// The HTTP server of `radar web`: on loopback only, and a client of the daemon's socket like any other.

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Daemon } from "../../client/daemon.ts";
import { codeOf, RadarError } from "../../model/errors.ts";
import type { Address } from "../../model/web-address.ts";
import { distFile } from "../../system/build.ts";
import { resolvePaths } from "../../system/paths.ts";
import { ClientFiles } from "./files.ts";
import { type Caller, Gate } from "./gate.ts";
import { refusalOf, statusOf } from "./refusals.ts";
import { createRoutes } from "./routes.ts";
import { Sockets } from "./sockets.ts";
import { limitStrangers } from "./strangers.ts";

const MAX_CONNECTIONS = 512;
const TIMEOUTS = { headersTimeout: 10_000, requestTimeout: 120_000, connectionsCheckingInterval: 5000 };

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "connect", "manifest", "worker"].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' blob:",
  ...["base-uri", "form-action", "frame-ancestors"].map((what) => `${what} 'none'`),
];
const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  // With "no-referrer", browsers may send the Origin of a write as null.
  "referrer-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

/** Resolves once it is serving, which it does until the process ends. */
export async function startServer(address: Address): Promise<{ url: string; port: number }> {
  const server = createServer(TIMEOUTS);
  server.maxConnections = MAX_CONNECTIONS;
  const admitted = limitStrangers(server);
  await once(server.listen(address.port, "127.0.0.1"), "listening").catch((error) => {
    const why = codeOf(error) === "EADDRINUSE" ? 'is in use, perhaps by another "radar web"' : "cannot be opened";
    throw new RadarError("port_unavailable", `Port ${address.port} ${why} (${codeOf(error)}). Choose one with --port.`);
  });
  const { port } = server.address() as AddressInfo;
  const local = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).origin);
  const url = address.url ?? (local[0] as string);

  const daemon = new Daemon();
  const gate = new Gate([url, ...local], daemon);
  const files = new ClientFiles(distFile("web"));
  const sockets = new Sockets(daemon);
  const callers = new WeakMap<object, Caller>();
  const serving = { url, pid: process.pid, push_services: address.pushServices };
  const routing = daemon.call("radar.web.serve", serving).then(({ push_key }) => {
    const routes = createRoutes({
      daemon,
      gate,
      pushKey: push_key,
      pictures: join(resolvePaths().stateDir, "pictures"),
    });
    return getRequestListener((request, { incoming }) => routes.fetch(request, { caller: callers.get(incoming) }));
  });

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const pass = await gate.admit(request);
    if (pass.to === "files") return files.serve(request, response);
    if (pass.to === "api") {
      callers.set(request, pass.caller);
      admitted(request.socket);
    }
    await (await routing)(request, response);
  }

  server.on("request", (request, response) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    answer(request, response).catch((error) => {
      if (response.headersSent) return void response.destroy();
      response.writeHead(statusOf(error), { "content-type": "application/json", connection: "close" });
      response.end(JSON.stringify(refusalOf(error)));
    });
  });
  server.on("upgrade", (request, stream, head) => {
    stream.on("error", () => stream.destroy());
    gate
      .admitSocket(request)
      .then((caller) => {
        admitted(request.socket);
        return sockets.accept(caller, request, stream, head);
      })
      .catch((error) => {
        const status = statusOf(error);
        const reply = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`;
        stream.end(reply, () => stream.destroy());
      });
  });
  // Out of file descriptors, one connection is lost and the rest go on.
  server.on("error", () => {});
  await routing;
  return { url, port };
}
