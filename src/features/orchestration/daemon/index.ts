// Lets agents direct agents: the tools, their scope, lineage, and the messages that wake a parent.

import type { Feature } from "../../../daemon/feature.ts";
import type { HandlersFor, Jobs } from "../../../daemon/server/handlers.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import type { Hosts } from "../../hosts/daemon/hosts.ts";
import type { ORCHESTRATION_PARAMS, OrchestrationResults } from "../protocol.ts";
import { Callers } from "./callers.ts";
import { Completions } from "./completions.ts";
import { Family } from "./family.ts";
import { Mail } from "./mail.ts";
import type { Orchestra } from "./orchestra.ts";
import { StatusLine } from "./status-line.ts";
import { controlTools } from "./tools/control.ts";
import { acrossHosts } from "./tools/far.ts";
import { harnessTools } from "./tools/harnesses.ts";
import { readingTools } from "./tools/reading.ts";
import { spawningTools } from "./tools/spawning.ts";
import { trajectoryTools } from "./tools/trajectories.ts";
import { workersMethods } from "./watching.ts";
import { wireTools } from "./wiring.ts";

function followFleet({ jobs: { fleet }, family, mail, completions }: Orchestra): void {
  /** What other rows show of each agent. */
  const shown = new WeakMap<AgentRecord, string>();
  const attend = (key: string): void => {
    const parent = fleet.byId(key);
    if (!parent) return;
    mail.flush(parent);
    completions.updateWaiting(parent);
  };

  const onTouched = (record: AgentRecord): void => {
    const edge = family.edgeOf(record.id);
    if (edge) {
      completions.observe(record, edge);
      attend(edge.parent);
    }
    attend(record.id);
    const now = `${record.name} ${!record.end}`;
    if (shown.get(record) === now) return;
    shown.set(record, now);
    for (const kin of family.kinOf(record.id)) fleet.refresh(kin);
  };

  const onRemoved = ({ id }: AgentRecord): void => {
    const [kin, edge] = [family.kinOf(id), family.edgeOf(id)];
    family.forget(id);
    // A parent that is no agent has no row to refresh.
    if (edge) mail.emit("changed", edge.parent);
    mail.drop(id);
    // Nothing else ever empties the box of an editor that has gone.
    if (edge && !fleet.byId(edge.parent))
      mail.edit(edge.parent, (notices) => notices.filter(({ worker }) => worker !== id));
    for (const record of kin) fleet.refresh(record);
  };

  fleet.follow(onTouched, onRemoved);
}

export function createOrchestration(
  jobs: Jobs,
  hosts: Hosts,
): {
  feature: Feature;
  methods: HandlersFor<typeof ORCHESTRATION_PARAMS, OrchestrationResults>;
} {
  const family = new Family(jobs.db, jobs.fleet, (id) => (jobs.fleet.byId(id) ?? hosts.row(id))?.name);
  const mail = new Mail(jobs);
  const callers = new Callers(jobs, family);
  const orchestra: Orchestra = { jobs, hosts, family, callers, mail, completions: new Completions(jobs, family, mail) };
  const statusLine = new StatusLine(jobs, family);
  followFleet(orchestra);
  // A worker has its parent's variables.
  const { store } = jobs.fleet;
  const ownCensor = store.censorOf;
  store.censorOf = (id) => {
    const parent = family.edgeOf(id)?.parent;
    return ownCensor(id) ?? (parent === undefined ? undefined : store.censorOf(parent));
  };
  const here = { ...readingTools(orchestra), ...controlTools(orchestra) };
  return {
    feature: { row: ({ id }) => family.row(id), start: () => statusLine.drawSoon(), close: () => statusLine.close() },
    methods: {
      ...here,
      ...acrossHosts(orchestra, here),
      ...spawningTools(orchestra),
      ...harnessTools(orchestra),
      ...trajectoryTools(orchestra),
      ...wireTools(orchestra),
      ...workersMethods(orchestra),
    },
  };
}
