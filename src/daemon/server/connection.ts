import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import { messageOf, RadarError } from "../../model/errors.ts";
import { LineSplitter } from "../../protocol/framing.ts";
import { type Decoded, decodeRequest } from "../../protocol/request.ts";
import type { Subscriber } from "../fleet/publisher.ts";
import { logFault } from "../log.ts";

export type Dispatch = (request: Decoded, connection: Connection) => unknown;

/** Past either of these, a connection is not read until its client catches up. */
const MAX_UNSENT_BYTES = 256 * 1024;
const MAX_IN_FLIGHT = 1024;

/** One client. Whatever it does or fails to do, it holds a bounded amount of the daemon's memory. */
export class Connection implements Subscriber {
  /** Aborts when the client has gone. */
  readonly closed: AbortSignal;
  onDrain = (): void => {};
  /** The id of its `radar.subscribe`, which every push carries. */
  subscription: string | null = null;
  private readonly socket: Socket;
  private readonly dispatch: Dispatch;
  private readonly splitter = new LineSplitter();
  private readonly backlog: (Buffer | null)[] = [];
  private inFlight = 0;
  private reading = false;

  constructor(socket: Socket, dispatch: Dispatch) {
    this.socket = socket;
    this.dispatch = dispatch;
    const closing = new AbortController();
    this.closed = closing.signal;
    setMaxListeners(0, this.closed);
    socket.on("data", (chunk: Buffer) => {
      for (const line of this.splitter.push(chunk)) this.backlog.push(line);
      void this.work();
    });
    socket.on("drain", () => {
      this.onDrain();
      void this.work();
    });
    // A client that has only finished sending still gets its replies. An empty write tells it from one that has gone.
    socket.on("end", () => {
      const probe = setInterval(() => socket.write(""), 1000).unref();
      socket.on("close", () => clearInterval(probe)).write("");
      void this.work();
    });
    socket.on("error", () => socket.destroy());
    socket.on("close", () => closing.abort());
  }

  get congested(): boolean {
    return this.socket.writableLength > MAX_UNSENT_BYTES;
  }

  push(json: string): void {
    this.write(`{"id":${JSON.stringify(this.subscription)},"push":${json}}`);
  }

  private async work(): Promise<void> {
    if (this.reading) return;
    this.reading = true;
    this.socket.pause();
    while (this.backlog.length > 0 && !this.congested && this.inFlight < MAX_IN_FLIGHT && !this.closed.aborted) {
      void this.serve(this.backlog.shift() ?? null);
      // Its reply counts before the next is read, and other clients get their turn.
      if (this.backlog.length > 0) await new Promise(setImmediate);
    }
    this.reading = false;
    if (this.backlog.length > 0) return;
    if (!this.socket.readableEnded) this.socket.resume();
    else if (this.inFlight === 0 && this.subscription === null) this.socket.end();
  }

  private async serve(line: Buffer | null): Promise<void> {
    const request = decodeRequest(line);
    if (!request) return;
    this.inFlight++;
    try {
      if ("error" in request) throw request.error;
      const result = await this.dispatch(request, this);
      this.write(JSON.stringify({ id: request.id, result: result ?? {} }));
    } catch (error) {
      if (!(error instanceof RadarError)) logFault("a request failed", error);
      const code = error instanceof RadarError ? error.code : "internal";
      this.write(JSON.stringify({ id: request.id, error: { code, message: messageOf(error) } }));
    } finally {
      this.inFlight--;
      queueMicrotask(() => void this.work());
    }
  }

  private write(line: string): void {
    if (this.socket.writable) this.socket.write(`${line}\n`);
  }
}
