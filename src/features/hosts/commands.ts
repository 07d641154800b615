// Commands that add and drop other machines.
import { callerVariables } from "../../client/caller.ts";
import { argument, type CommandSet, command, flag, option, rest, usageError } from "../../commands/command.ts";
import { table } from "../../commands/format/agent.ts";
import { age, plural } from "../../model/words.ts";
import { sanitise } from "../../terminal/text.ts";
import { transportVariables } from "./model/transport.ts";
import type { Host } from "./protocol.ts";

const NAME = argument("NAME", "the host's name");

function statusText({ name, identity, version, agents, status }: Host): string {
  return sanitise(
    status === "current"
      ? `${name} is ${identity}, with Radar ${version} and ${plural(agents, "agent")}.`
      : `Radar connects to ${name} when it can.`,
  );
}

const add = command({
  name: "host add",
  summary: "Add another machine's agents, over SSH or through any command",
  example: "devbox me@devbox.example",
  access: "act",
  input: {
    name: argument("NAME", "what to call it; its agents become NAME/agent"),
    destination: rest("DESTINATION", "as for ssh; or, after --, a command that runs its arguments there"),
    prefix: flag("take DESTINATION as such a command, as -- does"),
    radar: option("PATH", "its radar, if its login shell does not find it"),
    noWait: flag("add it even if it cannot be reached now"),
  },
  async run({ name, destination: words, prefix, radar, noWait }, { daemon }) {
    if (words.length === 0)
      throw usageError("Give an SSH destination, or a command after --, such as: -- docker exec -i box");
    if (!prefix && words.length > 1) throw usageError("Give one SSH destination. A command goes after --.");
    const route = prefix ? { command: words } : { destination: words[0] };
    const env = transportVariables(callerVariables());
    const json = await daemon.call("radar.host.add", { name, ...route, radar, env, no_wait: noWait });
    return { json, text: `Added ${json.host.name}. ${statusText(json.host)}` };
  },
});

const list = command({
  name: "host list",
  summary: "List the other machines, and the state of each link",
  access: "read",
  input: {},
  async run(_input, { daemon }) {
    const json = await daemon.call("radar.host.list", {});
    const rows = json.hosts.map((host) => [
      host.name,
      host.status,
      age(Date.now() - Date.parse(host.since)),
      host.agents,
      host.identity,
      host.version,
      host.destination ?? `-- ${host.command?.join(" ")}`,
    ]);
    const problems = json.hosts.flatMap(({ problem }) => (problem ? sanitise(problem.message) : []));
    const text = [table([["NAME", "STATUS", "FOR", "AGENTS", "USER", "RADAR", "VIA"], ...rows]), ...problems].join(
      "\n",
    );
    return {
      json,
      text: rows.length > 0 ? text : 'No other machines. Add one with "radar host add NAME DESTINATION".',
    };
  },
});

const reconnect = command({
  name: "host reconnect",
  summary: "Reconnect to a host now, with this shell's SSH agent",
  example: "devbox",
  access: "act",
  input: { hostName: NAME },
  async run({ hostName: host }, { daemon }) {
    const json = await daemon.call("radar.host.reconnect", { host, env: transportVariables(callerVariables()) });
    return { json, text: statusText(json.host) };
  },
});

const remove = command({
  name: "host remove",
  summary: "Remove a machine; its agents keep running",
  example: "devbox",
  access: "act",
  input: { hostName: NAME },
  async run({ hostName: host }, { daemon }) {
    const json = await daemon.call("radar.host.remove", { host });
    return { json, text: `Removed ${json.host.name}. Its daemon and its agents keep running.` };
  },
});

export const HOSTS: CommandSet = {
  commands: [add, list, reconnect, remove],
  groups: { host: "Other machines, whose agents join this fleet" },
};
