import type { AgentRecord } from "./agent.ts";
import type { Ending } from "./observation/observation.ts";
import { hasEnded, isHold, type State } from "./state.ts";

export interface Wait {
  outcome: "reached" | "exited" | "timeout" | "no_signal";
  state: State;
  /** At rest, `error` or `interrupted` if that is how its last turn ended. */
  reason: AgentRecord["reason"] | "interrupted";
  detail: string | null;
}

/** `queued`: prompts are still to go in. A number: the turn of the caller's own prompt. `own`: that is still queued. */
export type Ahead = "nothing" | "queued" | "own" | number;

type Waited = Pick<AgentRecord, "state" | "reason" | "detail" | "observation" | "endings">;

const AT_REST: readonly State[] = ["idle", "done"];
const DEFAULT_UNTIL: readonly State[] = [...AT_REST, "blocked"];

function restingOn(ending: Ending | null | undefined): Pick<Wait, "reason" | "detail"> {
  return { reason: ending && ending.outcome !== "finished" ? ending.outcome : null, detail: ending?.detail ?? null };
}

function report(outcome: Wait["outcome"], { state, reason, detail, observation }: Waited): Wait {
  return { outcome, state, ...(AT_REST.includes(state) ? restingOn(observation.ending) : { reason, detail }) };
}

/** A turn that yields to workers goes on in the turn that their results start. */
function lastTurnOf({ endings, observation }: Waited, first: number): number {
  // Only the last few endings are kept. If the oldest yielded, so may those before it.
  const [oldest] = endings;
  let last = oldest?.yielded ? Math.max(first, oldest.turn) : first;
  while (last < observation.turn && endings.some(({ turn, yielded }) => turn === last && yielded)) last++;
  return last;
}

/** How a wait ends now, or null if it goes on. */
export function judgeWait(agent: Waited, given: readonly State[] | undefined, ahead: Ahead): Wait | null {
  const asked = given?.length ? given : DEFAULT_UNTIL;
  const wantsRest = asked.some((state) => AT_REST.includes(state));
  const matches = asked.includes(agent.state) || (wantsRest && AT_REST.includes(agent.state));

  if (typeof ahead === "number") {
    // Its turn did begin, and may be over already, with the agent gone on to another or gone.
    const last = lastTurnOf(agent, ahead);
    const ending = agent.endings.find(({ turn }) => turn === last);
    const movedOn = agent.observation.turn > last || (ending && !ending.yielded && hasEnded(agent.state));
    if (wantsRest && movedOn) {
      return { outcome: "reached", state: ending?.outcome === "interrupted" ? "idle" : "done", ...restingOn(ending) };
    }
    if (asked.includes("working") && !matches)
      return { outcome: "reached", state: "working", reason: null, detail: null };
  }
  if (hasEnded(agent.state)) return report(matches ? "reached" : "exited", agent);
  // Its prompt stays queued until a person decides.
  if (matches && isHold(agent.reason)) return report("reached", agent);
  if (ahead === "own" || (ahead === "queued" && AT_REST.includes(agent.state))) return null;
  return matches ? report("reached", agent) : null;
}

export function timedOut(agent: Waited): Wait {
  return report(agent.state === "unknown" ? "no_signal" : "timeout", agent);
}
