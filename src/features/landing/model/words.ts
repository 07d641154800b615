// What is said of landings, to people and to agents.
import { type Evidence, failureParagraphs, quoted, resultWords } from "../../../model/checks.ts";
import { listing, quotable } from "../../../model/words.ts";
import type { Landing } from "./types.ts";

/** What the project's set-up and checks came to on one tree. */
export interface Outcome {
  evidence: Evidence[];
  setupFailure: string | null;
  /** Tracked files that were changed meanwhile, so that the checks did not see the tree. */
  rewritten: string[];
}

const failures = ({ evidence }: Outcome): Evidence[] => evidence.filter(({ outcome }) => outcome !== "passed");

/** Null if it passed. */
export function faultOf(outcome: Outcome): string | null {
  const { evidence, setupFailure, rewritten } = outcome;
  if (setupFailure !== null)
    return `the set-up failed (${setupFailure.split("\n", 1)[0]?.replace(/\.( Its output:)?$/, "")})`;
  const failed = failures(outcome).map((one) => `"${one.name}" ${resultWords(one)}`);
  if (failed.length > 0) return listing(failed, 3);
  if (rewritten.length > 0) return `the set-up or a check rewrote ${listing(rewritten, 3)}, which git tracks`;
  return evidence.length > 0 ? null : "no check was run";
}

/** Whether some of what is wrong with `work` is wrong without it too. */
export const failsAlike = (work: Outcome, base: Outcome): boolean =>
  (work.setupFailure !== null && base.setupFailure !== null) ||
  work.rewritten.some((path) => base.rewritten.includes(path)) ||
  work.evidence.some(
    ({ outcome }, at) => outcome !== "passed" && (base.evidence[at]?.outcome ?? "passed") !== "passed",
  );

export const collisionNote = (others: readonly string[]): string => `passes alone, fails with ${listing(others, 3)}`;

export const AGAIN = "Radar tries to land it again when your turn ends.";

export function failurePrompt(into: string, outcome: Outcome, collision: string | null): string {
  const { setupFailure, rewritten } = outcome;
  const paragraphs = [
    `Your work cannot land yet. Radar merged it with ${into} in a clean checkout, which has no ignored files, and the project's checks did not pass there.`,
    collision && `It ${collision}. Commit what you have, and merge ${into} into your branch to see the failure.`,
    setupFailure !== null && `The project's set-up failed. ${quoted(setupFailure)}`,
    ...failureParagraphs(outcome.evidence),
    rewritten.length > 0 &&
      `The set-up or a check rewrote these tracked files: ${listing(rewritten)}. They must stay as they are committed.`,
    `Fix the cause, and do not weaken a check or change ${into} itself. ${AGAIN}`,
  ];
  return quotable(paragraphs.filter(Boolean).join("\n\n"));
}

/** For a refusal that was worded for a person, who alone may go round a hook. */
export const refusalPrompt = (message: string): string =>
  `Your work cannot land yet. ${quoted(message.replace(/\n?Fix that, or pass --no-verify.*/, ""))}\n\nFix the cause. ${AGAIN}`;

export function stateWords({ state, into }: Pick<Landing, "state" | "into">): string {
  return {
    queued: "queued to land",
    checking: `being checked with ${into}`,
    merging: `landing on ${into}`,
    returned: "back with its agent",
    pull_request: "in a pull request",
    landed: `landed on ${into}`,
    failed: "did not land",
    cancelled: "cancelled",
  }[state];
}

export function landingLine(landing: Landing): string {
  const { name, commit, reason } = landing;
  return `${name}: ${stateWords(landing)}${commit ? ` as ${commit.slice(0, 12)}` : ""}${reason ? `. ${reason}` : ""}`;
}
