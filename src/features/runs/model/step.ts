// What an attempt needs next, from what is stored of it and how its agents stand. A new daemon asks the same question.
import type { AgentRecord } from "../../../model/agent.ts";
import { hasEnded } from "../../../model/state.ts";
import { isOver } from "./judge.ts";
import type { Attempt, Session } from "./types.ts";

export interface SessionFacts {
  /** Undefined once it has been forgotten. */
  agent:
    | Pick<AgentRecord, "name" | "state" | "reason" | "detail" | "wasReady" | "stopped" | "observation" | "endings">
    | undefined;
  /** The receipt of the session's prompt, once that has been handed over. */
  delivery: { status: string; reason: string | null; message: string | null; turn: number | null } | null;
  queued: number;
}

type Chore = "launch" | "send" | "resend" | "repair";
/** `why` is null where no person is needed. */
type Waiting = { do: "wait"; why: string | null };
type Standing = { do: Chore } | { do: "drop"; why: string } | { do: "rested" } | Waiting;

export type Step =
  | { do: "prepare" | "check" | "stop" }
  | { do: Chore; session: Session }
  | { do: "drop"; session: Session; why: string }
  | Waiting;

export const MAX_REPAIRS = 5;
/** A notice whose reset time has passed would otherwise have the prompt sent without end. */
const MAX_LIMITS = 10;
/** The agent took it, or a person's text is in the way. Any other unconfirmed prompt was cut short by a fault. */
const NOT_CUT_SHORT = /^(no-turn|cut|draft)$/;

const wait = (why: string | null = null): Waiting => ({ do: "wait", why });

function held({ name, state, reason, detail }: NonNullable<SessionFacts["agent"]>): Waiting {
  if (hasEnded(state)) return wait(`${name} is ${state}. "radar start ${name}" goes on with it`);
  if (state === "blocked")
    return wait(`${name} is blocked: ${reason}${detail ? ` (${detail})` : ""}. See "radar attach ${name}"`);
  return wait(state === "unknown" ? `${name} is in an unknown state${detail ? ` (${detail})` : ""}` : null);
}

function standingOf({ launched, prompt, name }: Session, { agent, delivery, queued }: SessionFacts): Standing {
  if (!launched) return { do: "launch" };
  if (!agent) return { do: "drop", why: `${name} was forgotten` };
  const { state, observation, endings } = agent;
  if (state === "exited" && !agent.wasReady && !agent.stopped)
    return {
      do: "drop",
      why: `${agent.name} exited before it was ready: ${agent.detail}. See "radar logs ${agent.name}"`,
    };
  const running = !hasEnded(state);
  if (!delivery) return running ? { do: "send" } : held(agent);
  const { status, reason } = delivery;
  if (status === "refused" || reason === "unsupported")
    return { do: "drop", why: delivery.message ?? `${agent.name} took no prompt` };
  if (status === "queued") return reason === "draft" ? wait(delivery.message) : held(agent);
  if (status === "cancelled" && reason !== "cancelled") return running ? { do: "resend" } : held(agent);

  const atRest = (state === "idle" || state === "done") && queued === 0;
  const cutShort = status === "unconfirmed" && !NOT_CUT_SHORT.test(reason ?? "");
  // A turn that was counted meanwhile need not have been this prompt's, which may still be in the box.
  if (cutShort && !prompt.looked) return atRest ? { do: "repair" } : held(agent);
  if (observation.turn < (delivery.turn ?? (prompt.afterTurn ?? 0) + 1)) {
    if (!atRest || status === "accepted" || status === "observed") return held(agent);
    if (cutShort && prompt.repairs < MAX_REPAIRS) return { do: "repair" };
    return wait(`The prompt to ${agent.name} is ${status}, and began no turn. Send it, or one of your own`);
  }
  const ending =
    observation.turnStartedAt === null
      ? (observation.ending ?? endings.find(({ turn }) => turn === observation.turn))
      : null;
  // Its process was ended in mid-turn, which costs it no round.
  if (!ending) return atRest ? { do: "resend" } : held(agent);
  if (ending.outcome === "interrupted")
    return atRest ? wait(`${agent.name} was interrupted. The checks run after its next turn`) : held(agent);
  // Neither is a usage limit the agent's fault.
  if (ending.outcome === "error" && observation.limit && (prompt.resends ?? 0) < MAX_LIMITS)
    return atRest ? { do: "resend" } : held(agent);
  return atRest || !running ? { do: "rested" } : held(agent);
}

/** The error that its last turn ended in, if it did. */
export function turnError(agent: SessionFacts["agent"]): string | undefined {
  const ending = agent?.observation.ending ?? agent?.endings.at(-1);
  return ending?.outcome === "error" ? (ending.detail ?? "it gave no cause") : undefined;
}

function resting(lead: NonNullable<SessionFacts["agent"]>): string {
  const error = turnError(lead);
  if (error === undefined) return `${lead.name} is at rest, and has not asked to finish`;
  return `${lead.name} ended its turn in an error (${error}). Prompt it to go on`;
}

export function nextStep(attempt: Attempt, factsOf: (session: Session) => SessionFacts): Step {
  if (isOver(attempt)) return wait();
  if (attempt.ending) return { do: "stop" };
  if (attempt.phase === "preparing") return { do: "prepare" };
  if (attempt.phase === "checking") return { do: "check" };

  const standings = attempt.sessions
    .filter(({ problem }) => !problem)
    .map((session) => ({ ...standingOf(session, factsOf(session)), session }));
  for (const standing of standings) if (standing.do !== "wait" && standing.do !== "rested") return standing;
  const [first] = standings;
  if (first?.do === "rested" && first.session.role === "coding") return { do: "check" };
  const why = standings.map((standing) => (standing.do === "wait" ? standing.why : null)).find(Boolean);
  const allRested = standings.every((standing) => standing.do === "rested");
  const lead = first && factsOf(first.session).agent;
  return wait(why ?? (allRested && lead ? (held(lead).why ?? resting(lead)) : null));
}
