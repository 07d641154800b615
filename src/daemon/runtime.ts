// Wires the daemon's core together.

import { rmSync } from "node:fs";
import { join } from "node:path";
import type { AgentRecord } from "../model/agent.ts";
import { type Censor, censorWords } from "../model/censor.ts";
import { hasDefaultName } from "../model/names.ts";
import type { Agent } from "../protocol/views.ts";
import { AgentStore } from "../store/agents.ts";
import type { Db } from "../store/database.ts";
import { OperationStore } from "../store/operations.ts";
import { ensurePrivateFolder, listFolder, socketFolder } from "../system/files.ts";
import type { Paths } from "../system/paths.ts";
import type { Platform } from "../system/processes/platform.ts";
import { type Core, keeperOf } from "./core.ts";
import { PromptQueue } from "./delivery/queue.ts";
import { type Feature, firstOf } from "./feature.ts";
import { Fleet } from "./fleet/fleet.ts";
import { Publisher } from "./fleet/publisher.ts";
import { Roster } from "./fleet/roster.ts";
import { Closer } from "./lifecycle/closer.ts";
import { Launcher } from "./lifecycle/launcher.ts";
import { Places } from "./lifecycle/places.ts";
import { Starter } from "./lifecycle/starter.ts";
import { Stopper } from "./lifecycle/stopper.ts";
import { Observer } from "./observe/observer.ts";
import { Lanes } from "./operations/lanes.ts";
import { Operations } from "./operations/operations.ts";
import { ProcessReports } from "./processes/reports.ts";
import { coreRow } from "./rows/row.ts";
import { Settings } from "./settings.ts";

/** The core's parts, as its own methods reach them. Features get `Services` instead. */
export interface Runtime extends Core {
  publisher: Publisher;
  queue: PromptQueue;
  launcher: Launcher;
  starter: Starter;
  stopper: Stopper;
  places: Places;
  closer: Closer;
  processReports: ProcessReports;
  stop(record: AgentRecord, graceMs?: number): Promise<void>;
  viewOf(record: AgentRecord): Agent;
}

/** `features` is filled in afterwards, since they are made from this. */
export function createRuntime(
  paths: Paths,
  db: Db,
  tmux: string,
  platform: Platform,
  features: readonly Feature[],
): Runtime {
  const scratch = (): string => {
    const folder = socketFolder(paths);
    ensurePrivateFolder(folder);
    return folder;
  };
  const { clock } = platform;
  const censorOf = (id: string): Censor | undefined => firstOf(features, (feature) => feature.censorOf?.(id));
  const settings = new Settings(paths.configFile);
  const store = new AgentStore(db, censorOf);
  const fleet = new Fleet(store);
  new Roster(paths.stateDir, db, store).keep(fleet);
  const onProblem = (message: string): void => void settings.problems.push(message);
  const observer = new Observer(fleet, settings, { paths, platform, store, tmux, scratch, onProblem });
  const publisher = new Publisher(clock);
  observer.on("listed", () => {
    publisher.setServers(observer.servers.all().map((server) => server.view()));
    for (const feature of features) feature.listed?.();
  });
  settings.on("changed", () => {
    observer.reconfigure();
    for (const feature of features) feature.reload?.();
  });
  const lanes = new Lanes();
  const operations = new Operations(new OperationStore(db), censorOf, clock);
  const core: Core = { paths, settings, clock, features, fleet, observer, lanes, scratch, operations };

  const queue = new PromptQueue(core);
  const launcher = new Launcher(core);
  const stopper = new Stopper(core);
  const places = new Places(core);
  const stop = async (record: AgentRecord, graceMs?: number): Promise<void> => {
    stopper.check(record);
    const keeper = keeperOf(core, record);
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
  return {
    ...{ ...core, publisher, queue, launcher, stopper, places, stop },
    processReports: new ProcessReports(core),
    starter: new Starter(core, launcher, stopper),
    closer: new Closer(core, places, stop),
    viewOf: (record) => {
      const row = Object.assign(coreRow(record, observer, queue), ...features.map((feature) => feature.row?.(record)));
      return censorWords(row, censorOf(record.id));
    },
  };
}

const QUIT_BY_HAND_KEPT_MS = 24 * 3600_000;

/** Whoever starts and quits agents in their own shell all day never asked for a record of each. */
export function pruneAdoptedAgents({ fleet, queue, clock }: Runtime): void {
  for (const record of fleet.all()) {
    const { end, recipe, stopped } = record;
    if (!end || end.lost || !recipe.byHand || stopped || !hasDefaultName(record)) continue;
    if (queue.count(record) === 0 && clock.now() > end.at + QUIT_BY_HAND_KEPT_MS) fleet.remove(record);
  }
}

/** Longer than a daemon waits for tmux. */
const LEFTOVER_AFTER_MS = 8000;

/**
 * Prompts and environments that a crash left on their way to a pane. Returns what removes them: as soon as their daemon
 * or their run is known to be over, and else once no other daemon that shares the folder can be about to use them.
 */
export function leftoversIn(folder: string, { fleet, observer, clock }: Runtime): () => void {
  const runs = (): unknown[] => fleet.all().map(({ run }) => run?.id);
  const ownRuns = runs();
  const names = new Set(listFolder(folder).filter((entry) => /\.(launch|paste)$/.test(entry)));
  const dueAt = clock.monotonic() + LEFTOVER_AFTER_MS;
  const isOver = (name: string): boolean => {
    const [run, writer] = name.split(".");
    if (name.endsWith(".paste")) return !observer.processes.info(Number(writer));
    return ownRuns.includes(run) && !runs().includes(run);
  };
  return () => {
    for (const name of names) {
      if (clock.monotonic() < dueAt && !isOver(name)) continue;
      rmSync(join(folder, name), { force: true });
      names.delete(name);
    }
  };
}
