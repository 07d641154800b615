// Other machines: their rows in this fleet, and the requests that are theirs to answer.

import type { Feature } from "../../../daemon/feature.ts";
import type { Call, HandlersOf, Jobs } from "../../../daemon/server/handlers.ts";
import { RadarError } from "../../../model/errors.ts";
import { LOCAL } from "../model/names.ts";
import { forward } from "./forward.ts";
import { Hosts } from "./hosts.ts";
import { hostMethods } from "./methods.ts";
import { hostNamedIn } from "./qualify.ts";

/** These know about hosts themselves, or are the publishers'. */
const NOT_ROUTED = /^(?!radar\.)|^radar\.(host|view|tool|workers)\./;
const LOOK_UP_MS = 5000;

interface HostsJob {
  hosts: Hosts;
  feature: Feature;
  methods: HandlersOf<"host">;
  /** Answers a request that is for another machine. Null for one that is this daemon's. */
  route(call: Call): Promise<unknown> | null;
}

export function createHosts(jobs: Jobs): HostsJob {
  const hosts = new Hosts(jobs);

  /** An operation is recorded where it ran, so its id is looked for on every host. */
  async function onOperation(call: Call, id: string): Promise<object> {
    const over = new AbortController();
    const timer = setTimeout(() => over.abort(), LOOK_UP_MS);
    const unasked = new Set(hosts.all());
    const holder = await Promise.any(
      hosts.all().map(async (machine) => {
        const asking = { ...call, method: "radar.op.get", connection: { closed: over.signal } };
        await forward(machine, asking).catch((error) => {
          if (error.code === "not_found") unasked.delete(machine);
          throw error;
        });
        return machine;
      }),
    ).catch(() => null);
    clearTimeout(timer);
    over.abort();
    if (holder) return forward(holder, call);
    const shown = JSON.stringify(id.slice(0, 80));
    if (unasked.size === 0)
      throw new RadarError("not_found", `There is no operation ${shown} on any host. See "radar op list".`);
    const names = [...unasked].map(({ name }) => name).join(", ");
    throw new RadarError(
      "host_unavailable",
      `The operation ${shown} is not here, and ${names} cannot be asked now. See "radar host list".`,
    );
  }

  function route(call: Call): Promise<unknown> | null {
    const { method, params } = call;
    if (NOT_ROUTED.test(method)) return null;
    const { host, id } = params as { host?: string; id?: string };
    if (host !== undefined && host !== LOCAL) return forward(hosts.find(host), call);
    if (hosts.all().length === 0) return null;
    if (method.startsWith("radar.op.") && id !== undefined && !jobs.operations.store.get(id))
      return onOperation(call, id);
    const machine = hosts.lookUp(hostNamedIn(method, params));
    return machine ? forward(machine, call) : null;
  }

  return {
    hosts,
    route,
    methods: hostMethods(hosts),
    feature: { start: () => hosts.start(), tick: () => hosts.tick(), close: () => hosts.storeChanged() },
  };
}
