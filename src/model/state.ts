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
export type BlockReason = (typeof BLOCK_REASONS)[number];

/** What a single witness can say of a live agent. */
export type Activity = "idle" | "working" | "blocked";

/** How a turn ended. */
export type Outcome = "finished" | "interrupted" | "error";

export function hasEnded(state: State): boolean {
  return state === "exited" || state === "lost";
}

export const NEEDS_YOU: readonly State[] = ["blocked", "lost", "done"];

export function needsYou(state: State): boolean {
  return NEEDS_YOU.includes(state);
}

/** The one rule behind counts, notifications and the jump keys: blocked, then lost, then done, oldest first. */
export function attentionOrder<T extends { state: State; since: string; muted?: boolean; snoozed?: boolean }>(
  agents: Iterable<T>,
): T[] {
  return [...agents]
    .filter((agent) => needsYou(agent.state) && !agent.muted && !agent.snoozed)
    .sort(
      (a, b) => NEEDS_YOU.indexOf(a.state) - NEEDS_YOU.indexOf(b.state) || Date.parse(a.since) - Date.parse(b.since),
    );
}

export const BY_URGENCY: readonly State[] = [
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
export function mostUrgent(states: readonly State[]): State | undefined {
  return BY_URGENCY.find((state) => states.includes(state));
}
