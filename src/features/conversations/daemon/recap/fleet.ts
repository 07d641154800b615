// The recap of every agent, here and on the other hosts.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Call } from "../../../../daemon/feature.ts";
import { iso } from "../../../../daemon/fleet/handles.ts";
import type { Services } from "../../../../daemon/services.ts";
import type { Diff } from "../../../../model/diff.ts";
import { messageOf } from "../../../../model/errors.ts";
import { BY_URGENCY, shownState } from "../../../../model/state.ts";
import { plural } from "../../../../model/words.ts";
import type { Params } from "../../../../protocol/methods.ts";
import { HOSTS } from "../../../hosts/api.ts";
import { WORKTREES } from "../../../worktrees/api.ts";
import type { AgentRecap, Recap } from "../../model/recap.ts";
import { itemsSince } from "../../model/recap-backlog.ts";
import { recapAgent } from "./agent.ts";
import type { WaitLog } from "./wait-log.ts";

/** Only the list of files is used, and this much of a patch goes with some 300 of them. */
const PATCH_BYTES = 128 << 10;
/** One machine's answer must fit a line of 8 MiB. */
const MAX_BYTES = 6 << 20;

const rank = (agent: Parameters<typeof shownState>[0]): number => BY_URGENCY.indexOf(shownState(agent));

async function recapHere(services: Services, waits: WaitLog, since: number, closed: AbortSignal): Promise<Recap> {
  const diffs = new Map<string, Promise<Diff>>();
  function diffOf(name: string, root: string): Promise<Diff> {
    const diff =
      diffs.get(root) ??
      services
        .use(WORKTREES)
        .diffOf(name, root, PATCH_BYTES)
        .then((whole) => ({ ...whole, patch: "" }));
    diffs.set(root, diff);
    return diff;
  }
  const agents: AgentRecap[] = [];
  const records = services.fleet.all().sort((a, b) => rank(a) - rank(b) || b.since - a.since);
  let [bytes, quiet] = [0, 0];
  for (const record of records) {
    if (closed.aborted || bytes > MAX_BYTES) break;
    await nextTurn();
    const recap =
      services.fleet.byId(record.id) && (await recapAgent({ services, waits, since, closed, diffOf }, record));
    if (recap) agents.push(recap);
    else quiet++;
    bytes += recap ? Buffer.byteLength(JSON.stringify(recap)) : 0;
  }
  const left = records.length - agents.length - quiet;
  const problems =
    left > 0 ? [`The recap is full, and leaves out ${plural(left, "agent")}. Ask for a shorter time.`] : [];
  const backlog = itemsSince((await services.call("radar.backlog.list", {})).items, since);
  return { since: iso(since), agents, backlog, quiet, problems };
}

export async function recapFleet(
  services: Services,
  waits: WaitLog,
  { since, local }: Params<"radar.recap">,
  call: Call,
): Promise<Recap> {
  const hosts = services.use(HOSTS);
  const ask = (host: string): Promise<Recap> =>
    hosts.forward(host, { ...call, params: { since, local: true } }).then(
      (answer) => (answer as { recap: Recap }).recap,
      (error) => ({ since: "", agents: [], quiet: 0, problems: [`${host} is left out. ${messageOf(error)}`] }),
    );
  const others = local ? [] : hosts.names();
  const all = await Promise.all([recapHere(services, waits, since, call.connection.closed), ...others.map(ask)]);
  const backlog = all.flatMap((one) => one.backlog ?? []);
  return {
    since: iso(since),
    ...(backlog.length > 0 && { backlog }),
    agents: all.flatMap(({ agents }) => agents).sort((a, b) => rank(a) - rank(b)),
    quiet: all.reduce((sum, { quiet }) => sum + quiet, 0),
    problems: all.flatMap(({ problems }) => problems),
  };
}
