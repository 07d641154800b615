import type * as z from "zod/mini";
import type { TaskBus } from "../../features/registry/daemon/bus.ts";
import type { Joiner } from "../../features/registry/daemon/joiner.ts";
import type { OwnerRequests } from "../../features/registry/daemon/owner-requests.ts";
import type { Registry } from "../../features/registry/daemon/registry.ts";
import type { Spawns } from "../../features/registry/daemon/spawns.ts";
import type { AgentRecord } from "../../model/agent.ts";
import type { Method, Params, Results } from "../../protocol/methods.ts";
import type { Agent } from "../../protocol/views.ts";
import type { Db } from "../../store/database.ts";
import type { Core } from "../core.ts";
import type { Dialogs } from "../delivery/dialogs.ts";
import type { PromptQueue } from "../delivery/queue.ts";
import type { Feature } from "../feature.ts";
import type { Publisher } from "../fleet/publisher.ts";
import type { Closer } from "../lifecycle/closer.ts";
import type { Launcher } from "../lifecycle/launcher.ts";
import type { Request } from "../lifecycle/operations.ts";
import type { Places } from "../lifecycle/places.ts";
import type { Starter } from "../lifecycle/starter.ts";
import type { Viewing } from "../lifecycle/viewing.ts";
import type { ProcessReports } from "../processes/reports.ts";

export interface Call extends Request {
  /** `closed` aborts when whoever asked has gone. */
  connection: { readonly closed: AbortSignal };
}

export type Handlers = { [M in Method]: (params: Params<M>, call: Call) => Results[M] | Promise<Results[M]> };

/** The handlers of the methods that begin with one of these words. */
export type HandlersOf<Group extends string> = Pick<
  Handlers,
  Extract<Method, `radar.${Group}` | `radar.${Group}.${string}`>
>;

/** The handlers for one file of `protocol/`, from its schemas and its results. */
export type HandlersFor<
  Schemas extends Record<string, z.ZodMiniType>,
  Answers extends Record<keyof Schemas, unknown>,
> = {
  [M in keyof Schemas]: (params: z.infer<Schemas[M]>, call: Call) => Answers[M] | Promise<Answers[M]>;
};

/** The daemon's jobs, as the methods reach them. */
export interface Jobs extends Core {
  db: Db;
  publisher: Publisher;
  features: Feature[];
  queue: PromptQueue;
  dialogs: Dialogs;
  launcher: Launcher;
  starter: Starter;
  places: Places;
  closer: Closer;
  viewing: Viewing;
  registry: Registry;
  joiner: Joiner;
  spawns: Spawns;
  owners: OwnerRequests;
  bus: TaskBus;
  processReports: ProcessReports;
  /** The agent of that name, unless it is only an unresolved registration. */
  controllable(name: string): AgentRecord;
  stop(record: AgentRecord, graceMs?: number): Promise<void>;
  viewOf(record: AgentRecord): Agent;
  /** Makes a request as a client would. A change is run once under its `id`, across crashes too. */
  call<M extends Method>(
    method: M,
    params: Params<M>,
    as?: { id?: string; signal?: AbortSignal; asker?: Request["asker"] },
  ): Promise<Results[M]>;
}
