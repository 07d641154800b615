import { codeOf } from "../../model/errors.ts";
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

type Waited = Results["radar.agent.wait"];

const STOPPED: Waited["wait"] = {
  outcome: "no_signal",
  state: "unknown",
  reason: null,
  detail: "the daemon is stopped",
};

/** Goes on through a crash, an upgrade, and a stop that is followed by a start, all within one timeout. */
export async function waitForAgent(session: Session, params: Params<"radar.agent.wait">): Promise<Waited> {
  const { timeout_ms, agent: name } = params;
  const began = performance.now();
  const left = (): number | undefined =>
    timeout_ms === undefined ? undefined : Math.max(0, Math.ceil(began + timeout_ms - performance.now()));
  let id: string | undefined;
  for (;;) {
    try {
      // By id, so that the wait follows a rename.
      id ??= (await session.call("radar.agent.get", () => ({ agent: name }))).agent.id;
      const agent = id;
      return await session.call("radar.agent.wait", () => ({ ...params, agent, timeout_ms: left() }));
    } catch (error) {
      if (codeOf(error) !== "daemon_stopped") throw error;
      if (left() === 0) return { wait: { ...STOPPED }, delivery: null };
    }
  }
}
