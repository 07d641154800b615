// When a notice may leave for the phone, and when it no longer needs to.

import { needsYou, shownState } from "../../../model/state.ts";
import type { Agent } from "../../../protocol/views.ts";

/** What an agent needs of its person. */
export interface Need {
  event: string;
  dialog: string | null;
}

/** Where the person last pressed a key. */
export interface Presence {
  where: "at a dashboard" | "in its pane";
  at: number;
}

/** Someone who is busy with other things gets the notice after this many times the quiet period. */
const LONGEST_HOLD = 4;

/** A turn that ends in a pane on show counts as seen, though its person may have walked away. */
export function needOf(agent: Agent): Need | null {
  if (!needsYou(agent) && agent.state !== "idle") return null;
  const { state, failure, turn, since, dialog } = agent;
  const isTurn = state === "done" || state === "idle";
  const event =
    failure && shownState(agent) === "failed"
      ? `failed ${failure.since}`
      : isTurn
        ? `turn ${turn}`
        : `${state} ${since}`;
  return { event, dialog: dialog?.id ?? null };
}

/** A dialog is reported a moment before it has been read. */
export const isSameNeed = (a: Need | null | undefined, b: Need | null | undefined): boolean =>
  !!a && !!b && a.event === b.event && (a.dialog === null || b.dialog === null || a.dialog === b.dialog);

export function hasJustEndedInView(before: Pick<Agent, "state" | "turn"> | undefined, now: Agent): boolean {
  if (!before || !now.ended_in_view || before.state === "starting" || before.state === "unknown") return false;
  return before.turn !== now.turn || ["working", "blocked", "settling", "waiting"].includes(before.state);
}

/** `until` is null for a notice that is to go now. `why` is for the person. */
export function judge(
  notice: { at: number; wasHeld: boolean },
  presences: readonly Presence[],
  quietMs: number,
  now: number,
): { until: number | null; why: string } {
  // A time ahead of the clock is from before the clock was set back, and proves nothing.
  const [latest] = presences.filter(({ at }) => at <= now).sort((a, b) => b.at - a.at);
  if (quietMs === 0) return { until: null, why: "notify.hold_seconds is 0" };
  if (!latest || latest.at + quietMs <= now) {
    const quiet = `no key at a dashboard or in its pane for ${quietMs / 1000} s`;
    return { until: null, why: notice.wasHeld ? `you left it unanswered: ${quiet}` : quiet };
  }
  const limit = notice.at + LONGEST_HOLD * quietMs;
  if (limit <= now || now < notice.at)
    return { until: null, why: `you left it unanswered for ${(LONGEST_HOLD * quietMs) / 1000} s` };
  return { until: Math.min(latest.at + quietMs, limit), why: `you are active ${latest.where}` };
}
