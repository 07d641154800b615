// How an agent that is kept running is shown and counted.
import { type Failure, type ShownState, shownState } from "./state.ts";

export type Supervision = "stopped" | "starting" | "running" | "degraded" | "restarting" | "stopping" | "failed";

type Supervised = Parameters<typeof shownState>[0] & {
  supervision: string | null;
  kind: string;
  harness?: { one_shot: boolean } | null;
};

export const SUPERVISION_MARKS: Record<Supervision, string> = {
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

export type Tally = ShownState | "running";

/** What an agent is counted under, where its own state would hide how its harness stands. */
export function tallyOf(agent: Supervised): Tally {
  if (agent.supervision === "failed" && agent.state === "exited") return "failed";
  const shown = shownState(agent);
  return shown !== "failed" && isSilent(agent) ? "running" : shown;
}

/** One that rests after a failed run is `stopped` in JSON. */
export function shownSupervision(state: Supervision, failure: Failure | null | undefined): Supervision {
  return state === "stopped" && failure ? "failed" : state;
}
