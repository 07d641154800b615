import { setMaxListeners } from "node:events";
import { RadarError } from "../../model/errors.ts";
import type { Declaration } from "../../protocol/method.ts";
import type { Params, Results } from "../../protocol/methods.ts";
import type { Agent } from "../../protocol/views.ts";
import { resolvePaths } from "../../system/paths.ts";
import { type Connection, findDaemon } from "../connect.ts";
import { startDaemon } from "../start-daemon.ts";
import { type Call, type CallOptions, type Commands, commandsOver, type Input } from "./commands.ts";
import { redial, Session, waitForAgent } from "./session.ts";
import { subscribe, type Update } from "./subscription.ts";

export interface ConnectOptions {
  /** With `false`, a daemon that was stopped, or never started, is an error. */
  start?: boolean;
}

export interface Cancellable {
  signal?: AbortSignal;
}

export interface Radar extends Omit<Commands, "agent" | "subscribe"> {
  agent: Omit<Commands["agent"], "wait"> & {
    /** Outlasts the daemon, and follows a rename. With `delivery`, it waits for the turn that this prompt starts. */
    wait(params: Params<"radar.agent.wait">, options?: Cancellable): Promise<Results["radar.agent.wait"]>;
  };
  agents: { list(): Promise<Agent[]> };
  /** Launches an agent, and returns once it has left `starting`. `agent.launch` returns at once. */
  launch(params: Input<"radar.agent.launch">, options?: CallOptions): Promise<Results["radar.agent.launch"]>;
  /** A snapshot and then every change, until the loop is left, `signal` aborts or `close` is called. */
  subscribe(options?: Cancellable): AsyncGenerator<Update, void>;
  /** Any method of the protocol, with its params exactly as given. */
  call: Call;
  /** Ends subscriptions, and rejects requests in flight with `closed`. Until then the process stays alive. */
  close(): void;
}

/** Unlike the command line, a library never replaces an older daemon: its version is some project's, not the user's. */
async function findOrStartDaemon(): Promise<Connection> {
  return (await findDaemon()) ?? startDaemon(resolvePaths(), findDaemon);
}

export async function connectWith(
  methods: Readonly<Record<string, Declaration>>,
  { start = true }: ConnectOptions,
): Promise<Radar> {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const session = new Session(closing.signal, await (start ? findOrStartDaemon() : redial(closing.signal)));
  const call: Call = (method, params, options) => session.call(method, () => params, options?.id);
  const commands = commandsOver(call, methods);

  const wait: Radar["agent"]["wait"] = async (params, { signal } = {}) => {
    if (!signal) return waitForAgent(session, params);
    // Only the end of its connection makes the daemon drop a wait, so this one gets its own.
    const done = new AbortController();
    const own = new Session(AbortSignal.any([closing.signal, signal, done.signal]));
    return waitForAgent(own, params).finally(() => done.abort());
  };

  const launch: Radar["launch"] = async (params, options) => {
    const launched = await commands.agent.launch(params, options);
    const { agent } = await commands.agent.ready({ agent: launched.agent.id });
    const { delivery } = launched.delivery ? (await commands.op.get({ id: launched.delivery.id })).operation : launched;
    return { ...launched, agent, delivery: delivery ?? launched.delivery };
  };

  return {
    ...commands,
    agent: { ...commands.agent, wait },
    agents: { list: async () => (await commands.snapshot()).agents },
    launch,
    subscribe: ({ signal } = {}) => subscribe(signal ? AbortSignal.any([closing.signal, signal]) : closing.signal),
    call,
    close: () =>
      closing.abort(new RadarError("closed", "This connection to Radar was closed. Call connect() for another.")),
  };
}
