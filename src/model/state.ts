export const STATES = [
  "starting",
  "working",
  "blocked",
  "waiting",
  "settling",
  "done",
  "idle",
  "lost",
  "exited",
  "unknown",
] as const;
export type State = (typeof STATES)[number];

export const BLOCK_REASONS = ["permission", "question", "trust", "dialog", "usage-limit"] as const;
/** Why Radar itself keeps prompts from an agent, until a person decides. */
export const HOLD_REASONS = ["budget", "wake"] as const;
export type HoldReason = (typeof HOLD_REASONS)[number];
export const isHold = (reason: string | null): boolean => HOLD_REASONS.includes(reason as HoldReason);

/** `account` is never a witness's word: it follows from the error that ended a turn. */
export type BlockReason = (typeof BLOCK_REASONS)[number] | "account" | HoldReason;

/** Blocked, and with no dialog to answer. */
export function isLockedOut(reason: string | null): boolean {
  return reason === "usage-limit" || reason === "account" || isHold(reason);
}

/** What a single witness can say of a live agent. */
export type Activity = "idle" | "working" | "blocked";

/** How a turn ended. */
export type Outcome = "finished" | "interrupted" | "error";

export function hasEnded(state: State): boolean {
  return state === "exited" || state === "lost";
}

/** A harness's run of failures. It lasts until a run succeeds, or someone starts or stops the harness. */
export interface Failure {
  since: string;
  /** Of the latest. */
  message: string;
  /** It has been dismissed. */
  seen: boolean;
}

/** A state as people are shown it. */
export type ShownState = State | "failed";

export interface Showable {
  state: State;
  reason?: string | null | undefined;
  failure?: Failure | null | undefined;
  /** It is a worker that is done, and its result goes to its parent. */
  reported?: boolean | undefined;
}

/** A turn that ended in an error is `done` in JSON and a failed harness `exited`, and neither may look like a success. */
export function shownState({ state, reason, failure }: Showable): ShownState {
  if (failure && state !== "blocked" && (!failure.seen || hasEnded(state))) return "failed";
  return state === "done" && reason === "error" ? "failed" : state;
}

export const NEEDS_YOU: readonly ShownState[] = ["blocked", "lost", "failed", "done"];

export function needsYou(agent: Showable): boolean {
  const shown = shownState(agent);
  return NEEDS_YOU.includes(shown) && !agent.reported && !(shown === "failed" && agent.failure?.seen);
}

/** The one rule behind counts, notifications and the jump keys: in the order of `NEEDS_YOU`, then oldest first. */
export function attentionOrder<T extends Showable & { since: string; muted?: boolean; snoozed?: boolean }>(
  agents: Iterable<T>,
): T[] {
  const rank = (agent: T): number => NEEDS_YOU.indexOf(shownState(agent));
  return [...agents]
    .filter((agent) => needsYou(agent) && !agent.muted && !agent.snoozed)
    .sort((a, b) => rank(a) - rank(b) || Date.parse(a.since) - Date.parse(b.since));
}

export const BY_URGENCY: readonly ShownState[] = [
  ...NEEDS_YOU,
  "settling",
  "working",
  "starting",
  "waiting",
  "unknown",
  "idle",
  "exited",
];

/** The state that a heading shows for the rows beneath it. */
export function mostUrgent(states: readonly ShownState[]): ShownState | undefined {
  return BY_URGENCY.find((state) => states.includes(state));
}
