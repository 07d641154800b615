// Which keys an answer to a dialog comes down to.
import { RadarError } from "./errors.ts";
import type { Choice } from "./screen/types.ts";
import type { BlockReason } from "./state.ts";

/** `dismiss` is Esc, which refuses in every agent, where the place of "No" in the list varies. */
export type Answer =
  | { action: "choose"; index: number }
  | { action: "write"; index: number; text: string }
  | { action: "dismiss"; thenSay: string | null };

const YES_WORDS = /^(y|yes|allow|approve)$/i;
const NO_WORDS = /^(n|no|deny|reject|esc|cancel|dismiss)$/i;
const REFUSING_CHOICE = /^(no\b|reject|deny)/i;
const FREE_TEXT_CHOICE = /^(type (something|your own)|enter a custom|other\b|none of the above)/i;

function listing(choices: readonly Choice[]): string {
  if (choices.length === 0)
    return 'Radar reads no choices in this dialog: dismiss it with "cancel", or attach to answer it.';
  return `The choices are: ${choices.map(({ label }, index) => `${index + 1}. ${label}`).join("; ")}.`;
}

/** By its number, its whole label, or a beginning that only it has. -1 if none; never a guess between two. */
function indexOf(given: string, choices: readonly Choice[], reason: BlockReason | null): number {
  if (/^\d+$/.test(given)) {
    const numbered = choices.some(({ number }) => number !== null);
    return numbered
      ? choices.findIndex(({ number }) => number === Number(given))
      : choices[Number(given) - 1]
        ? Number(given) - 1
        : -1;
  }
  const labels = choices.map(({ label }) => label.toLowerCase());
  const wanted = given.toLowerCase();
  if (labels.includes(wanted)) return labels.indexOf(wanted);
  // The narrowest approval comes first in every permission dialog.
  if (reason === "permission" && YES_WORDS.test(given)) return /^(yes|allow once)/.test(labels[0] ?? "") ? 0 : -1;
  // "no" is a word of its own, and not the start of "Node.js".
  const isWord = YES_WORDS.test(given) || NO_WORDS.test(given);
  const begins = (label: string): boolean =>
    isWord ? /^(yes|no)$/.test(wanted) && label.split(/[\s,]/, 1)[0] === wanted : label.startsWith(wanted);
  const [only = -1, ...others] = labels.flatMap((label, index) => (begins(label) ? index : []));
  return others.length === 0 ? only : -1;
}

export function planAnswer(
  choices: readonly Choice[],
  reason: BlockReason | null,
  given: string | undefined,
  text: string | undefined,
): Answer {
  if (given === undefined && text === undefined)
    throw new RadarError("choice_needed", `Give a choice, or --text. ${listing(choices)}`);
  const index = given === undefined ? -1 : indexOf(given, choices, reason);
  const label = choices[index]?.label ?? "";
  if (given !== undefined && index === -1 && !NO_WORDS.test(given)) {
    throw new RadarError(
      "bad_choice",
      `${JSON.stringify(given)} does not name exactly one choice. ${listing(choices)}`,
    );
  }
  const refuses =
    index === -1
      ? given !== undefined || reason === "permission"
      : reason === "permission" && REFUSING_CHOICE.test(label);
  if (refuses) return { action: "dismiss", thenSay: text ?? null };

  if (text === undefined) {
    if (reason !== "question" || !FREE_TEXT_CHOICE.test(label)) return { action: "choose", index };
    throw new RadarError("choice_needed", `"${label}" takes words. Give them with --text.`);
  }
  const free = choices.findIndex((choice) => FREE_TEXT_CHOICE.test(choice.label));
  if (reason !== "question" || (index !== -1 && index !== free)) {
    throw new RadarError(
      "bad_choice",
      "--text goes with a question's own-words choice, or with a denial. Answer first, then send a prompt.",
    );
  }
  // A question with no field for words is dismissed, and answered in a prompt.
  return free === -1 ? { action: "dismiss", thenSay: text } : { action: "write", index: free, text };
}
