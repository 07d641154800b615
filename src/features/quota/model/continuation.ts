// When an agent that met a usage limit is prompted to go on.
import type { AgentRecord } from "../../../model/agent.ts";
import { MINUTE_MS } from "../../../model/quota.ts";
import { hasEnded } from "../../../model/state.ts";
import type { Quota } from "../protocol.ts";

/** A request to continue, as it is stored. */
export interface Plan {
  agent: string;
  /** The request id of its prompt. It is stored before that is sent, and replaced only if nothing was typed. */
  promptId: string;
  text: string;
  at: number;
  /** Where the agent stood when it was asked for. */
  turn: number;
  session: string | null;
}

export interface Facts {
  record: Pick<AgentRecord, "state" | "session"> & { observation: { turn: number } };
  /** It says that it will go on by itself. */
  goesOnAlone: boolean;
  /** Its notice still holds prompts back: it names no time, or a later one than was asked for. */
  isHeld: boolean;
  queued: number;
  now: number;
}

export type Step = { do: "wait" | "lift" | "send" } | { do: "drop"; why: "went-on" | "ended" };

/** Lets the vendor's clock pass the reset too. */
const MARGIN_MS = 5000;

/**
 * When the limit is surely over. A notice gives the time to the minute, and the window that is spent to the second.
 * `quotas` are those of the agent's account.
 */
export function resetOf(noticed: number | null, quotas: readonly Quota[]): number | null {
  const spent = quotas.flatMap(({ used_percent, resets_at }) =>
    used_percent >= 100 && resets_at ? Date.parse(resets_at) : [],
  );
  const fitting = spent.filter((at) => noticed === null || Math.abs(at - noticed) <= MINUTE_MS);
  if (fitting.length > 0) return Math.max(...fitting) + MARGIN_MS;
  if (noticed === null) return null;
  return noticed + (noticed % MINUTE_MS === 0 ? MINUTE_MS : 0) + MARGIN_MS;
}

export function nextStep(plan: Plan, { record, goesOnAlone, isHeld, queued, now }: Facts): Step {
  const isElsewhere = plan.session !== null && record.session !== null && record.session.id !== plan.session;
  if (record.observation.turn !== plan.turn || isElsewhere) return { do: "drop", why: "went-on" };
  if (now < plan.at) return { do: "wait" };
  if (hasEnded(record.state)) return { do: "drop", why: "ended" };
  if (isHeld && !goesOnAlone) return { do: "lift" };
  // Its own continuation, or a queued prompt, starts a turn, and that ends the plan.
  const isAtRest = record.state === "idle" || record.state === "done" || record.state === "waiting";
  return { do: isAtRest && !goesOnAlone && queued === 0 ? "send" : "wait" };
}
