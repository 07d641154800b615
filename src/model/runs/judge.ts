// What evidence comes to. Nothing that an agent says or shows enters here.
import { plural } from "../words.ts";
import { listing } from "../worktrees/words.ts";
import type { Attempt, Round, RunRecord, Target, Verdict } from "./types.ts";
import { isVerdict } from "./words.ts";

export function isOver({ phase }: Pick<Attempt, "phase">): boolean {
  return isVerdict(phase);
}

/** Why a round does not pass, or null if it does. */
export function shortfall({ results, violated, unsettled }: Round, { checks }: Pick<Target, "checks">): string | null {
  if (violated.length > 0) return `it changed protected paths: ${listing(violated)}`;
  const failed = checks.filter((_, index) => results[index]?.outcome !== "passed").map(({ name }) => name);
  if (failed.length > 0) return `${failed.length} of ${plural(checks.length, "check")} failed: ${listing(failed, 3)}`;
  if (unsettled.length > 0)
    return `the checks ran on other files than the tree holds: ${listing(unsettled)} (have git ignore what a check writes)`;
  return checks.length > 0 ? null : "it has no checks";
}

export function afterRound(round: Round, target: Pick<Target, "checks" | "rounds">): Pick<Attempt, "phase" | "reason"> {
  const why = shortfall(round, target);
  if (why === null) return { phase: "passed", reason: null };
  if (round.violated.length > 0) return { phase: "failed", reason: why };
  if (round.number < target.rounds) return { phase: "working", reason: null };
  return { phase: "failed", reason: `after ${plural(round.number, "round")}, ${why}` };
}

/** Null while any attempt goes on. */
export function verdictOf({ attempts, cancelled }: Pick<RunRecord, "attempts" | "cancelled">): Verdict | null {
  if (!attempts.every(isOver)) return null;
  if (cancelled) return "cancelled";
  return (
    (["passed", "needs_review"] as const).find((verdict) => attempts.some(({ phase }) => phase === verdict)) ?? "failed"
  );
}

const LEAST_GRACE_MS = 30_000;

/** When the attempts that still go on are to be ended. After a pass, the others get as long again as it took. */
export function deadlineOf({
  attempts,
  target,
  createdAt,
}: RunRecord): ({ at: number } & NonNullable<Attempt["ending"]>) | null {
  const passedAt = Math.min(
    ...attempts.flatMap(({ phase, rounds }) => (phase === "passed" ? (rounds.at(-1)?.at ?? []) : [])),
  );
  const outrunAt = passedAt + (target.graceMs ?? Math.max(LEAST_GRACE_MS, passedAt - createdAt));
  const timedOutAt = createdAt + (target.timeoutMs ?? Number.POSITIVE_INFINITY);
  if (timedOutAt < outrunAt) return { at: timedOutAt, phase: "failed", reason: "the Target's timeout ran out" };
  return Number.isFinite(outrunAt)
    ? { at: outrunAt, phase: "cancelled", reason: "another attempt passed first" }
    : null;
}
