// The tools, for agents of other machines. Whether the caller may is decided here, and the host's own tool does the rest.
import type { Call } from "../../../../daemon/feature.ts";
import { statusOf } from "../../../../model/status.ts";
import type { Params, Results } from "../../../../protocol/methods.ts";
import { isInterruption, type Notice } from "../../model/notices.ts";
import { checkControl } from "../../model/scope.ts";
import type { Origin, Said, Standing } from "../../protocol.ts";
import type { Caller } from "../callers.ts";
import type { OrchestrationParts, Tools } from "../parts.ts";
import type { RemoteWorker } from "../remote-workers.ts";
import { howItIsHeard } from "./control.ts";
import { RESULT_LENGTH } from "./reading.ts";
import { asParent, checkBudget } from "./remote-spawn.ts";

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

export function acrossHosts(orchestration: OrchestrationParts, here: AboutAgents): AboutAgents {
  const { services, callers, hosts, family, mail, completions, remoteWorkers } = orchestration;

  /** The caller has seen these for itself, and needs no message. */
  async function collect(worker: RemoteWorker, isSeen: (notice: Notice) => boolean, call: Call): Promise<void> {
    await remoteWorkers.catchUp(worker);
    const seen = mail.noticesFor(worker.parent).filter((notice) => notice.worker === worker.seen?.id && isSeen(notice));
    // A caller that gave up never sees the result, and is still owed its messages.
    if (!call.connection.closed.aborted) completions.collect(worker.parent, seen);
  }

  /** For a worker of the caller's own, as the tool would for one on this machine. */
  async function direct(caller: Caller, worker: RemoteWorker, params: object, call: Call): Promise<object> {
    const isPrompt = call.method === "radar.tool.prompt_agent";
    if (isPrompt) checkBudget(orchestration, caller);
    const release = mail.hold(caller.key, [worker.seen?.id ?? ""]);
    try {
      const result = (await hosts.forward(worker.host, asParent(worker, call, params))) as { notes?: string[] };
      const isSeen = (notice: Notice): boolean =>
        call.method === "radar.tool.stop_agent"
          ? notice.about === "end" || notice.about === "prompt"
          : !isPrompt && isInterruption(notice);
      await collect(worker, isSeen, call);
      return isPrompt
        ? { ...result, notes: [...(result.notes ?? []), ...howItIsHeard(services, caller, true)] }
        : result;
    } finally {
      release();
    }
  }

  /** What a wait that names nobody is for, if any of that is on another machine. */
  function unfinished({ key }: Caller): string[] {
    const unheard = mail.noticesFor(key).map(({ worker }) => worker);
    const away = family.remoteWorkersOf(key).filter(({ id, busy }) => busy || unheard.includes(id));
    const near = family.workersOf(key).filter((worker) => completions.isBusy(worker) || unheard.includes(worker.id));
    return away.length > 0 ? [...near, ...away].map(({ name }) => name) : [];
  }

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
      const own = needed === "write" && remoteWorkers.find(caller.key, id);
      if (own) return direct(caller, own, { ...params, agent_id: id }, call) as Promise<R>;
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
    const caller = callers.admit(params.from, "read");
    const names = params.agent_ids?.length ? params.agent_ids : unfinished(caller);
    for (const name of names) groups.set(hosts.hostOf(name), [...(groups.get(hosts.hostOf(name)) ?? []), name]);
    if (![...groups.keys()].some(Boolean)) return here["radar.tool.wait_agent"](params, call);
    const own = names.flatMap((name) => remoteWorkers.find(caller.key, name) ?? []);
    const release = mail.hold(
      caller.key,
      own.flatMap(({ seen }) => seen?.id ?? []),
    );
    try {
      const waited = await waitAcross(groups, params, call);
      const resting = own.filter(({ seen }) => waited.agents.some(({ agent_id }) => agent_id === seen?.name));
      await Promise.all(resting.map((worker) => collect(worker, () => true, call)));
      return waited;
    } finally {
      release();
    }
  };

  async function waitAcross(
    groups: Map<string | undefined, string[]>,
    params: Params<"radar.tool.wait_agent">,
    call: Call,
  ): Promise<Waited> {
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
  }

  return {
    "radar.tool.wait_agent": wait,
    "radar.tool.read_agent": onOne("read", here["radar.tool.read_agent"]),
    "radar.tool.prompt_agent": onOne("write", here["radar.tool.prompt_agent"]),
    "radar.tool.interrupt_agent": onOne("write", here["radar.tool.interrupt_agent"]),
    "radar.tool.stop_agent": onOne("write", here["radar.tool.stop_agent"]),
  };
}
