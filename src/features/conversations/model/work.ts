// What a row says of an agent's work, and how that is read from the end of its conversation.

import { type Entry, INTERRUPTED, type Plan, planOf, type Step, type Title } from "../../../model/conversation.ts";
import { oneLine } from "../../../model/words.ts";
import { MAX_RECENT, type ToolEntry } from "./hint.ts";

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
  /** The last tool calls and results since the last prompt, the newest first. */
  recent?: ToolEntry[];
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
  private readonly recent: ToolEntry[] = [];

  constructor(
    private readonly known: Work,
    private readonly shorten: (text: string) => string,
  ) {}

  /** Returns whether it wants another. */
  take({ position, entries, title, todos }: Step): boolean {
    const { found, known, shorten } = this;
    if (title) found.title = betterTitle(found.title, { ...title, text: shorten(title.text) });
    if (todos && found.plan === undefined) found.plan = shortPlan(planOf(todos), shorten);
    const at = entries[0]?.at;
    this.metKnown = position === known.newest?.position && at === known.newest.at;
    for (const entry of entries.toReversed()) {
      if (!found.prompt) this.keepIfTool(entry);
      const isAnswer = entry.role === "assistant";
      if (found.answer === undefined && (isAnswer || endsAnswer(entry)))
        found.answer = isAnswer ? shorten(entry.text) : null;
      if (entry.role !== "user") continue;
      this.oldestPrompt = shorten(entry.text);
      found.prompt ??= this.oldestPrompt;
    }
    if (at !== undefined) found.newest ??= { position, at };
    return !this.metKnown && (++this.steps < MAX_STEPS || !found.prompt);
  }

  private keepIfTool({ role, call, failed, text }: Entry): void {
    if (this.recent.length >= MAX_RECENT) return;
    if (role === "tool_call") this.recent.push({ role, call, text: this.shorten(text) });
    if (role === "tool_result") this.recent.push({ role, call, failed, text: failed ? this.shorten(text) : "" });
  }

  /** `reachedStart`: the conversation had no more steps to give. */
  result(reachedStart: boolean): Work {
    const { found, known } = this;
    const older = this.metKnown ? known : NO_WORK;
    const firstPrompt = reachedStart
      ? this.oldestPrompt
      : (known.firstPrompt ?? (this.metKnown ? this.oldestPrompt : null));
    // The step at which the two reads meet is in both.
    const isNew = (entry: ToolEntry): boolean =>
      !this.recent.some(({ role, call }) => role === entry.role && call === entry.call);
    const recent = [...this.recent, ...(found.prompt ? [] : (older.recent ?? []).filter(isNew))].slice(0, MAX_RECENT);
    return { ...older, ...found, title: betterTitle(found.title, known.title), firstPrompt, recent };
  }
}
