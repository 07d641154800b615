// A real `radar web` on loopback: raw HTTP, and a paired device's socket. Nothing fails inside, and no stranger gets in.
import { once } from "node:events";
import { connect } from "node:net";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { Client } from "../../src/client/client.ts";
import { DEVICE_ACTS, DEVICE_READS } from "../../src/features/devices/model/rights.ts";
import { parseJson } from "../../src/model/values.ts";
import { ENVELOPE_VERSION } from "../../src/protocol/framing.ts";
import { SOCKET_PATH, SOCKET_PROTOCOL } from "../../src/web/contract.ts";
import {
  chunksOf,
  deepened,
  oddText,
  oddValue,
  size,
  spoilBytes,
  spoilJson,
  spoilRows,
  spoilText,
  times,
} from "../mutate.ts";
import { callFor, isSafe, WAITS } from "../requests.ts";
import { type Context, must, type Random } from "../worker.ts";

const PATIENCE_MS = 120_000;
/** Each device has a rate of its own, so several get more cases past the gate. */
const DEVICES = 24;
/** Stand-ins, so that a case is the same in every run. */
const [HOST, TOKEN] = ["HOST.OF.RADAR", "T".repeat(43)];

const BODIES = {
  "/api/pair": '{"code":"AAAA-AAAA","name":"phone"}',
  "/api/session": "{}",
  "/api/push": '{"subscription":{"endpoint":"nowhere","keys":{"p256dh":"BAAA","auth":"AAAA"}}}',
  "/api/picture": "GIF89a",
  "/api/nothing": "{}",
};
const FILES = [
  "/",
  "/index.html",
  "/manifest.webmanifest",
  "/assets/x",
  "/../package.json",
  "/%2e%2e/%00",
  "//",
  "*",
  SOCKET_PATH,
];
const UPGRADE = [
  "connection: upgrade",
  "upgrade: websocket",
  "sec-websocket-version: 13",
  `sec-websocket-key: ${"A".repeat(22)}==`,
];
const HEADERS = [
  ...["accept-encoding: br, gzip", "if-none-match: *", "expect: 100-continue", "range: bytes=-1", "content-length: 99"],
  ...["transfer-encoding: chunked", "content-encoding: gzip", "content-type: application/json; charset=utf-16"],
  `sec-websocket-protocol: ${SOCKET_PROTOCOL}, ${"0".repeat(64)}`,
];

function httpRequest(random: Random): string {
  const isApi = random.chance(0.6);
  let path = random.pick(isApi ? Object.keys(BODIES) : FILES);
  let body = isApi ? BODIES[path] : "";
  if (isApi && random.chance(0.8)) body = spoilJson(random, body);
  if (random.chance(0.15)) path = spoilText(random, path);
  const method = random.chance(0.85)
    ? isApi
      ? "POST"
      : "GET"
    : random.pick(["HEAD", "PUT", "OPTIONS", "TRACE", "DELETE", "X"]);
  const isChunked = random.chance(0.15);
  const length = Buffer.byteLength(body);
  let head = [
    `${method} ${path} HTTP/${random.chance(0.95) ? "1.1" : "1.0"}`,
    `host: ${HOST}`,
    `origin: http://${HOST}`,
    ...(random.chance(0.8) ? [`authorization: Bearer ${TOKEN}`] : []),
    ...(random.chance(0.1) ? UPGRADE : ["connection: close"]),
    ...(random.chance(0.3) ? [random.pick(HEADERS)] : []),
    isChunked ? "transfer-encoding: chunked" : `content-length: ${length}`,
  ];
  if (random.chance(0.3)) head = spoilRows(random, head, (row) => spoilText(random, row), 200);
  return `${head.join("\r\n")}\r\n\r\n${isChunked ? `${length.toString(16)}\r\n${body}\r\n0\r\n\r\n` : body}`;
}

function frameFor(random: Random): Buffer {
  const json = JSON.stringify(
    random.chance(0.9) ? callFor(random, [...DEVICE_READS, ...DEVICE_ACTS]) : callFor(random),
  );
  if (random.chance(0.9)) return Buffer.from(json);
  return random.pick([
    () => Buffer.from(spoilJson(random, json)),
    () => Buffer.from(deepened(random, json)),
    () => Buffer.from(JSON.stringify(oddValue(random))),
    () => spoilBytes(random, Buffer.from(json)),
    () => Buffer.from(oddText(random)),
  ])();
}

/** As the server would pass it on. One that is too deep for that goes no further. */
function isSafeFrame(frame: Buffer): boolean {
  const { id, method, params } = parseJson(frame.toString()) ?? {};
  let line = "";
  try {
    line = JSON.stringify({ version: ENVELOPE_VERSION, id, method, params });
  } catch {}
  return isSafe(Buffer.from(line));
}

function cutLike(chunks: Buffer[], text: string): string[] {
  let at = 0;
  return chunks.map(({ length }, index) => {
    at += length;
    return text.slice(at - length, index === chunks.length - 1 ? undefined : at);
  });
}

async function inTime<T>(promise: Promise<T>, what: string): Promise<T> {
  const over = new AbortController();
  const late = sleep(PATIENCE_MS, null, over).then(() => must(false, what));
  return Promise.race([promise, late]).finally(() => over.abort());
}

