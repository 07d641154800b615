// The tools, for agents of other machines. Whether the caller may is decided here, and the host's own tool does the rest.
import type { Call } from "../../../../daemon/feature.ts";
import { statusOf } from "../../../../model/status.ts";
import type { Results } from "../../../../protocol/methods.ts";
import { checkControl } from "../../model/scope.ts";
import type { Origin, Said, Standing } from "../../protocol.ts";
import type { OrchestrationParts, Tools } from "../parts.ts";
import { RESULT_LENGTH } from "./reading.ts";

type AboutAgents = Tools<"read_agent" | "wait_agent" | "prompt_agent" | "interrupt_agent" | "stop_agent">;
type Waited = Results["radar.tool.wait_agent"];

/** A token or a pid of this machine would mean nothing there, or something else. */
const vouchedFor = (call: Call, params: object): Call => ({
  ...call,
  params: { ...params, from: { grant_all: true } },
});

function within<T extends Said>(said: T, length: number): T {
  if (said.text.length <= length) return said;
  if (said.source === "screen") return { ...said, text: said.text.slice(-length) };
  return { ...said, text: said.text.slice(0, length), next_offset: length };
}

export function acrossHosts({ callers, hosts }: OrchestrationParts, here: AboutAgents): AboutAgents {
  function onOne<P extends { from?: Origin; agent_id: string }, R>(
    needed: "read" | "write",
    local: (params: P, call: Call) => R | Promise<R>,
  ): (params: P, call: Call) => R | Promise<R> {
    return (params, call) => {
      const { from, agent_id: name } = params;
      const host = hosts.hostOf(name);
      if (!host) return local(params, call);
      const caller = callers.admit(from, needed);
      // By id, so that the agent that was allowed is the one acted on.
      const id = hosts.row(name)?.id ?? name;
      if (needed === "write") checkControl(caller, { id, name, parent: null });
      return hosts.forward(host, vouchedFor(call, { ...params, agent_id: id })) as Promise<R>;
    };
  }

  function lastSeen(name: string): Standing {
    const row = hosts.row(name);
    if (row && !row.stale) return { agent_id: row.name, status: statusOf(row), detail: row.detail };
    return { agent_id: name, status: "unknown", detail: "its machine is not connected" };
  }

  const wait: AboutAgents["radar.tool.wait_agent"] = async (params, call) => {
    const groups = new Map<string | undefined, string[]>();
    for (const name of params.agent_ids ?? [])
      groups.set(hosts.hostOf(name), [...(groups.get(hosts.hostOf(name)) ?? []), name]);
    if (![...groups.keys()].some(Boolean)) return here["radar.tool.wait_agent"](params, call);
    callers.admit(params.from, "read");
    const over = new AbortController();
    const connection = { closed: AbortSignal.any([over.signal, call.connection.closed]) };
    const waitOn = async ([host, agent_ids]: [string | undefined, string[]]): Promise<Waited> => {
      const [part, asking] = [
        { ...params, agent_ids },
        { ...call, connection },
      ];
      const waited = (await (host
        ? hosts.forwardWait(host, vouchedFor(asking, part))
        : here["radar.tool.wait_agent"](part, asking))) as Waited | null;
      if (params.mode === "any" && waited?.outcome === "reached") over.abort();
      return waited ?? { outcome: "timeout", agents: [], pending: agent_ids.map(lastSeen) };
    };
    const parts = await Promise.all([...groups].map(waitOn)).finally(() => over.abort());
    const reached = parts.filter(({ outcome }) => outcome === "reached").length;
    const agents = parts.flatMap((part) => part.agents);
    return {
      outcome: reached >= (params.mode === "any" ? 1 : parts.length) ? "reached" : "timeout",
      agents: agents.map((one) => within(one, Math.floor(RESULT_LENGTH / agents.length))),
      pending: parts.flatMap((part) => part.pending),
    };
  };

  return {
    "radar.tool.wait_agent": wait,
    "radar.tool.read_agent": onOne("read", here["radar.tool.read_agent"]),
    "radar.tool.prompt_agent": onOne("write", here["radar.tool.prompt_agent"]),
    "radar.tool.interrupt_agent": onOne("write", here["radar.tool.interrupt_agent"]),
    "radar.tool.stop_agent": onOne("write", here["radar.tool.stop_agent"]),
  };
}
