// What a row says of an agent's work, and how that is read from the end of its conversation.

import { type Entry, INTERRUPTED, type Plan, planOf, type Step, type Title } from "../../../model/conversation.ts";
import { oneLine } from "../../../model/words.ts";

export const MAX_WORDS = 200;
const MAX_PROMPT_TITLE = 80;
/** How far back a first read looks for a title and a plan. */
export const MAX_STEPS = 3000;

export interface Work {
  title: Title | null;
  firstPrompt: string | null;
  prompt: string | null;
  answer: string | null;
  plan: Plan | null;
  /** The newest step that had entries. A later read ends there, unless it was rewound. */
  newest: { position: number; at: number | null } | null;
}

export const NO_WORK: Work = { title: null, firstPrompt: null, prompt: null, answer: null, plan: null, newest: null };

/** The newer, unless only the older was chosen. */
export function betterTitle(newer: Title | null | undefined, older: Title | null | undefined): Title | null {
  return (older?.chosen && !newer?.chosen ? older : (newer ?? older)) ?? null;
}

export const titleOf = (title: Title | null, firstPrompt: string | null): string | null =>
  title ? oneLine(title.text, MAX_WORDS) : firstPrompt && oneLine(firstPrompt, MAX_PROMPT_TITLE);

export function shortPlan(plan: Plan | null, shorten: (text: string) => string): Plan | null {
  return plan && { ...plan, current: plan.current && shorten(plan.current) };
}

const endsAnswer = ({ role, text }: Entry): boolean =>
  role === "user" || role === "error" || (role === "note" && text === INTERRUPTED);

/** Takes a conversation's steps, the newest first, until it has met those that an earlier read took. */
export class WorkReader {
  private readonly found: Partial<Work> = {};
  private oldestPrompt: string | null = null;
  private steps = 0;
  private metKnown = false;

  constructor(
    private readonly known: Work,
    private readonly shorten: (text: string) => string,
  ) {}

  /** Returns whether it wants another. */
  take({ position, entries, title, todos }: Step): boolean {
    const { found, known, shorten } = this;
    if (title) found.title = betterTitle(found.title, { ...title, text: shorten(title.text) });
    if (todos && found.plan === undefined) found.plan = shortPlan(planOf(todos), shorten);
    for (const entry of entries.toReversed()) {
      const isAnswer = entry.role === "assistant";
      if (found.answer === undefined && (isAnswer || endsAnswer(entry)))
        found.answer = isAnswer ? shorten(entry.text) : null;
      if (entry.role !== "user") continue;
      this.oldestPrompt = shorten(entry.text);
      found.prompt ??= this.oldestPrompt;
    }
    const at = entries[0]?.at;
    if (at !== undefined) found.newest ??= { position, at };
    this.metKnown = position === known.newest?.position && at === known.newest.at;
    return !this.metKnown && (++this.steps < MAX_STEPS || !found.prompt);
  }

  /** `reachedStart`: the conversation had no more steps to give. */
  result(reachedStart: boolean): Work {
    const { found, known } = this;
    const older = this.metKnown ? known : NO_WORK;
    const firstPrompt = reachedStart
      ? this.oldestPrompt
      : (known.firstPrompt ?? (this.metKnown ? this.oldestPrompt : null));
    return { ...older, ...found, title: betterTitle(found.title, known.title), firstPrompt };
  }
}
