// Which keys an answer to a dialog comes down to.
import type { AgentRecord } from "./agent.ts";
import { RadarError } from "./errors.ts";
import type { Choice, DialogReading } from "./screen/types.ts";
import type { BlockReason } from "./state.ts";

/** `dismiss` is Esc, which refuses in every agent, where the place of "No" in the list varies. */
export type Answer =
  | { action: "choose"; index: number }
  | { action: "write"; index: number; text: string }
  /** Exactly these, in a question that takes several answers. */
  | { action: "tick"; indexes: number[]; words: { index: number; text: string } | null }
  | { action: "dismiss"; thenSay: string | null };

const YES_WORDS = /^(y|yes|allow|approve)$/i;
const NO_WORDS = /^(n|no|deny|reject|esc|cancel|dismiss)$/i;
const REFUSING_CHOICE = /^(no\b|reject|deny)/i;
const FREE_TEXT_CHOICE = /^(type (something|your own)|enter a custom|other$|none of the above)/i;
const FEEDBACK_CHOICE = /^(tell \w+ what to change|type your feedback)/i;

// Whole labels that are known to grant what was asked and nothing more. Any other may change a mode or last.
const ONE_TIME_APPROVAL = new RegExp(
  `^(?:${[
    "yes|allow|approve|continue \\(tab\\)",
    "(?:yes, )?(?:allow|approve) once",
    "yes, (?:proceed|just this once|run it|enter plan mode)",
    "yes, (?:implement this plan|manually (?:approve|accept) edits)",
  ].join("|")})(?: \\(\\w\\))?$`,
  "i",
);
/** To trust is all that such a dialog asks. */
const PLAIN_TRUST = /^yes, I trust (?:it|this (?:folder|repository))$/i;
const LASTING = /\b(?:always|session|again|remember|auto\w*|all|every\w*|future|permanent\w*|forever|bypass)\b/i;

/** How long after its report a dialog may be drawn: an agent holds one back while keys have just been typed. */
export const DRAW_MS = 3000;

/** The agent itself has reported a dialog that no look has found yet. */
export function isYetToDraw({ state, reason, dialog, observation }: AgentRecord): boolean {
  const asks = state === "blocked" && (reason === "permission" || reason === "question");
  return asks && dialog.digest === null && observation.verdict.source !== "registry";
}

export const CUT_NOTE = "… cut: the agent does not show all of this request";

export const isNo = (given: string | undefined): boolean => NO_WORDS.test(given?.trim() ?? "");

export const numberOf = ({ number }: Choice, index: number): number => number ?? index + 1;

/** The same, in a dialog as clients have it. */
export const choiceNumber = (dialog: { numbers?: number[] } | null, index: number): number =>
  dialog?.numbers?.[index] ?? index + 1;

export const takesSeveral = (choices: readonly Choice[]): boolean =>
  choices.some(({ checked }) => checked !== undefined);

function listing(choices: readonly Choice[]): string {
  if (choices.length === 0)
    return 'Radar reads no choices in this dialog. If its pane is too small for them, enlarge it; or dismiss it with "cancel", or attach to answer it.';
  return `The choices are: ${choices.map((choice, index) => `${numberOf(choice, index)}. ${choice.label}`).join("; ")}.`;
}

function only(choices: readonly Choice[], fits: (label: string) => boolean): number {
  const [found = -1, ...others] = choices.flatMap(({ label }, index) => (fits(label.toLowerCase()) ? index : []));
  return others.length === 0 ? found : -1;
}

function approval(choices: readonly Choice[], reason: BlockReason | null): number {
  const once = only(
    choices,
    (label) => ONE_TIME_APPROVAL.test(label) || (reason === "trust" && PLAIN_TRUST.test(label)),
  );
  if (once !== -1 || reason !== "question") return once;
  // A question's options are worded by the model, or by an extension that asks permission this way.
  const index = only(choices, (label) => /^yes\b/.test(label));
  return LASTING.test(choices[index]?.label ?? "") ? -1 : index;
}

/** `wider`: an approval that lasts, or that is not known to grant only what was asked. `words`: it needs text. */
export type ChoiceSort = "once" | "wider" | "refusal" | "words" | "plain";

/** What each of a dialog's choices would do, for a client that draws them as buttons. */
export function sortChoices(labels: readonly string[], reason: BlockReason | null): ChoiceSort[] {
  const once = approval(
    labels.map((label) => ({ label, number: null, selected: null })),
    reason,
  );
  const grants = reason === "permission" || reason === "trust";
  return labels.map((label, index) => {
    if (FEEDBACK_CHOICE.test(label) || (reason === "question" && FREE_TEXT_CHOICE.test(label))) return "words";
    if (!grants) return /^(yes|allow|always|approve)\b/i.test(label) && LASTING.test(label) ? "wider" : "plain";
    if (index === once) return "once";
    return REFUSING_CHOICE.test(label) || /^(don.t trust|cancel|exit|quit)\b/i.test(label) ? "refusal" : "wider";
  });
}

