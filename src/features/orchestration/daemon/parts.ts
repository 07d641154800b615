import type { Handlers } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import type { HostsService } from "../../hosts/api.ts";
import type { Callers } from "./callers.ts";
import type { Completions } from "./completions.ts";
import type { Family } from "./family.ts";
import type { Mail } from "./mail.ts";
import type { RemoteWorkers } from "./remote-workers.ts";

/** What the tools are built on. */
export interface OrchestrationParts {
  services: Services;
  hosts: HostsService;
  family: Family;
  callers: Callers;
  mail: Mail;
  remoteWorkers: RemoteWorkers;
  completions: Completions;
}

export type Tools<Name extends string> = Pick<Handlers, Extract<keyof Handlers, `radar.tool.${Name}`>>;
