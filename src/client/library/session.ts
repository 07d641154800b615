import type { Method, Params, Results } from "../../protocol/methods.ts";
import { type Client, requestId } from "../client.ts";
import { type Connection, findDaemon, reconnect } from "../connect.ts";
import { closesSoon, isCutOff, MAX_RESENDS } from "../resend.ts";

/** Starts a daemon that crashed, never one that the user stopped. */
export async function redial(signal: AbortSignal): Promise<Connection> {
  return (await findDaemon()) ?? reconnect(signal);
}

/** Requests for a program that may outlive many daemons. No failure is remembered: the next call dials again. */
export class Session {
  private current: Promise<Client> | null = null;

  /** Once `ended` aborts, every request rejects with its reason. */
  constructor(
    private readonly ended: AbortSignal,
    first?: Connection,
  ) {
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
        if (!isCutOff(error) || resends >= MAX_RESENDS) throw error;
        await closesSoon(client);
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
