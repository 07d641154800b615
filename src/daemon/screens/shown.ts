// What a viewer can show: a pane of this machine, or an agent of another.

import { dirname } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { hasEnded } from "../../model/state.ts";
import type { Subject } from "../../mux/viewers.ts";
import type { Target } from "../../protocol/screens.ts";
import type { Agent } from "../../protocol/views.ts";
import { distFile } from "../../system/build.ts";
import type { Paths } from "../../system/paths.ts";
import type { Core } from "../core.ts";
import { firstOf } from "../feature.ts";
import { type Found, idOf, type Named, notRunning, targetOf } from "./targets.ts";

export interface Far {
  far: Agent;
  record?: undefined;
  pane?: undefined;
}

export type Shown = (Found & { far?: undefined }) | Far;

export const shownId = (shown: Shown): string => (shown.far ? shown.far.id : idOf(shown));
export const shownTarget = (shown: Shown): Target => (shown.far ? { agent: shown.far.id } : targetOf(shown));
export const isShowable = ({ state, stale, location, asleep }: Agent): boolean =>
  !hasEnded(state) && !stale && !!(location || asleep);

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

export const remoteRows = ({ features }: Core): Agent[] => features.flatMap(({ remote }) => remote?.rows() ?? []);

export const remoteRow = ({ features }: Core, name: string): Agent | undefined =>
  firstOf(features, ({ remote }) => remote?.row(name));

/** Null unless it names an agent of another machine. Throws if that cannot be shown now. */
export function farAgent(core: Core, { agent }: Named): Far | null {
  if (agent === undefined || !core.features.some(({ remote }) => remote?.reaches(agent))) return null;
  const far = remoteRow(core, agent);
  if (!far)
    throw new RadarError("not_found", `There is no agent ${JSON.stringify(agent.slice(0, 80))}. See "radar ls".`);
  if (isShowable(far)) return { far };
  throw notRunning(far.name);
}
