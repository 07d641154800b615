import { codeOf } from "../model/errors.ts";
import type { Method, Params, Results } from "../protocol/methods.ts";
import { type Client, requestId } from "./client.ts";
import { type Connection, connect, reconnect } from "./connect.ts";
import { isCutOff, MAX_RESENDS } from "./resend.ts";

/** The daemon, for a program that asks a few things and ends. It connects at the first request. */
export class Daemon {
  /** The machine that its requests act on, where they name none. */
  readonly host: string = "local";
  /** `--host` was given, so listings hold that machine alone. */
  readonly scoped: boolean = false;
  private connection: Promise<Connection> | null = null;
  private closed = false;

  /** `dial` makes the first connection, and `again` each one after a loss. */
  constructor(private readonly dial = (again: boolean): Promise<Connection> => (again ? reconnect() : connect())) {}

  async client(): Promise<Client> {
    this.connection ??= this.dial(false);
    return (await this.connection).client;
  }

  /** Uses a connection that the caller made, so that no daemon is started or replaced. */
  use(connection: Connection): void {
    this.connection = Promise.resolve(connection);
  }

  /**
   * A request cut off by a crash or an upgrade is sent again under the same id, which never acts twice.
   * Params given as a function are made afresh for each try.
   */
  async call<M extends Method>(
    method: M,
    params: Params<M> | (() => Params<M>),
    id = requestId(),
  ): Promise<Results[M]> {
    for (let resends = 0; ; resends++) {
      this.connection ??= this.dial(false);
      const used = this.connection;
      let client: Client | undefined;
      try {
        client = (await used).client;
        return await client.call(method, typeof params === "function" ? params() : params, id);
      } catch (error) {
        if (this.closed) throw error;
        const cutOff = isCutOff(error);
        // No command registers an agent, so here it means a daemon that is stopping.
        if (codeOf(error) === "busy") await client?.closed;
        // A daemon that was stopped, or could not be reached, may be back by the next call.
        if (this.connection === used && (cutOff || !client)) {
          this.connection = cutOff || codeOf(error) === "daemon_stopped" ? this.dial(true) : null;
          this.connection?.catch(() => {});
        }
        if (!cutOff || resends >= MAX_RESENDS) throw error;
      }
    }
  }

  close(): void {
    this.closed = true;
    this.connection?.then(
      ({ client }) => client.close(),
      () => {},
    );
  }
}
