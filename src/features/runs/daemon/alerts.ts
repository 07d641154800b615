// Shows a Run that did not pass on its agents, whose turns may well have ended as `done`.
import type { Fleet } from "../../../daemon/fleet/fleet.ts";
import { iso } from "../../../daemon/fleet/handles.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import type { Agent } from "../../../protocol/views.ts";
import type { RunRecord } from "../model/types.ts";
import type { Seat } from "./book.ts";

const MAX_MESSAGE = 500;

/** Call it once, as the Run ends. */
export function raiseAlerts(fleet: Fleet, { verdict, attempts, target }: RunRecord): void {
  if (target.owner || (verdict !== "failed" && verdict !== "needs_review")) return;
  for (const { phase, reason, sessions } of attempts) {
    const record = fleet.byId(sessions[0]?.agent ?? "");
    if (!record || phase === "cancelled") continue;
    const message = `Run ${target.name} ${phase === "failed" ? "failed" : "needs a review"}${reason ? `: ${reason}` : ""}`;
    const failure = { since: iso(Date.now()), message: message.slice(0, MAX_MESSAGE), seen: false };
    fleet.apply(record, { type: "failure", failure });
  }
}

/** An alert lasts until someone acts on the Run or its Draft, or gives the agent another turn. */
export function dropAlerts(fleet: Fleet, run: RunRecord, isKept: (draft: string) => boolean): void {
  for (const { draft, sessions } of run.attempts) {
    const record = fleet.byId(sessions[0]?.agent ?? "");
    if (!record?.failure) continue;
    const wentOn = (record.observation.turnStartedAt ?? 0) > Date.parse(record.failure.since);
    if (!run.version && !wentOn && isKept(draft?.path ?? "")) continue;
    fleet.apply(record, { type: "failure", failure: undefined });
  }
}

export function alertRow({ failure, state, detail }: AgentRecord, { run, attempt, session }: Seat): Partial<Agent> {
  if (failure) return { failure, ...(state !== "blocked" && { detail: failure.message }) };
  const isUnproven = state === "done" && session === attempt.sessions[0] && attempt.phase !== "passed" && !run.verdict;
  return isUnproven && detail === null ? { detail: `Run ${run.target.name} has not checked its work yet` } : {};
}
