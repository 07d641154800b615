// All that a feature is given of the daemon.

import type { AgentRecord, Hold } from "../model/agent.ts";
import type { ServiceKey } from "../model/service-key.ts";
import type { HoldReason } from "../model/state.ts";
import type { Declaration, Names } from "../protocol/method.ts";
import { ROW_NAMES } from "../protocol/names.ts";
import type { Agent } from "../protocol/views.ts";
import type { Db } from "../store/database.ts";
import { type Core, controllable, keeperOf, resettle } from "./core.ts";
import { interrupt } from "./delivery/interrupt.ts";
import type { PromptQueue } from "./delivery/queue.ts";
import { Turns } from "./delivery/turns.ts";
import type { Feature, Keeper, LocalCall, Succession } from "./feature.ts";
import type { Publisher } from "./fleet/publisher.ts";
import type { Launcher } from "./lifecycle/launcher.ts";
import type { Starter } from "./lifecycle/starter.ts";
import type { Stopper } from "./lifecycle/stopper.ts";
import type { Observing } from "./observe/observer.ts";
import type { Runtime } from "./runtime.ts";

export interface Services
  extends Pick<Core, "paths" | "settings" | "clock" | "fleet" | "operations" | "lanes" | "scratch"> {
  db: Db;
  observer: Observing;
  prompts: Pick<PromptQueue, "submit" | "cancel" | "count" | "isPending" | "stageOf" | "move"> & {
    /** It presses no key at a dialog. */
    interrupt(name: string): Promise<void>;
    /** Keeps its prompts in the queue, or with no `hold` lets them go. */
    hold(record: AgentRecord, reason: HoldReason, hold: Omit<Hold, "since"> | undefined): void;
  };
  launches: Pick<Launcher, "spawn" | "environmentOf"> &
    Pick<Starter, "execute" | "plan" | "confirmOpened" | "resume"> &
    Pick<Stopper, "check" | "halt" | "suspend" | "familyOf"> &
    Pick<Runtime, "stop"> & {
      keeperOf(record: AgentRecord): Keeper | undefined;
      /** The agent of that name, unless a feature refuses that it be acted on. */
      controllable(name: string): AgentRecord;
      presentArguments(record: AgentRecord): Promise<string[] | undefined>;
      /** Calls every feature's `carry`. */
      carry(succession: Succession): void;
    };
  turns: Turns;
  rows: Pick<Publisher, "put" | "remove" | "setSection" | "broadcast"> & {
    of(record: AgentRecord): Agent;
    /** Where a row holds names. */
    names(): Names;
  };
  methods: Readonly<Record<string, Declaration>>;
  call: LocalCall;
  provide<T>(key: ServiceKey<T>, service: T): void;
  use<T>(key: ServiceKey<T>): T;
}

export type FeatureFactory = (services: Services) => Feature;

export function createServices(runtime: Runtime, given: Pick<Services, "db" | "methods" | "call">): Services {
  const { paths, settings, clock, fleet, operations, lanes, scratch, observer } = runtime;
  const { queue, launcher, starter, stopper, publisher, features } = runtime;
  const provided = new Map<ServiceKey<unknown>, unknown>();
  return {
    ...{ paths, settings, clock, fleet, operations, lanes, scratch, observer, ...given },
    prompts: {
      ...bound(queue, "submit", "cancel", "count", "isPending", "stageOf", "move"),
      interrupt: async (name) => interrupt(runtime, controllable(runtime, name), { dismissDialog: false }),
      hold(record, reason, hold) {
        const old = record.holds?.[reason];
        if (old?.message === hold?.message && old?.quiet === hold?.quiet) return;
        fleet.apply(record, { type: "held", reason, hold: hold && { ...hold, since: old?.since ?? clock.now() } });
        resettle(runtime, record);
      },
    },
    launches: {
      ...bound(launcher, "spawn", "environmentOf"),
      ...bound(starter, "execute", "plan", "confirmOpened", "resume"),
      ...bound(stopper, "check", "halt", "suspend", "familyOf"),
      stop: runtime.stop,
      keeperOf: (record) => keeperOf(runtime, record),
      controllable: (name) => controllable(runtime, name),
      presentArguments: async (record) => features.find((one) => one.presentArguments)?.presentArguments?.(record),
      carry(succession) {
        for (const feature of features) feature.carry?.(succession);
      },
    },
    turns: new Turns(runtime, queue, given.call),
    rows: {
      ...bound(publisher, "put", "remove", "setSection", "broadcast"),
      of: runtime.viewOf,
      names: () => Object.assign({}, ROW_NAMES, ...features.map(({ rowNames }) => rowNames)),
    },
    provide: (key, service) => void provided.set(key, service),
    use<T>(key: ServiceKey<T>): T {
      if (!provided.has(key)) throw new Error(`the feature ${key.name} must be listed before those that use it`);
      return provided.get(key) as T;
    },
  };
}

function bound<T, K extends keyof T>(object: T, ...names: K[]): Pick<T, K> {
  return Object.fromEntries(names.map((name) => [name, (object[name] as () => unknown).bind(object)])) as Pick<T, K>;
}
