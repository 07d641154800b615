// What evidence comes to. Nothing that an agent says or shows enters here.
import { listing, plural } from "../../../model/words.ts";
import type { Attempt, Clean, Round, RunRecord, Target, Verdict } from "./types.ts";
import { isVerdict } from "./words.ts";

export function isOver({ phase }: Pick<Attempt, "phase">): boolean {
  return isVerdict(phase);
}

const firstLine = (text: string): string => text.split("\n", 1)[0]?.replace(/ Its output:$/, "") ?? "";

function cleanHint({ outside, hasSetup }: Clean): string {
  const lacks = outside.length > 0 ? `, which lacks ${listing(outside, 3)}` : "";
  return `${lacks}${hasSetup ? "" : " (the project has no trusted worktree.setup in .radar.toml)"}`;
}

/** What the work still lacks, or null if only a person's review could stand in its way. */
export function faultOf(round: Round, { checks }: Pick<Target, "checks">): string | null {
  const { results, violated, unsettled, error, unchanged, clean } = round;
  if (violated.length > 0) return `it changed protected paths: ${listing(violated)}`;
  if (error !== undefined) return `the agent's turn ended in an error: ${error}`;
  if (clean?.setupFailure) return `a clean checkout could not be set up. ${firstLine(clean.setupFailure)}`;
  const failed = checks.filter((_, index) => results[index]?.outcome !== "passed").map(({ name }) => name);
  const count = `${failed.length} of ${plural(checks.length, "check")} failed`;
  if (failed.length > 0)
    return `${count}${clean ? ` in a clean checkout${cleanHint(clean)}` : ""}: ${listing(failed, 3)}`;
  if (unsettled.length > 0)
    return `the checks ran on other files than the tree holds: ${listing(unsettled)} (have git ignore what a check writes)`;
  if (unchanged) return "the checks pass, but the agent changed no file that git would commit";
  return checks.length > 0 ? null : "it has no checks";
}

/** Why a round does not pass, or null if it does. */
export function shortfall(round: Round, target: Pick<Target, "checks">): string | null {
  const { redefined = [] } = round;
  const review =
    redefined.length > 0 ? `the checks pass, but it changed what defines them: ${listing(redefined)}` : null;
  return faultOf(round, target) ?? review;
}

/** All that stands between it and a Version is a person's look at how it changed the checks. */
export function awaitsReview({ phase, rounds }: Pick<Attempt, "phase" | "rounds">): boolean {
  return phase === "needs_review" && !!rounds.at(-1)?.redefined?.length;
}

export function afterRound(round: Round, target: Pick<Target, "checks" | "rounds">): Pick<Attempt, "phase" | "reason"> {
  const why = shortfall(round, target);
  if (why === null) return { phase: "passed", reason: null };
  if (faultOf(round, target) === null) return { phase: "needs_review", reason: why };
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
  reopenedAt = createdAt,
}: RunRecord): ({ at: number } & NonNullable<Attempt["ending"]>) | null {
  const passedAt = Math.min(
    ...attempts.flatMap(({ phase, rounds }) => (phase === "passed" ? (rounds.at(-1)?.at ?? []) : [])),
  );
  const outrunAt = passedAt + (target.graceMs ?? Math.max(LEAST_GRACE_MS, passedAt - createdAt));
  const timedOutAt = reopenedAt + (target.timeoutMs ?? Number.POSITIVE_INFINITY);
  if (timedOutAt < outrunAt) return { at: timedOutAt, phase: "failed", reason: "the Target's timeout ran out" };
  return Number.isFinite(outrunAt)
    ? { at: outrunAt, phase: "cancelled", reason: "another attempt passed first" }
    : null;
}
