// What a viewer can show: a pane of this machine, or an agent of another.
import { dirname } from "node:path";
import { unavailable } from "../../features/hosts/daemon/forward.ts";
import type { Hosts } from "../../features/hosts/daemon/hosts.ts";
import { RadarError } from "../../model/errors.ts";
import { hasEnded } from "../../model/state.ts";
import type { Subject } from "../../mux/viewers.ts";
import type { Target } from "../../protocol/screens.ts";
import type { Agent } from "../../protocol/views.ts";
import { distFile } from "../../system/build.ts";
import type { Paths } from "../../system/paths.ts";
import { type Found, idOf, type Named, targetOf } from "./targets.ts";

export interface Far {
  far: Agent;
  record?: undefined;
  pane?: undefined;
}

export type Shown = (Found & { far?: undefined }) | Far;

export const shownId = (shown: Shown): string => (shown.far ? shown.far.id : idOf(shown));
export const shownTarget = (shown: Shown): Target => (shown.far ? { agent: shown.far.id } : targetOf(shown));
export const isShowable = ({ state, stale, location }: Agent): boolean => !hasEnded(state) && !stale && !!location;

/** This very installation's `radar`, whatever the environment that runs it. */
export function radarCommand({ stateDir }: Paths, ...args: string[]): string[] {
  return ["env", `XDG_STATE_HOME=${dirname(stateDir)}`, process.execPath, distFile("radar.js"), ...args];
}

export function subjectOf(shown: Shown, paths: Paths): Subject {
  if (shown.far) return { argv: radarCommand(paths, "bridge", shown.far.id), isAgent: true };
  const { server, ref, info } = shown.pane;
  const isAgent = shown.record !== undefined;
  return server.mux.own
    ? { pane: ref, tab: info.tab, isAgent }
    : { argv: server.mux.attachCommand(ref, info), isAgent };
}

/** Null unless it names an agent of another machine. Throws if that cannot be shown now. */
export function farAgent(hosts: Hosts, { agent }: Named): Far | null {
  const machine = hosts.of(agent);
  if (!machine || agent === undefined) return null;
  if (!machine.isCurrent) throw unavailable(machine);
  const far = hosts.row(agent);
  if (!far)
    throw new RadarError("not_found", `There is no agent ${JSON.stringify(agent.slice(0, 80))}. See "radar ls".`);
  if (isShowable(far)) return { far };
  throw new RadarError(
    "not_running",
    `${far.name} is not running. "radar start ${far.name}" starts it, and "radar logs ${far.name}" shows its last screen.`,
  );
}
