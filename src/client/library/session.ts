import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, RadarError } from "../../model/errors.ts";
import type { Method, Params, Results } from "../../protocol/methods.ts";
import { type Client, requestId } from "../client.ts";
import { type Connection, findDaemon, reconnect } from "../connect.ts";

const MAX_RESENDS = 20;
const BUSY_PAUSE_MS = 500;

/** Starts a daemon that crashed, never one that the user stopped. */
export async function redial(signal: AbortSignal): Promise<Connection> {
  return (await findDaemon()) ?? reconnect(signal);
}

export function closedError(): RadarError {
  return new RadarError("closed", "This connection to Radar was closed. Call connect() for another.");
}

/** Requests for a program that may outlive many daemons. No failure is remembered: the next call dials again. */
export class Session {
  private readonly ended: AbortSignal;
  private current: Promise<Client> | null = null;

  /** Once `ended` aborts, every request rejects with its reason. */
  constructor(ended: AbortSignal, first?: Connection) {
    this.ended = ended;
    if (first) this.current = Promise.resolve(this.adopt(first));
  }

  /** A request that was cut off is sent again under the same id, which never acts twice. */
  async call<M extends Method>(method: M, params: () => Params<M>, id = requestId()): Promise<Results[M]> {
    for (let resends = 0; ; resends++) {
      this.ended.throwIfAborted();
      const client = await this.client();
      try {
        return await client.call(method, params(), id);
      } catch (error) {
        this.ended.throwIfAborted();
        const cutOff = codeOf(error) === "disconnected" || codeOf(error) === "busy";
        if (!cutOff || resends >= MAX_RESENDS) throw error;
        // `busy` comes from a daemon that is stopping, but also from one whose registry is full.
        await Promise.race([client.closed, sleep(BUSY_PAUSE_MS, undefined, { ref: false })]);
      }
    }
  }

  private client(): Promise<Client> {
    this.current ??= redial(this.ended).then(
      (connection) => this.adopt(connection),
      (error) => {
        this.current = null;
        throw error;
      },
    );
    return this.current;
  }

  private adopt({ client }: Connection): Client {
    const close = (): void => client.close();
    if (this.ended.aborted) close();
    this.ended.addEventListener("abort", close);
    void client.closed.then(() => {
      this.ended.removeEventListener("abort", close);
      this.current = null;
    });
    return client;
  }
}
