// How an agent that is kept running is shown and counted.
import { type Failure, type ShownState, shownState } from "./state.ts";

export type Supervision = "stopped" | "starting" | "running" | "degraded" | "restarting" | "stopping" | "failed";

type Supervised = Parameters<typeof shownState>[0] & {
  supervision: string | null;
  kind: string;
  harness?: { one_shot: boolean; scheduled?: boolean } | null;
};

export type ShownSupervision = Supervision | "scheduled";

export const SUPERVISION_MARKS: Record<ShownSupervision, string> = {
  scheduled: "◔",
  running: "●",
  degraded: "◐",
  starting: "◌",
  restarting: "◌",
  stopping: "◌",
  stopped: "○",
  failed: "✖",
};

/** Of a script or a one-shot, nothing more is known than that it runs. */
export function isSilent({ supervision, state, kind, harness }: Supervised): boolean {
  return !!supervision && (state === "unknown" || state === "starting") && (kind === "sh" || !!harness?.one_shot);
}

export type Tally = ShownState | "running" | "scheduled";

/** What an agent is counted under, where its own state would hide how its harness stands. */
export function tallyOf(agent: Supervised): Tally {
  if (agent.supervision === "failed" && agent.state === "exited") return "failed";
  const shown = shownState(agent);
  if (shown === "exited" && agent.supervision === "stopped" && agent.harness?.scheduled) return "scheduled";
  if (agent.reported) return "idle";
  return shown !== "failed" && isSilent(agent) ? "running" : shown;
}

/** One that rests after a failed run, or until its schedule's next run, is `stopped` in JSON. */
export function shownSupervision(
  state: Supervision,
  failure: Failure | null | undefined,
  scheduled: boolean | undefined,
): ShownSupervision {
  if (state !== "stopped") return state;
  return failure ? "failed" : scheduled ? "scheduled" : state;
}
