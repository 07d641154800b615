// What a registration's fresh snapshots add up to. Nothing here changes what was published.
import type { Ending, Publication } from "../../../model/observation/observation.ts";
import type { Verdict } from "../../../model/observation/resolve.ts";
import type { BlockReason } from "../../../model/state.ts";
import { freshValue } from "./channels.ts";
import type { Channels, Execution } from "./types.ts";

const AT_REST = ["idle", "done", "waiting", "settling"];

function blockReason(label: string | undefined): BlockReason {
  return label === "permission" ? label : /^question/.test(label ?? "") ? "question" : "dialog";
}

function verdictOf({ activity, waiting_reason }: Execution): Verdict {
  const said = { reason: null, detail: null, source: "registry" } as const;
  if (activity === "working") return { ...said, activity };
  if (activity === "blocked")
    return { ...said, activity, reason: blockReason(waiting_reason), detail: waiting_reason ?? null };
  if (AT_REST.includes(activity)) return { ...said, activity: "idle" };
  return { ...said, activity: null, detail: activity === "unknown" ? null : `reports "${activity}"` };
}

function endingOf({ last_outcome: last }: Execution): Ending | undefined {
  const outcome = last?.result === "error" ? "error" : last?.result === "aborted" ? "interrupted" : "finished";
  return (
    last && { outcome, detail: outcome === "error" ? (last.detail ?? null) : null, reported: true, limited: false }
  );
}

/** Null if no channel that bears on the state is fresh. */
export function derivePublication(channels: Channels, now: number): Publication | null {
  const execution = freshValue(channels.execution, now);
  const assignment = freshValue(channels.assignment, now);
  const tasks = freshValue(channels.facts, now)?.background_tasks ?? [];
  const awaited = [...new Set([...(assignment?.awaited ?? []), ...tasks.map(({ id }) => id)])];
  const said = [assignment?.activity, execution?.activity];

  let derived: Publication["derived"];
  if (said.includes("lost")) derived = { state: "lost", detail: "its owner reports it lost" };
  else if (said.includes("settling")) derived = { state: "settling", detail: null };
  else if (awaited.length > 0) derived = { state: "waiting", detail: `for ${awaited.join(", ")}` };
  else if (execution?.activity === "waiting") derived = { state: "waiting", detail: execution.waiting_reason ?? null };
  if (!execution) return derived ? { derived } : null;
  return { verdict: verdictOf(execution), ending: endingOf(execution), derived };
}
