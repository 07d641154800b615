// `spawn_agent` with a host. The limits are checked here, and that host's own tool does the rest.
import type { Call } from "../../../../daemon/feature.ts";
import { codeOf, RadarError } from "../../../../model/errors.ts";
import type { Params, Results } from "../../../../protocol/methods.ts";
import { BUDGETS } from "../../../budgets/api.ts";
import type { Caller } from "../callers.ts";
import type { OrchestrationParts } from "../parts.ts";
import type { RemoteWorker } from "../remote-workers.ts";
import { howItIsHeard } from "./control.ts";

type Spawn = "radar.tool.spawn_agent";

const NOT_BEGUN = ["host_unavailable", "bad_params"];

/** No budget counts what is spent on another machine. */
export function checkBudget({ services }: OrchestrationParts, { record }: Caller): void {
  if (!record || !services.use(BUDGETS).covers(record)) return;
  throw new RadarError(
    "forbidden",
    `${record.name} is under a budget, which cannot count what another machine spends. Give the work to a worker on this machine.`,
  );
}

/** The request as its worker's host takes it. A token or a pid of this machine would mean nothing there. */
export const asParent = ({ key, depth }: RemoteWorker, call: Call, params: object): Call => ({
  ...call,
  params: { ...params, from: { parent: { key, depth: depth - 1 } } },
});

/** `reserve` throws if the caller may have no more workers. */
export async function spawnOn(
  parts: OrchestrationParts,
  caller: Caller,
  params: Params<Spawn> & { host: string },
  call: Call,
  reserve: () => void,
): Promise<Results[Spawn]> {
  const { services, hosts, remoteWorkers, mail, completions } = parts;
  const { name: host, older } = hosts.find(params.host);
  const earlier = remoteWorkers.byRequest(call.id);
  if (earlier && (earlier.host !== host || earlier.parent !== caller.key))
    throw new RadarError("request_id_reused", "That request id was already used for another worker. Choose a new id.");
  if (!earlier) {
    checkBudget(parts, caller);
    if (older)
      throw new RadarError("radar_mismatched", `${host} has an older Radar. Ask the user to update it, or spawn here.`);
    reserve();
  }
  const worker =
    earlier ?? remoteWorkers.expect({ request: call.id, host, parent: caller.key, depth: caller.depth + 1 });
  const release = mail.hold(caller.key, () => (worker.seen ? [worker.seen.id] : []));
  /** The result says as much. */
  async function settle(): Promise<boolean> {
    if (!(await remoteWorkers.catchUp(worker))) return false;
    const id = worker.seen?.id ?? "";
    const seen = (["block", "end"] as const).map((about) => ({ worker: id, about }));
    if (!call.connection.closed.aborted) completions.collect(caller.key, seen);
    return true;
  }
  try {
    const sent = asParent(worker, call, { ...params, cwd: params.cwd || "~" });
    const result = (await hosts.forward(host, sent)) as Results[Spawn];
    // What came after the result is still news.
    if (result.status === "blocked") await settle();
    else await remoteWorkers.catchUp(worker);
    const heard = params.prompt === undefined ? [] : howItIsHeard(services, caller, true);
    return { ...result, notes: [...result.notes, ...heard] };
  } catch (error) {
    if (codeOf(error) === "outcome_unknown")
      throw new RadarError(
        "outcome_unknown",
        `${host} did not say whether the worker started. If it did, it is yours, and list_agents shows it once ${host} is back. Do not spawn it again.`,
      );
    const isKnown = NOT_BEGUN.includes(codeOf(error) ?? "") ? !earlier : await settle();
    if (isKnown && !worker.seen) remoteWorkers.drop(worker);
    throw error;
  } finally {
    release();
  }
}
