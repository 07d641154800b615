// The agent or pane that a request names.
import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import type { Target } from "../../protocol/screens.ts";
import { handle } from "../fleet/handles.ts";
import type { PaneTarget } from "../lifecycle/places.ts";
import type { Jobs } from "../server/handlers.ts";

export interface Named {
  agent?: string | undefined;
  pane?: string | undefined;
}

export interface Found {
  record: AgentRecord | undefined;
  pane: PaneTarget;
}

/** As last listed. Only an agent that has ended has no pane. */
export function lookUp(jobs: Jobs, { agent, pane }: Named): Found | { record: AgentRecord; pane: undefined } {
  if ((agent === undefined) === (pane === undefined)) throw new RadarError("bad_params", "Give an agent or a pane.");
  if (agent !== undefined) {
    const record = jobs.controllable(agent);
    const held = jobs.places.paneOf(record);
    return held ? { record, pane: held } : { record, pane: undefined };
  }
  const found = jobs.places.paneAt(pane ?? "");
  if (found) return { record: jobs.places.agentIn(found), pane: found };
  throw new RadarError("not_found", `There is no pane ${JSON.stringify(pane)}. See "radar pane list".`);
}

export function running(jobs: Jobs, named: Named): Found {
  const found = lookUp(jobs, named);
  if (found.pane) return found;
  const { name } = found.record;
  throw new RadarError(
    "not_running",
    `${name} is not running. "radar start ${name}" starts it, and "radar logs ${name}" shows its last screen.`,
  );
}

export const idOf = ({ record, pane }: Found): string => record?.id ?? handle(pane.server.mux, pane.ref.id);
export const targetOf = (found: Found): Target => (found.record ? { agent: idOf(found) } : { pane: idOf(found) });
