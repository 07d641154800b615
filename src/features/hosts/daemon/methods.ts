import type { Call, HandlersOf } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import { RadarError, relayedError } from "../../../model/errors.ts";
import { checkHostName, MAX_HOSTS } from "../model/names.ts";
import { checkRoute, type Route, transportVariables } from "../model/transport.ts";
import type { RunOutput } from "../protocol.ts";
import { forward, reach } from "./forward.ts";
import type { Hosts } from "./hosts.ts";
import { cutOff } from "./link.ts";
import type { Machine } from "./machine.ts";

const routeText = ({ destination, command, radar }: Route): string => JSON.stringify([destination, command, radar]);

async function tryNow(machine: Machine, { connection }: Call): Promise<void> {
  machine.connect(true);
  await machine.until(() => !machine.isTrying, connection.closed);
  if (machine.isCurrent) return;
  const { code = "cancelled", message = `Connecting to ${machine.name} was given up.` } = machine.problem ?? {};
  throw relayedError(code, message);
}

export function hostMethods(hosts: Hosts, methods: Services["methods"]): HandlersOf<"host"> {
  function admit(route: Route): Machine {
    const known = hosts.lookUp(route.name);
    if (known && routeText(known.record) === routeText(route)) return known;
    if (known)
      throw new RadarError(
        "name_taken",
        `There is a host ${known.name} already. "radar host remove ${known.name}" frees the name.`,
      );
    if (hosts.all().length >= MAX_HOSTS)
      throw new RadarError("too_many_hosts", `Radar follows up to ${MAX_HOSTS} hosts. Remove one first.`);
    return hosts.open({ ...route, variables: {}, identity: null, home: null, version: null });
  }

  function overLink(host: string, call: Call): Promise<object> {
    const { link, name } = hosts.find(host);
    return link?.greeting ? link.ask(call) : Promise.reject(cutOff(name));
  }

  return {
    "radar.host.add": async ({ name, destination = null, command = null, radar = null, env = {}, no_wait }, call) => {
      const route = { name: checkHostName(name), destination, command, radar };
      checkRoute(route);
      const machine = admit(route);
      machine.record.variables = transportVariables(env);
      try {
        if (no_wait && !machine.link) machine.connect(true);
        else if (!no_wait && !machine.isCurrent) await tryNow(machine, call);
        hosts.keep(machine);
      } catch (error) {
        if (!hosts.isKept(machine)) hosts.remove(machine);
        throw error;
      }
      return { host: machine.view() };
    },
    "radar.host.list": () => ({ hosts: hosts.views() }),
    "radar.host.remove": ({ host: name }) => {
      const machine = hosts.find(name);
      const host = machine.view();
      hosts.remove(machine);
      return { host };
    },
    "radar.host.reconnect": async ({ host, env = {} }, call) => {
      const machine = hosts.find(host);
      const { SSH_AUTH_SOCK } = transportVariables(env);
      if (SSH_AUTH_SOCK) Object.assign(machine.record.variables, { SSH_AUTH_SOCK });
      await tryNow(machine, call);
      return { host: machine.view() };
    },
    "radar.host.call": ({ host, method, params }, call) => {
      const declared = Object.hasOwn(methods, method) ? methods[method] : undefined;
      if (declared?.remote === "never") throw new RadarError("refused", `${method} cannot be sent to another host.`);
      return forward(hosts.find(host), { ...call, method, params, declared });
    },
    "radar.host.run": async ({ host }, call) => {
      const machine = hosts.find(host);
      await reach(machine, () => machine.isLinked, call);
      return overLink(host, call);
    },
    "radar.host.read": ({ host }, call) => overLink(host, call) as Promise<RunOutput>,
    "radar.host.write": ({ host }, call) => overLink(host, call),
  };
}
