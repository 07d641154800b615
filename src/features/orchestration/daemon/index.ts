// Lets agents direct agents: the tools, their scope, lineage, and the messages that wake a parent.

import type { Feature } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { HOSTS } from "../../hosts/api.ts";
import { isRemoteKey } from "../model/scope.ts";
import { Callers } from "./callers.ts";
import { Completions } from "./completions.ts";
import { Family } from "./family.ts";
import { Mail } from "./mail.ts";
import type { OrchestrationParts } from "./parts.ts";
import { passFamily } from "./pass-family.ts";
import { RemoteWorkers } from "./remote-workers.ts";
import { reportMethods } from "./reports.ts";
import { statusLine } from "./status-line.ts";
import { backlogTools } from "./tools/backlog.ts";
import { controlTools } from "./tools/control.ts";
import { harnessTools } from "./tools/harnesses.ts";
import { readingTools } from "./tools/reading.ts";
import { acrossHosts } from "./tools/remote.ts";
import { spawningTools } from "./tools/spawning.ts";
import { trajectoryTools } from "./tools/trajectories.ts";
import { workersMethods } from "./watching.ts";
import { toolWiring } from "./wiring.ts";

function followFleet({ services: { fleet }, family, mail, completions, remoteWorkers }: OrchestrationParts): void {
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
    remoteWorkers.parentChanged(record.id);
    const now = `${record.name} ${!record.end}`;
    if (shown.get(record) === now) return;
    shown.set(record, now);
    for (const relative of family.relativesOf(record.id)) fleet.refresh(relative);
  };

  const onRemoved = ({ id }: AgentRecord): void => {
    const [relatives, edge] = [family.relativesOf(id), family.edgeOf(id)];
    family.forget(id);
    // A parent that is no agent has no row to refresh.
    if (edge) mail.emit("changed", edge.parent);
    mail.drop(id);
    remoteWorkers.parentChanged(id);
    // Nothing else ever empties the box of an editor that has gone.
    if (edge && !fleet.byId(edge.parent) && !isRemoteKey(edge.parent))
      mail.edit(edge.parent, (notices) => notices.filter(({ worker }) => worker !== id));
    for (const record of relatives) fleet.refresh(record);
  };

  fleet.follow(onTouched, onRemoved);
  // A parent that is no agent has taken its workers' results.
  mail.on("changed", (parent) => {
    if (isRemoteKey(parent)) return;
    for (const worker of family.workersOf(parent)) if (completions.hasReported(worker)) fleet.refresh(worker);
  });
}

export function createOrchestration(services: Services): Feature {
  const hosts = services.use(HOSTS);
  const mail = new Mail(services);
  const remoteWorkers = new RemoteWorkers(services, hosts, mail);
  const family = new Family(
    services.db,
    services.fleet,
    (id) => (services.fleet.byId(id) ?? hosts.row(id))?.name,
    (key) => remoteWorkers.of(key).flatMap(({ seen }) => seen ?? []),
  );
  const callers = new Callers(services, family);
  const completions = new Completions(services, family, mail);
  const parts: OrchestrationParts = { services, hosts, family, callers, mail, completions, remoteWorkers };
  const status = statusLine(services, family);
  followFleet(parts);
  const here = { ...readingTools(parts), ...controlTools(parts) };
  const [wiring, spawning] = [toolWiring(parts), spawningTools(parts)];
  return {
    ...wiring,
    ...status,
    async start() {
      remoteWorkers.start();
      await status.start?.();
    },
    methods: {
      ...here,
      ...acrossHosts(parts, here),
      ...spawning.methods,
      ...harnessTools(parts),
      ...backlogTools(parts),
      ...trajectoryTools(parts),
      ...wiring.methods,
      ...workersMethods(parts),
      ...reportMethods(parts),
    },
    prepare(params, launch) {
      const steps = [spawning.onRecorded(params), wiring.equip(params, launch)];
      return { onRecorded: (record) => steps.map((step) => step?.(record)) };
    },
    carry: ({ from, to, how }) => void (how === "handoff" && passFamily(parts, from, to)),
    row: (record) => ({ ...family.row(record.id), ...(completions.hasReported(record) && { reported: true }) }),
    rowNames: { parent: true, lineage: { parent: true, workers: { name: true }, granted: "list" } },
    // A worker has its parent's variables.
    censorOf(id) {
      const parent = family.spawnerOf(id);
      return parent === undefined ? undefined : services.fleet.store.censorOf(parent);
    },
  };
}
