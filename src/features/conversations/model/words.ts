import type { Plan } from "../../../model/conversation.ts";
import { oneLine } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { hintWords } from "./hint.ts";

const SUBJECT_LENGTH = 40;
const OUTCOME_LENGTH = 100;

/** `3/5 Write the fix`. */
export function planWords(plan: Plan | null | undefined): string | null {
  return plan ? `${plan.done}/${plan.total}${plan.current ? ` ${plan.current}` : ""}` : null;
}

/** What it is at, or else its subject and its answer. Each is cut to its share of one line. */
export function workWords({ state, title, last_prompt, last_answer, plan }: Agent): [string | null, string | null] {
  const isBusy = state === "working" || state === "waiting" || state === "blocked";
  const [subject, outcome] = isBusy ? [last_prompt ?? title, planWords(plan)] : [title, last_answer];
  return [
    subject ? oneLine(subject, outcome ? SUBJECT_LENGTH : OUTCOME_LENGTH) : null,
    outcome ? oneLine(outcome, OUTCOME_LENGTH) : null,
  ];
}

export const workFacts = (
  { title, last_prompt, last_answer, plan, hint }: Agent,
  ageOf?: (since: string) => string,
): [string, string | null | undefined][] => [
  ["hint", hint && hintWords(hint, ageOf)],
  ["title", title],
  ["last prompt", last_prompt],
  ["last answer", last_answer],
  ["plan", planWords(plan)],
];
