// Herdr's socket: JSON lines, and one request to a connection.

import { writeSync } from "node:fs";
import { createConnection, type Socket } from "node:net";
import * as z from "zod/mini";
import { codeOf, RadarError } from "../../model/errors.ts";
import { attempt } from "../../model/values.ts";
import { LineSplitter } from "../../protocol/framing.ts";
import { paneGone } from "../multiplexer.ts";
import { birthAt, notRunning } from "./socket.ts";
import { type Method, REPLY, RESULTS, type Result } from "./wire.ts";

const MAX_REQUEST_BYTES = 1 << 20;
const MAX_REPLY_BYTES = 16 << 20;
const TIMEOUT_MS = 5000;
const MAX_QUOTED = 300;

const unsure = (what: string): RadarError => new RadarError("server_unresponsive", `Herdr ${what}.`);

/** Herdr's own faults leave it open whether it acted. Any other error says that it did not. */
function failureOf(method: Method, { code, message }: { code: string; message: string }): RadarError {
  const said = message.slice(0, MAX_QUOTED);
  if (/^(pane|tab|workspace)_not_found$/.test(code)) return paneGone();
  if (["timeout", "server_unavailable", "internal_error"].includes(code)) return unsure(`failed at ${method}: ${said}`);
  if (code === "invalid_key") return new RadarError("unsupported", `Herdr cannot send that key: ${said}`);
  if (code === "invalid_request")
    return new RadarError("unsupported", `This Herdr does not take ${method} as version 0.8.2 does: ${said}`);
  return new RadarError("backend_refused", `Herdr refused ${method} (${code.slice(0, MAX_QUOTED)}): ${said}`);
}

export function decodeReply<M extends Method>(method: M, line: string): Result<M> {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw unsure(`answered ${method} with something that is not JSON`);
  }
  const reply = z.safeParse(REPLY, json).data;
  if (reply?.error) throw failureOf(method, reply.error);
  const { data, error } = z.safeParse(RESULTS[method], reply?.result);
  if (!error) return data as Result<M>;
  throw unsure(`answered ${method} without a readable ${error.issues[0]?.path.join(".") || "result"}`);
}

export function encodeRequest(method: Method, params: object): string {
  const line = `${JSON.stringify({ id: "radar", method, params })}\n`;
  if (Buffer.byteLength(line) <= MAX_REQUEST_BYTES) return line;
  throw new RadarError("too_large", "Herdr takes at most 1 MiB in a request, as JSON. Put the text in a file instead.");
}

/** Writes to a socket that Node has dialled and not yet announced. Returns how many bytes it took: none if it is not open. */
function writeEarly(connection: Socket, request: Buffer): number {
  return attempt(() => writeSync((connection as unknown as { _handle: { fd: number } })._handle.fd, request)) ?? 0;
}

/** One Herdr process, from its start to its end. Nothing is sent to any other: that fails with `pane_gone`. */
export class HerdrInstance {
  constructor(
    readonly socket: string,
    readonly birth: string = birthAt(socket),
  ) {}

  async ask<M extends Method>(method: M, params: object = {}): Promise<Result<M>> {
    const { connection, result } = await this.open(method, params, () => {});
    connection.destroy();
    return result;
  }

  /** Resolves once Herdr has agreed. What an event says is never read: old ones may be replayed. */
  async subscribe(types: readonly string[], onEvent: () => void): Promise<Socket> {
    const subscriptions = types.map((type) => ({ type }));
    return (await this.open("events.subscribe", { subscriptions }, onEvent)).connection;
  }

  private open<M extends Method>(
    method: M,
    params: object,
    onMore: () => void,
  ): Promise<{ connection: Socket; result: Result<M> }> {
    return new Promise((resolve, reject) => {
      const request = Buffer.from(encodeRequest(method, params));
      const lines = new LineSplitter(MAX_REPLY_BYTES);
      let stage: "dialling" | "sent" | "answered" = "dialling";
      // Herdr sleeps for 100 ms if the request is not there as it accepts, so nothing comes between dialling and writing.
      if (birthAt(this.socket) !== this.birth) throw paneGone();
      const connection = createConnection(this.socket);
      const written = writeEarly(connection, request);
      const fail = (error: unknown): void => {
        clearTimeout(timer);
        connection.destroy();
        reject(error);
      };
      const timer = setTimeout(() => fail(unsure(`did not answer ${method} in ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
      const guarded = (step: () => void): void => {
        try {
          step();
        } catch (error) {
          fail(error);
        }
      };
      const send = (): void => {
        stage = "sent";
        if (written < request.length) connection.write(request.subarray(written));
      };
      const tooLong = (): RadarError => unsure(`answered ${method} with over 16 MiB`);
      const take = (chunk: Buffer): void => {
        for (const line of lines.push(chunk)) {
          if (stage === "answered") onMore();
          else if (line === null) throw tooLong();
          else {
            resolve({ connection, result: decodeReply(method, line.toString()) });
            stage = "answered";
            clearTimeout(timer);
          }
        }
        if (lines.overflowing) throw tooLong();
      };
      connection.on("connect", () => guarded(send));
      connection.on("data", (chunk: Buffer) => guarded(() => take(chunk)));
      connection.on("error", (error) => {
        if (stage !== "dialling") return;
        const absent = codeOf(error) === "ENOENT" || codeOf(error) === "ECONNREFUSED";
        const refusal = `Herdr takes no connection at ${this.socket} (${codeOf(error)}).`;
        fail(absent ? notRunning(this.socket) : new RadarError("server_unavailable", refusal));
      });
      connection.on("close", () => stage === "answered" || fail(unsure(`hung up without answering ${method}`)));
    });
  }
}

/** Herdr spends a thread on each connection. */
const AT_ONCE = 16;

export async function fewAtOnce<T, R>(items: readonly T[], ask: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let next = 0; next < items.length; next += AT_ONCE)
    results.push(...(await Promise.all(items.slice(next, next + AT_ONCE).map(ask))));
  return results;
}
