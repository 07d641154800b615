// Launch, prompt, wait for that turn: what that needs next, from what is stored of it. A new daemon asks the same question.
import type { AgentRecord } from "./agent.ts";
import { hasEnded, isHold } from "./state.ts";

export interface TurnPrompt {
  /** Its request id, under which it goes in at most once. */
  id: string;
  text: string;
  /** The agent's count of turns when it was handed over. Null until then. */
  afterTurn: number | null;
  /** How often Radar has looked into a delivery of this text that was cut short. */
  repairs: number;
  /** How often this text was sent again because its turn was cut off. */
  resends?: number;
  /** The input box has been looked at since this delivery was cut short. */
  looked: boolean;
}

/** Whoever wants the turn stores this. */
export interface Turn {
  name: string;
  /** Null until its agent is stored. */
  agent: string | null;
  launched: boolean;
  prompt: TurnPrompt;
}

export interface TurnFacts {
  /** Undefined once it has been forgotten. */
  agent:
    | Pick<AgentRecord, "name" | "state" | "reason" | "detail" | "wasReady" | "stopped" | "observation" | "endings">
    | undefined;
  /** The receipt of its prompt, once that has been handed over. */
  delivery: { status: string; reason: string | null; message: string | null; turn: number | null } | null;
  queued: number;
}

export type Chore = "launch" | "send" | "resend" | "repair";
/** `why` is null where no person is needed. */
export type Waiting = { do: "wait"; why: string | null };
export type TurnStep = { do: Chore } | { do: "drop"; why: string } | { do: "rested" } | Waiting;

export const MAX_REPAIRS = 5;
/** A notice whose reset time has passed would otherwise have the prompt sent without end. */
const MAX_LIMITS = 10;
/** The agent took it, or a person's text is in the way. Any other unconfirmed prompt was cut short by a fault. */
const NOT_CUT_SHORT = /^(no-turn|cut|changed|hook|draft)$/;

export const isCutShort = ({ status, reason }: NonNullable<TurnFacts["delivery"]>): boolean =>
  status === "unconfirmed" && !NOT_CUT_SHORT.test(reason ?? "");

export const wait = (why: string | null = null): Waiting => ({ do: "wait", why });

export function held({ name, state, reason, detail }: NonNullable<TurnFacts["agent"]>): Waiting {
  if (hasEnded(state)) return wait(`${name} is ${state}. "radar start ${name}" resumes it`);
  if (state === "blocked")
    return wait(`${name} is blocked: ${reason}${detail ? ` (${detail})` : ""}. See "radar attach ${name}"`);
  return wait(state === "unknown" ? `${name} is in an unknown state${detail ? ` (${detail})` : ""}` : null);
}

/** `afterInterrupt`: what a person is told will happen, if they interrupt the turn. */
export function turnStep(
  { launched, prompt, name }: Turn,
  { agent, delivery, queued }: TurnFacts,
  afterInterrupt: string,
): TurnStep {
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
  if (status === "queued") return reason === "draft" || isHold(reason) ? wait(delivery.message) : held(agent);
  if (status === "cancelled" && reason !== "cancelled") return running ? { do: "resend" } : held(agent);

  const atRest = (state === "idle" || state === "done" || isHold(agent.reason)) && queued === 0;
  const cutShort = isCutShort(delivery);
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
  // Its process was ended in mid-turn.
  if (!ending) return atRest ? { do: "resend" } : held(agent);
  if (ending.outcome === "interrupted")
    return atRest ? wait(`${agent.name} was interrupted. ${afterInterrupt}`) : held(agent);
  // A usage limit is not the agent's fault.
  if (ending.outcome === "error" && observation.limit && (prompt.resends ?? 0) < MAX_LIMITS)
    return atRest ? { do: "resend" } : held(agent);
  return atRest || !running ? { do: "rested" } : held(agent);
}

/** The error that its last turn ended in, if it did. */
export function turnError(agent: TurnFacts["agent"]): string | undefined {
  const ending = agent?.observation.ending ?? agent?.endings.at(-1);
  return ending?.outcome === "error" ? (ending.detail ?? "it gave no cause") : undefined;
}
