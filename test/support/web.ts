// `radar web` in a test's installation, a device that speaks to it without a browser, and a push service on loopback.
import { createDecipheriv, createECDH, hkdfSync, randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";

export class Web {
  constructor(fleet, running, { web, pairing }) {
    Object.assign(this, { fleet, running, pairing, url: web.url, port: web.port });
  }

  /** One request, with the headers of the client's own pages unless others are given. Undefined leaves one out. */
  send(method, path, { token, body = {}, headers = {} } = {}) {
    const own = { host: new URL(this.url).host, origin: this.url, authorization: token && `Bearer ${token}` };
    const given = Object.entries({ ...own, ...headers }).filter(([, value]) => value !== undefined);
    const options = { host: "127.0.0.1", port: this.port, method, path, agent: false };
    return new Promise((resolve, reject) => {
      const sent = request({ ...options, headers: Object.fromEntries(given) }, async (response) => {
        const bytes = Buffer.concat(await response.toArray());
        const isJson = response.headers["content-type"]?.startsWith("application/json") && bytes.length > 0;
        resolve({ ...(isJson && JSON.parse(bytes)), status: response.statusCode, headers: response.headers, bytes });
      });
      const payload = Buffer.isBuffer(body) ? body : JSON.stringify(body);
      sent.on("error", reject).end(["POST", "PUT", "PATCH"].includes(method) ? payload : undefined);
    });
  }

  async code(...flags) {
    return (await this.fleet.ok(["web", "pair", ...flags])).pairing.code;
  }

  async pair(name = "phone", { readOnly = false } = {}) {
    const { pairing } = await this.fleet.call("radar.device.pair", { read_only: readOnly });
    const { token, device, status } = await this.send("POST", "/api/pair", { body: { code: pairing.code, name } });
    expect(status).toBe(200);
    const post = (path, body, headers) => this.send("POST", path, { token, body, headers });
    return { ...device, token, post, connect: async () => this.socket((await post("/api/session")).ticket) };
  }

  /** Resolves once the snapshot has come. Rejects with the status of a refused upgrade. */
  async socket(ticket, { path = "/api/socket", headers = {} } = {}) {
    const options = { headers: { host: new URL(this.url).host, origin: this.url, ...headers } };
    const socket = new WebSocket(`ws://127.0.0.1:${this.port}${path}`, ticket ? ["radar", ticket] : [], options);
    onTestFinished(() => socket.terminate());
    const [frames, waiting] = [[], new Map()];
    const closed = new Promise((resolve) => socket.on("error", () => {}).on("close", resolve));
    socket.on("message", (data) => {
      frames.push(JSON.parse(data));
      waiting.get(frames.at(-1).id)?.(frames.at(-1));
    });
    await once(socket, "message");
    const call = (method, params = {}, id = randomUUID()) =>
      new Promise((resolve) => {
        waiting.set(id, resolve);
        socket.send(JSON.stringify({ id, method, params }));
      });
    return { socket, frames, closed, call };
  }
}

/** `pushService` is what `startPushService` gave. */
export async function startWeb(fleet, { port = 0, args = [], pushService, program } = {}) {
  const added = pushService ? ["--push-service", pushService.origin] : [];
  const running = fleet.radar(["web", "--port", String(port), "--json", ...added, ...args], { program });
  await Promise.race([once(running.child.stdout, "data"), running]);
  expect(running.output.stdout, running.output.stderr).toMatch(/^\{"web":/);
  return new Web(fleet, running, JSON.parse(running.output.stdout));
}

/** RFC 8291, written apart from the library that encrypts. */
function decrypt(body, keys, auth) {
  const [salt, sender, sealed] = [body.subarray(0, 16), body.subarray(21, 21 + body[20]), body.subarray(21 + body[20])];
  const derive = (secret, pepper, info, length) => Buffer.from(hkdfSync("sha256", secret, pepper, info, length));
  const info = Buffer.concat([Buffer.from("WebPush: info\0"), keys.getPublicKey(), sender]);
  const secret = derive(keys.computeSecret(sender), auth, info, 32);
  const key = derive(secret, salt, "Content-Encoding: aes128gcm\0", 16);
  const cipher = createDecipheriv("aes-128-gcm", key, derive(secret, salt, "Content-Encoding: nonce\0", 12));
  cipher.setAuthTag(sealed.subarray(-16));
  const padded = Buffer.concat([cipher.update(sealed.subarray(0, -16)), cipher.final()]);
  return padded.subarray(0, padded.lastIndexOf(2)).toString();
}

/**
 * `subscribe()` gives a subscription as a browser would. `received` grows by `{ endpoint, text, message, headers, size }`,
 * where `text` is what a service worker's push event holds. `replies` are statuses to answer with before 201.
 */
export async function startPushService() {
  const [received, replies, secrets] = [[], [], new Map()];
  const server = createServer(async (incoming, response) => {
    const body = Buffer.concat(await incoming.toArray());
    const text = decrypt(body, ...secrets.get(incoming.url));
    const { headers, url } = incoming;
    received.push({ endpoint: origin + url, text, message: JSON.parse(text), headers, size: body.length });
    response.writeHead(replies.shift() ?? 201, { location: origin + url }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  function subscribe() {
    const [path, keys, auth] = [`/${randomUUID()}`, createECDH("prime256v1"), randomBytes(16)];
    secrets.set(path, [keys, auth]);
    return {
      endpoint: origin + path,
      keys: { p256dh: keys.generateKeys("base64url"), auth: auth.toString("base64url") },
    };
  }
  return { origin, received, replies, subscribe };
}
