// Other machines: their rows in this fleet, and the requests that are theirs to answer.

import type { Call, Feature } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import { RadarError } from "../../../model/errors.ts";
import type { Agent } from "../../../protocol/views.ts";
import { HOSTS } from "../api.ts";
import { LOCAL } from "../model/names.ts";
import { forward, forwardWait, unavailable } from "./forward.ts";
import { Hosts } from "./hosts.ts";
import { hostMethods } from "./methods.ts";
import { checkOneHost, hostNamedIn } from "./qualify.ts";

const LOOK_UP_MS = 5000;

export function createHosts(services: Services): Feature {
  const hosts = new Hosts(services);

  /** An operation is recorded where it ran, so its id is looked for on every host. */
  async function onOperation(call: Call, id: string): Promise<object> {
    const over = new AbortController();
    const timer = setTimeout(() => over.abort(), LOOK_UP_MS);
    const unasked = new Set(hosts.all());
    const holder = await Promise.any(
      hosts.all().map(async (machine) => {
        const asking = {
          ...call,
          method: "radar.op.get",
          declared: services.methods["radar.op.get"],
          connection: { closed: over.signal },
        };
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
    const { declared, params } = call;
    if (declared?.remote !== "by-name" && declared?.remote !== "by-operation") return null;
    const { host, id } = params as { host?: string; id?: string };
    if (host !== undefined && host !== LOCAL) return forward(hosts.find(host), call);
    if (hosts.all().length === 0) return null;
    if (declared.remote === "by-operation" && id !== undefined && !services.operations.store.get(id))
      return onOperation(call, id);
    checkOneHost(call, (name) => !!hosts.lookUp(name));
    const machine = hosts.lookUp(hostNamedIn(call));
    if (!machine) return null;
    const answer = forward(machine, call);
    if (call.method !== "radar.agent.get") return answer;
    return answer.then((found) => ({ agent: hosts.amend((found as { agent: Agent }).agent) }));
  }

  const known = { rows: () => hosts.rows(), row: (name: string) => hosts.row(name) };
  services.provide(HOSTS, {
    ...known,
    hostOf: (name) => hosts.of(name)?.name,
    onSections: (listener) => void hosts.sectionListeners.push(listener),
    names: () => hosts.all().map(({ name }) => name),
    find: (host) => hosts.find(host).view(),
    gather(section, take, publish) {
      const byHost = new Map<string, ReturnType<typeof take>>();
      hosts.sectionListeners.push((host, sections) => {
        if (sections && !sections[section]) return;
        const taken = sections ? take(host, sections[section]) : [];
        if (taken.length > 0) byHost.set(host, taken);
        else if (!byHost.delete(host)) return;
        publish([...byHost.values()].flat());
      });
    },
    onRow: (listener) => void hosts.rowListeners.push(listener),
    amendRows(amend) {
      const earlier = hosts.amend;
      hosts.amend = (row) => amend(earlier(row));
      return (id) => {
        const row = hosts.row(id);
        if (row) services.rows.put(row);
      };
    },
    forward: (host, call) => forward(hosts.find(host), call),
    forwardWait: (host, call) => forwardWait(hosts.find(host), call),
  });
  return {
    route,
    methods: hostMethods(hosts, services.methods),
    remote: {
      ...known,
      reaches(name) {
        const machine = hosts.of(name);
        if (machine && !machine.isCurrent) throw unavailable(machine);
        return !!machine;
      },
    },
    start: () => hosts.start(),
    tick: () => hosts.tick(),
    close: () => hosts.storeChanged(),
  };
}
