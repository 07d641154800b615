// What a Run says to its agents.

import { failureParagraphs, quoted } from "../../../model/checks.ts";
import { GOAL } from "../../../model/prompt.ts";
import { listing, quotable } from "../../../model/words.ts";
import type { Clean, Evidence, Role, Round, Target } from "./types.ts";

/** Where the orchestrator, and no other agent, finds the Run's token. */
export const RUN_TOKEN_VARIABLE = "RADAR_RUN_TOKEN";

function terms({ checks, protect }: Target): string[] {
  return [
    [
      GOAL.terms,
      ...checks.map(({ run }) => `- ${run}`),
      "They must also pass in a clean checkout, which has no ignored files. Adding tests is fine. Changing a check's own scripts, settings or existing tests leaves the work for a person to review.",
    ].join("\n"),
    ...(protect.length > 0 ? [`Any change to these paths fails the work for good: ${protect.join(", ")}`] : []),
  ];
}

const ORCHESTRATING = `You direct this work through these shell commands, which only you can use:
- radar run session coding --brief TEXT --wait: a fresh agent does what the brief says in this directory, and its answer is printed.
- radar run session evaluation --brief TEXT --wait: a fresh agent reviews the work.
- radar run status: the sessions, and the last results of the checks.
- radar run escalate --question TEXT: ask a person, then end your turn.
- radar run finish --summary TEXT: Radar runs the checks. Add --verdict needs-review to give up.`;

export function firstPrompt(target: Target, role: Role, brief?: string): string {
  const part = {
    orchestrator: `${ORCHESTRATING}\nThe checks are run at most ${target.rounds} times.`,
    coding: brief === undefined ? "The checks run when your turn ends. You need not commit." : `Your part:\n${brief}`,
    evaluation: `Review the work in this directory against the goal. Change no file. Answer with a verdict and your findings.${brief ? `\n${brief}` : ""}`,
  }[role];
  return quotable([GOAL.opening + target.goal, ...terms(target), part].join("\n\n"));
}

export const GO_ON = "Go on with what you were last asked. The checks run when your turn ends.";

const TAKING_OVER =
  'Another agent began this work and met a usage limit. What it did is in this directory: see "git status" and "git log".';

/** `asked` is the prompt that the agent before it had yet to answer. */
export function handOverPrompt(target: Target, asked: string): string {
  const opening = `${firstPrompt(target, "coding")}\n\n${TAKING_OVER}`;
  if (asked.startsWith(opening)) return asked;
  return asked === firstPrompt(target, "coding") ? opening : `${opening} It was last told:\n\n${asked}`;
}

const UNCHANGED = "The checks pass, but you have changed no file that git would commit, so the goal has not been met.";

function cleanWords({ outside, setupFailure }: Clean): string {
  const lacks =
    outside.length > 0 ? ` It has none of these: ${listing(outside, 10)}. Work in ignored files does not count.` : "";
  const setup = setupFailure === null ? "" : `\nThe project's set-up failed there. ${quoted(setupFailure)}`;
  return `The checks pass in this directory, and not in a clean checkout of it.${lacks}${setup}`;
}

export function failurePrompt(target: Target, round: Round, evidence: readonly Evidence[]): string {
  const { number, unsettled, unchanged, clean } = round;
  const failures = failureParagraphs(evidence);
  const moving = `The checks do not count, because these paths changed while they ran, or are uncommitted inside a repository of their own: ${listing(unsettled)}. Have git ignore what the checks write, and leave nothing running that edits files.`;
  return quotable(
    [
      `Radar ran the checks, and the work does not pass yet (round ${number} of ${target.rounds}).`,
      ...(clean ? [cleanWords(clean)] : []),
      ...failures,
      ...(unchanged && failures.length === 0 ? [UNCHANGED] : []),
      ...(unsettled.length > 0 ? [moving] : []),
      "Fix the cause. The checks run again when your turn ends.",
    ].join("\n\n"),
  );
}
