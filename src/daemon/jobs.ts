// Wires the daemon's jobs together.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { TaskBus } from "../features/registry/daemon/bus.ts";
import { Joiner } from "../features/registry/daemon/joiner.ts";
import { OwnerRequests } from "../features/registry/daemon/owner-requests.ts";
import { Registry } from "../features/registry/daemon/registry.ts";
import { Spawns } from "../features/registry/daemon/spawns.ts";
import { RegistryStore } from "../features/registry/daemon/store.ts";
import type { AgentRecord } from "../model/agent.ts";
import { censorWords } from "../model/censor.ts";
import { RadarError } from "../model/errors.ts";
import { hasDefaultName } from "../model/names.ts";
import { AgentStore } from "../store/agents.ts";
import type { Db } from "../store/database.ts";
import { OperationStore } from "../store/operations.ts";
import { ensurePrivateFolder, listFolder, socketFolder } from "../system/files.ts";
import type { Paths } from "../system/paths.ts";
import { currentPlatform } from "../system/processes/platform.ts";
import type { Core } from "./core.ts";
import { Dialogs } from "./delivery/dialogs.ts";
import { PromptQueue } from "./delivery/queue.ts";
import type { Feature } from "./feature.ts";
import { Fleet } from "./fleet/fleet.ts";
import { Publisher } from "./fleet/publisher.ts";
import { Roster } from "./fleet/roster.ts";
import { agentView, sessionIdOf } from "./fleet/views.ts";
import { Closer } from "./lifecycle/closer.ts";
import { Lanes } from "./lifecycle/lanes.ts";
import { Launcher } from "./lifecycle/launcher.ts";
import { Operations } from "./lifecycle/operations.ts";
import { Places } from "./lifecycle/places.ts";
import { Starter } from "./lifecycle/starter.ts";
import { Stopper } from "./lifecycle/stopper.ts";
import { Viewing } from "./lifecycle/viewing.ts";
import { Observer } from "./observe/observer.ts";
import { ProcessReports } from "./processes/reports.ts";
import type { Jobs } from "./server/handlers.ts";
import { Settings } from "./settings.ts";

export function createJobs(paths: Paths, db: Db, tmux: string, call: Jobs["call"]): Jobs {
  const scratch = (): string => {
    const folder = socketFolder(paths);
    ensurePrivateFolder(folder);
    return folder;
  };
  const settings = new Settings(paths.configFile);
  const fleet = new Fleet(new AgentStore(db));
  new Roster(paths.stateDir, db, fleet.store).keep(fleet);
  const onProblem = (message: string): void => void settings.problems.push(message);
  const observer = new Observer(fleet, settings, {
    paths,
    platform: currentPlatform(),
    store: fleet.store,
    tmux,
    scratch,
    onProblem,
  });
  const lanes = new Lanes();
  const core: Core = {
    paths,
    settings,
    fleet,
    observer,
    lanes,
    scratch,
    operations: new Operations(new OperationStore(db), (id) => fleet.store.censorOf(id)),
  };

  const queue = new PromptQueue(core);
  const launcher = new Launcher(core);
  const stopper = new Stopper(core);
  const places = new Places(core);
  const starter = new Starter(core, launcher, stopper);
  const stop = async (record: AgentRecord, graceMs?: number): Promise<void> => {
    stopper.check(record);
    const keeper = starter.keeperOf(record);
    const cancel = (): void => queue.cancelAll(record, "stopped", `${record.name} was stopped.`);
    keeper?.hold();
    cancel();
    return lanes.run(record.id, async () => {
      // A start may have been ahead of this in the lane.
      keeper?.hold();
      await stopper.halt(record, graceMs ?? keeper?.graceMs);
      cancel();
    });
  };
  const registry = new Registry(new RegistryStore(db));
  const joiner = new Joiner(core, registry);
  const bus = new TaskBus();
  const sources = { observer, queue, registry, joiner, bus };
  bus.onChange = (session) => {
    for (const record of fleet.all())
      if (!record.end && sessionIdOf(record, sources) === session) fleet.refresh(record);
  };
  const controllable = (name: string): AgentRecord => {
    const record = fleet.find(name);
    const problem = joiner.problemOf(record);
    if (!problem) return record;
    throw new RadarError(
      "unresolved",
      `${record.name} is a registration that owns no pane (${problem}), so nothing was done.`,
    );
  };
  const features: Feature[] = [];
  return {
    ...core,
    ...sources,
    db,
    call,
    features,
    publisher: new Publisher(),
    controllable,
    spawns: new Spawns(core, { registry, joiner, launcher, stop }),
    owners: new OwnerRequests(core, registry),
    processReports: new ProcessReports(core),
    launcher,
    places,
    stop,
    dialogs: new Dialogs(core),
    starter,
    closer: new Closer(core, places, joiner, stop),
    viewing: new Viewing(core),
    viewOf: (record) => {
      const row = Object.assign(agentView(record, sources), ...features.map((feature) => feature.row?.(record)));
      return censorWords(row, fleet.store.censorOf(record.id));
    },
  };
}

const QUIT_BY_HAND_KEPT_MS = 24 * 3600_000;

/** Whoever starts and quits agents in their own shell all day never asked for a record of each. */
export function forgetOldVisitors({ fleet, queue }: Jobs): void {
  for (const record of fleet.all()) {
    const { end, recipe, stopped } = record;
    if (
      end &&
      !end.lost &&
      recipe.byHand &&
      !stopped &&
      hasDefaultName(record) &&
      queue.count(record) === 0 &&
      Date.now() > end.at + QUIT_BY_HAND_KEPT_MS
    )
      fleet.remove(record);
  }
}

/** Longer than a daemon waits for tmux. */
const LEFTOVER_AFTER_MS = 8000;

/**
 * Prompts and environments that a crash left on their way to a pane. Returns what removes them: as soon as their daemon
 * or their run is known to be over, and else once no other daemon that shares the folder can be about to use them.
 */
export function leftoversIn(folder: string, { fleet, observer }: Jobs): () => void {
  const runs = (): unknown[] => fleet.all().map(({ run }) => run?.id);
  const ownRuns = runs();
  const names = new Set(listFolder(folder).filter((entry) => /\.(launch|paste)$/.test(entry)));
  const dueAt = performance.now() + LEFTOVER_AFTER_MS;
  const isOver = (name: string): boolean => {
    const [run, writer] = name.split(".");
    if (name.endsWith(".paste")) return !observer.processes.info(Number(writer));
    return ownRuns.includes(run) && !runs().includes(run);
  };
  return () => {
    for (const name of names) {
      if (performance.now() < dueAt && !isOver(name)) continue;
      rmSync(join(folder, name), { force: true });
      names.delete(name);
    }
  };
}
