// The agent or pane that a request names.

import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import type { Target } from "../../protocol/screens.ts";
import { controllable } from "../core.ts";
import { handle } from "../fleet/handles.ts";
import type { PaneTarget } from "../observe/server-watch.ts";
import type { Runtime } from "../runtime.ts";

export interface Named {
  agent?: string;
  pane?: string;
}

export interface Found {
  record: AgentRecord | undefined;
  pane: PaneTarget;
}

/** As last listed. Only an agent that has ended has no pane. */
export function lookUp(runtime: Runtime, { agent, pane }: Named): Found | { record: AgentRecord; pane: undefined } {
  if ((agent === undefined) === (pane === undefined)) throw new RadarError("bad_params", "Give an agent or a pane.");
  if (agent !== undefined) {
    const record = controllable(runtime, agent);
    const held = runtime.places.paneOf(record);
    return held ? { record, pane: held } : { record, pane: undefined };
  }
  const found = runtime.places.paneAt(pane ?? "");
  if (found) return { record: runtime.places.agentIn(found), pane: found };
  throw new RadarError("not_found", `There is no pane ${JSON.stringify(pane)}. See "radar pane list".`);
}

export function running(runtime: Runtime, named: Named): Found {
  const found = lookUp(runtime, named);
  if (found.pane) return found;
  const { name, sleep } = found.record;
  throw sleep
    ? new RadarError("not_running", `${name} is asleep. Wake it with "radar agent wake ${name}".`)
    : notRunning(name);
}

export function notRunning(name: string): RadarError {
  return new RadarError(
    "not_running",
    `${name} is not running. "radar start ${name}" starts it, and "radar logs ${name}" shows its last screen.`,
  );
}

export const idOf = ({ record, pane }: Found): string => record?.id ?? handle(pane.server.mux, pane.ref.id);
export const targetOf = (found: Found): Target => (found.record ? { agent: idOf(found) } : { pane: idOf(found) });
