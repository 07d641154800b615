import { createConnection, type Socket } from "node:net";
import { RadarError, relayedError } from "../model/errors.ts";
import { attempt } from "../model/values.ts";
import { ENVELOPE_VERSION, LineSplitter, MAX_LINE_BYTES } from "../protocol/framing.ts";
import type { Method, Params, Results } from "../protocol/methods.ts";
import type { Sender } from "../protocol/request.ts";
import type { Push } from "../protocol/views.ts";
import { RUN_VARIABLE } from "../system/environment.ts";

interface Message {
  id: string;
  result?: unknown;
  error?: { code: string; message: string };
  push?: Push;
}

export interface Pending {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** A version 4 UUID. Request ids need to be unique, not secret, and `node:crypto` is slow to load. */
export function requestId(): string {
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => Math.floor(Math.random() * 16).toString(16));
}

const ownSender = (): Sender => ({ token: process.env[RUN_VARIABLE] || undefined, pid: process.pid });

export const stillUnanswered = (id: string): RadarError =>
  new RadarError("in_flight", `The request ${id} is still unanswered. Wait for it, or use a new id.`);

function disconnected(): RadarError {
  return new RadarError("disconnected", 'The daemon went away before it answered. See "radar daemon status".');
}

/** One connection to the daemon. Requests may overlap. */
export class Client {
  /** Settles when the connection has ended, for whatever reason. */
  readonly closed: Promise<void>;
  private readonly pending = new Map<string, Pending>();
  private onPush: ((push: Push) => void) | undefined;

  static dial(path: string): Promise<Client> {
    return new Promise((resolve, reject) => {
      const socket = createConnection(path, () => resolve(new Client(socket)));
      socket.on("error", reject);
    });
  }

  private constructor(private readonly socket: Socket) {
    const lines = new LineSplitter(Number.POSITIVE_INFINITY);
    socket.on("data", (chunk: Buffer) => {
      for (const line of lines.push(chunk)) this.receive(JSON.parse(String(line)) as Message);
    });
    this.closed = new Promise((resolve) => {
      socket.on("close", () => {
        for (const request of this.pending.values()) request.reject(disconnected());
        this.pending.clear();
        resolve();
      });
    });
  }

  /** `id` keys the operation: a change sent again under the same id is answered, not repeated. */
  call<M extends Method>(method: M, params: Params<M>, id = requestId(), from = ownSender()): Promise<Results[M]> {
    return new Promise((resolve, reject) => {
      if (this.socket.destroyed) return reject(disconnected());
      if (this.pending.has(id)) return reject(stillUnanswered(id));
      const line = attempt(() => JSON.stringify({ version: ENVELOPE_VERSION, id, method, params, from }));
      if (line === null)
        return reject(
          new RadarError("bad_params", "The params are nested too deeply, or are not JSON. Send plain values."),
        );
      if (Buffer.byteLength(line) > MAX_LINE_BYTES) {
        return reject(new RadarError("too_large", "The request is over 8 MiB. Send less at once."));
      }
      this.pending.set(id, { resolve: resolve as Pending["resolve"], reject });
      this.socket.write(`${line}\n`);
    });
  }

  async subscribe(onPush: (push: Push) => void): Promise<void> {
    this.onPush = onPush;
    await this.call("radar.subscribe", {});
  }

  /** Stops and resumes reading, for a consumer that is slower than the daemon. */
  setPaused(paused: boolean): void {
    if (paused) this.socket.pause();
    else this.socket.resume();
  }

  close(): void {
    this.socket.destroy();
  }

  private receive({ id, result, error, push }: Message): void {
    if (push) {
      this.onPush?.(push);
      return;
    }
    const request = this.pending.get(id);
    this.pending.delete(id);
    if (error) request?.reject(relayedError(error.code, error.message));
    else request?.resolve(result);
  }
}