export default async function open({ site, count }: Context) {
  const host = `127.0.0.1:${site.port}`;
  const daemon = await Client.dial(site.socket);
  const tokens: string[] = [];
  for (const { id } of (await daemon.call("radar.device.list", {})).devices)
    await daemon.call("radar.device.revoke", { device: id });
  const ticketFor = async (token: string): Promise<string | undefined> => {
    const headers = { origin: `http://${host}`, authorization: `Bearer ${token}` };
    return (await (await fetch(`http://${host}/api/session`, { method: "POST", headers })).json()).ticket;
  };
  for (let at = 0; at < DEVICES; at++) {
    const { pairing } = await daemon.call("radar.device.pair", { read_only: at % 4 === 0 });
    tokens.push((await daemon.call("radar.web.redeem", { code: pairing.code, name: `phone${at}` })).token);
    must(await ticketFor(tokens[at]), "a paired device gets no ticket");
  }

  async function sendHttp(chunks: Buffer[], token: string, drops: boolean): Promise<void> {
    const socket = connect(site.port, "127.0.0.1");
    await once(socket, "connect");
    let reply = "";
    socket.on("error", () => {}).on("data", (data) => (reply += data.toString("latin1")));
    const closed = new Promise((resolve) => socket.on("close", resolve));
    const sent = cutLike(
      chunks,
      Buffer.concat(chunks).toString("latin1").replaceAll(HOST, host).replaceAll(TOKEN, token),
    );
    for (const chunk of sent) {
      socket.write(chunk, "latin1");
      await setImmediate();
    }
    // A request may lack its end, and the server gives up on any whose sender has finished.
    if (!drops) await Promise.race([closed, sleep(300)]);
    if (drops) socket.destroy();
    else socket.end();
    await inTime(closed, "the server keeps a connection whose sender has finished");
    const status = /^(?:HTTP\/1.1 100 .*\r\n\r\n)?HTTP\/1.1 (\d+)/.exec(reply)?.[1] ?? "no reply";
    count(status);
    must(!/^5/.test(status), `status ${status}: ${reply.slice(reply.indexOf("\r\n\r\n") + 4).slice(0, 200)}`);
    must(status !== "101", "a socket opened with no ticket");
    const isFromApi = status === "200" && /^content-type: application\/json\b/im.test(reply);
    must(!isFromApi || sent.join("").includes(token), "a stranger got an answer from the API");
  }

  async function sendFrames(frames: Buffer[], token: string, raw: Buffer | null): Promise<void> {
    const ticket = await ticketFor(token);
    if (!ticket) return count("429");
    const socket = new WebSocket(`ws://${host}${SOCKET_PATH}`, [SOCKET_PROTOCOL, ticket], { origin: `http://${host}` });
    const closed = new Promise((resolve) => socket.on("close", resolve));
    try {
      await inTime(once(socket, "message"), "no snapshot came");
      socket.on("error", () => {});
      const calls = frames
        .map((frame) => parseJson(frame.toString()))
        .filter((call) => typeof call?.method === "string");
      const owed = new Map(calls.filter(({ method }) => !WAITS.test(method)).map(({ id, method }) => [id, method]));
      const answered = new Promise((resolve) => {
        owed.set("last", "radar.hello");
        socket.on("message", (data) => {
          const { id, error } = JSON.parse(data);
          if (id === undefined) return;
          count(error ? "calls refused" : "calls served");
          if (error?.code === "internal") resolve(`${owed.get(id)} failed inside: ${error.message.slice(0, 200)}`);
          if (owed.delete(id) && owed.size === 0) resolve(null);
        });
      });
      for (const frame of frames) socket.send(frame, { binary: frame.length % 7 === 0 });
      socket.send('{"id":"last","method":"radar.hello"}');
      const outcome = await inTime(Promise.race([answered, closed]), "a call got no reply");
      must(typeof outcome !== "string", String(outcome));
      // 1012 would say that the daemon had hung up.
      must(outcome !== 1012, "a frame cost the page its connection to the daemon");
      if (raw && outcome === null) socket._socket.write(raw);
    } catch (error) {
      if (!/response: 429/.test(error.message)) throw error;
      count("429");
    } finally {
      socket.on("error", () => {}).terminate();
    }
  }

  return {
    make(random: Random) {
      const device = random.between(0, DEVICES - 1);
      if (random.chance(0.15)) {
        const raw = random.chance(0.3) ? spoilBytes(random, Buffer.from([0x81, 0xff])) : null;
        return { device, frames: times(size(random, 40), () => frameFor(random)).filter(isSafeFrame), raw };
      }
      let bytes = Buffer.from(httpRequest(random));
      if (random.chance(0.1)) bytes = spoilBytes(random, bytes);
      return { device, chunks: random.chance(0.2) ? chunksOf(random, bytes) : [bytes], drops: random.chance(0.05) };
    },
    check: ({ device, frames, raw, chunks, drops }) =>
      frames ? sendFrames(frames, tokens[device], raw) : sendHttp(chunks, tokens[device], drops),
  };
}
