import { setMaxListeners } from "node:events";
import type { Duplex } from "node:stream";
import { RadarError } from "../../model/errors.ts";
import { LineSplitter } from "../../protocol/framing.ts";
import type { Access, Declaration } from "../../protocol/method.ts";
import { type Decoded, decodeRequest } from "../../protocol/request.ts";
import { withWayOut } from "../../system/shortage.ts";
import type { Subscriber } from "../fleet/publisher.ts";
import { logFault } from "../log.ts";
import type { Principal } from "../operations/operations.ts";

export interface Dispatcher {
  methods: Readonly<Record<string, Declaration>>;
  dispatch(request: Decoded, connection: Connection): unknown;
}

/** Past either of these, a connection is not read until its client catches up. */
const MAX_UNSENT_BYTES = 256 * 1024;
const MAX_IN_FLIGHT = 1024;

/** One client, over any stream. Whatever it does or fails to do, it holds a bounded amount of the daemon's memory. */
export class Connection implements Subscriber {
  onDrain = (): void => {};
  /** The id of its `radar.subscribe`, which every push carries. */
  subscription: string | null = null;
  /** Set for a connection that speaks for someone with fewer rights than the user. */
  principal: Principal | null = null;
  private readonly splitter = new LineSplitter();
  private readonly backlog: (Buffer | null)[] = [];
  private inFlight = 0;
  private reading = false;
  private closing: AbortController | null = null;

  constructor(
    private readonly socket: Duplex,
    private readonly dispatcher: Dispatcher,
    /** The most that whoever is at its other end may do. */
    readonly access: Access,
  ) {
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
      if (this.isServed && socket.writableLength === 0) return void socket.destroy();
      const probe = setInterval(() => socket.write(""), 1000).unref();
      socket.on("close", () => clearInterval(probe)).write("");
      void this.work();
    });
    socket.on("error", () => socket.destroy());
    socket.on("close", () => this.closing?.abort());
  }

  /** Aborts when the client has gone. Made on demand, because it costs more than a whole heartbeat. */
  get closed(): AbortSignal {
    if (this.socket.destroyed) return AbortSignal.abort();
    if (!this.closing) {
      this.closing = new AbortController();
      setMaxListeners(0, this.closing.signal);
    }
    return this.closing.signal;
  }

  private get hasRoom(): boolean {
    return !this.congested && this.inFlight < MAX_IN_FLIGHT;
  }

  private get isServed(): boolean {
    return this.backlog.length === 0 && this.inFlight === 0 && this.subscription === null;
  }

  get congested(): boolean {
    return this.socket.writableLength > MAX_UNSENT_BYTES;
  }

  close(): void {
    this.socket.destroy();
  }

  push(json: string): void {
    this.write(`{"id":${JSON.stringify(this.subscription)},"push":${json}}`);
  }

  private async work(): Promise<void> {
    if (this.reading) return;
    this.reading = true;
    if (this.backlog.length > 1) this.socket.pause();
    while (this.backlog.length > 0 && this.hasRoom && !this.socket.destroyed) {
      void this.serve(this.backlog.shift() ?? null);
      // Its reply counts before the next is read, and other clients get their turn.
      if (this.backlog.length > 0) await new Promise(setImmediate);
    }
    this.reading = false;
    if (this.backlog.length > 0) return void this.socket.pause();
    if (!this.socket.readableEnded) this.socket.resume();
    else if (this.isServed) this.socket.end();
  }

  private async serve(line: Buffer | null): Promise<void> {
    const request = decodeRequest(this.dispatcher.methods, line);
    if (!request) return;
    this.inFlight++;
    try {
      if ("error" in request) throw request.error;
      const result = await this.dispatcher.dispatch(request, this);
      this.write(JSON.stringify({ id: request.id, result: result ?? {} }));
    } catch (error) {
      if (!(error instanceof RadarError)) logFault("a request failed", error);
      const code = error instanceof RadarError ? error.code : "internal";
      this.write(JSON.stringify({ id: request.id, error: { code, message: withWayOut(error) } }));
    } finally {
      this.inFlight--;
      if (this.backlog.length > 0 || this.socket.readableEnded) queueMicrotask(() => void this.work());
    }
  }

  private write(line: string): void {
    if (this.socket.writable) this.socket.write(`${line}\n`);
  }
}