/** By its number, its whole label, or a beginning that only it has. -1 if none; never a guess between two. */
function indexOf(given: string, choices: readonly Choice[], reason: BlockReason | null): number {
  const wanted = given.trim().toLowerCase();
  if (/^\d+$/.test(wanted)) return choices.findIndex((choice, index) => numberOf(choice, index) === Number(wanted));
  const exact = only(choices, (label) => label === wanted);
  if (exact !== -1) return exact;
  if (YES_WORDS.test(wanted)) return approval(choices, reason);
  // "no" is a word of its own, and not the start of "Node.js".
  if (NO_WORDS.test(wanted)) return only(choices, (label) => wanted === "no" && /^no\b/.test(label));
  // A part of the word "yes" is not a way to a wider approval.
  if (/^ye?s?\W*$/.test(wanted) && reason !== "question") return -1;
  return wanted === "" ? -1 : only(choices, (label) => label.startsWith(wanted));
}

/** Whether the choices that have scrolled out of sight could change what an answer means. */
export function needsWholeList({ choices, scrolls }: DialogReading, given: string | undefined): boolean {
  if (!scrolls || isNo(given)) return false;
  if (given === undefined || takesSeveral(choices)) return true;
  const isSure = /^\d+$/.test(given) || (YES_WORDS.test(given) && choices[0]?.number === 1);
  return !isSure || indexOf(given, choices, "permission") === -1;
}

function badChoice(given: string, choices: readonly Choice[]): RadarError {
  const problem =
    YES_WORDS.test(given) && choices.length > 0
      ? "is for a one-time approval, and Radar does not know exactly one of these as that. Name your choice"
      : "does not name exactly one choice";
  return new RadarError("bad_choice", `${JSON.stringify(given)} ${problem}. ${listing(choices)}`);
}

const needsWords = (label: string): RadarError =>
  new RadarError("choice_needed", `"${label}" takes words. Give them with --text.`);

function planSeveral(choices: readonly Choice[], given: string | undefined, text: string | undefined): Answer {
  // A label may hold commas itself.
  const isOne = given !== undefined && indexOf(given, choices, "question") !== -1;
  const names = given === undefined ? [] : isOne ? [given] : given.split(/^[\d\s,]+$/.test(given) ? /[\s,]+/ : ",");
  const free = choices.findLastIndex(({ label }) => FREE_TEXT_CHOICE.test(label));
  const indexes = names.map((name) => {
    const index = indexOf(name, choices, "question");
    if (index === -1) throw badChoice(name.trim(), choices);
    if (index === free && text === undefined) throw needsWords(choices[index]?.label ?? "");
    return index;
  });
  if (text !== undefined && free === -1)
    throw new RadarError("bad_choice", `This question has no empty field for --text. ${listing(choices)}`);
  return {
    action: "tick",
    indexes: [...new Set(indexes)].filter((index) => index !== free).sort((a, b) => a - b),
    words: text === undefined ? null : { index: free, text },
  };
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
  const saysNo = index === -1 && isNo(given);
  if (takesSeveral(choices) && !saysNo) return planSeveral(choices, given, text);
  if (given !== undefined && index === -1 && !saysNo) throw badChoice(given, choices);
  if (FEEDBACK_CHOICE.test(label) && text === undefined) throw needsWords(label);
  const refuses =
    saysNo || (reason === "permission" && (index === -1 || REFUSING_CHOICE.test(label) || FEEDBACK_CHOICE.test(label)));
  if (refuses) return { action: "dismiss", thenSay: text ?? null };

  if (text === undefined) {
    if (reason !== "question" || !FREE_TEXT_CHOICE.test(label)) return { action: "choose", index };
    throw needsWords(label);
  }
  const free = choices.findLastIndex((choice) => FREE_TEXT_CHOICE.test(choice.label));
  if (reason !== "question" || (index !== -1 && index !== free)) {
    throw new RadarError(
      "bad_choice",
      "--text goes with a question's own-words choice, or with a denial. Answer first, then send a prompt.",
    );
  }
  // A question with no field for words is dismissed, and answered in a prompt.
  return free === -1 ? { action: "dismiss", thenSay: text } : { action: "write", index: free, text };
}

/** Without the ticks that a row of tabs gains as questions are answered, and without what counts seconds. */
const gist = ({ text }: DialogReading): string => text.replace(/[\s✔✓□☐☒⠀-⣿]+|\(\d+ unanswered\)|\b\d+s\b/g, "");

/** Whether two looks show one request, though its selection has moved or its list has scrolled. */
export function isSameRequest(a: DialogReading, b: DialogReading): boolean {
  if (a.call && b.call) return a.call === b.call;
  const [one, other] = [gist(a), gist(b)];
  if (a.words === b.words || one === other) return true;
  // In a short pane, a choice that wraps pushes a row of the text off the top.
  return !!a.cut && !!b.cut && (one.endsWith(other) || other.endsWith(one));
}

/** The page that follows the last of several questions, once each has an answer. */
export function isReadyToSubmit({ choices, text }: DialogReading): boolean {
  return choices[0]?.label === "Submit answers" && !/\b(?:un|not )answered\b/i.test(text);
}
