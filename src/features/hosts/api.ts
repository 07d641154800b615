import type { Call } from "../../daemon/feature.ts";
import type { ServiceKey } from "../../model/service-key.ts";
import type { Agent } from "../../protocol/views.ts";
import type { SharedSections } from "./model/bridge.ts";
import type { Host } from "./protocol.ts";

/** Null: the host was removed. */
export type SectionListener = (host: string, sections: SharedSections | null) => void;

export type RowListener = (id: string, row?: Agent) => void;

export const HOSTS: ServiceKey<HostsService> = { name: "hosts" };

export interface HostsService {
  rows(): Agent[];
  row(nameOrId: string): Agent | undefined;
  /** The host that `host/name` is on, if there is such a host. */
  hostOf(name: string): string | undefined;
  names(): string[];
  /** Throws if there is no such host. */
  find(host: string): Host;
  onSections(listener: SectionListener): void;
  /** Keeps what `take` makes of each host's section, and gives all of it to `publish` whenever that may have changed. */
  gather<T>(
    section: keyof SharedSections,
    take: (host: string, sent: unknown) => T[],
    publish: (all: T[]) => void,
  ): void;
  /** Hears each row of another machine as it comes, and with no `row` that it has gone. */
  onRow(listener: RowListener): void;
  /** Adds to their rows what only this machine knows. Returns the function that has one row shown anew. */
  amendRows(amend: (row: Agent) => Agent): (id: string) => void;
  forward(host: string, call: Call): Promise<object>;
  /** A wait outlasts any gap. Null if its timeout comes while the host is out of touch. */
  forwardWait(host: string, call: Call): Promise<object | null>;
}
