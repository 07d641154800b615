import type { Handlers, Jobs } from "../../../daemon/server/handlers.ts";
import type { Hosts } from "../../hosts/daemon/hosts.ts";
import type { Callers } from "./callers.ts";
import type { Completions } from "./completions.ts";
import type { Family } from "./family.ts";
import type { Mail } from "./mail.ts";

/** What the tools are built on. */
export interface Orchestra {
  jobs: Jobs;
  hosts: Hosts;
  family: Family;
  callers: Callers;
  mail: Mail;
  completions: Completions;
}

export type Tools<Name extends string> = Pick<Handlers, Extract<keyof Handlers, `radar.tool.${Name}`>>;
