// Reads what a row says from a transcript, a slice at a time.

import type { Conversation } from "../../../agents/kind.ts";
import { newCursor, planOf } from "../../../model/conversation.ts";
import { betterTitle, shortPlan, type Work, WorkReader } from "../model/work.ts";

const STEPS_IN_SLICE = 200;
/** An agent names its conversation within its first few records, if it does so at the start. */
const OPENING_STEPS = 500;

function withOpening(work: Work, conversation: Conversation, shorten: (text: string) => string): Work {
  let [{ title }, steps] = [work, 0];
  for (const step of conversation.after(newCursor())) {
    title = betterTitle(title, step.title && { ...step.title, text: shorten(step.title.text) });
    const prompt = step.entries.find(({ role }) => role === "user");
    if (prompt) return { ...work, title, firstPrompt: shorten(prompt.text) };
    if (++steps >= OPENING_STEPS) break;
  }
  return { ...work, title, firstPrompt: work.prompt };
}

/** It yields between slices. What is new since `known` seldom takes more than one. */
export function* readWork(
  conversation: Conversation,
  known: Work,
  shorten: (text: string) => string,
): Generator<void, Work> {
  const reader = new WorkReader(known, shorten);
  let [wantsMore, steps] = [true, 0];
  for (const step of conversation.before()) {
    wantsMore = reader.take(step);
    if (!wantsMore) break;
    if (++steps % STEPS_IN_SLICE === 0) yield;
  }
  const read = reader.result(wantsMore);
  const work = read.prompt && !read.firstPrompt ? withOpening(read, conversation, shorten) : read;
  const { title, todos } = conversation.beside();
  return {
    ...work,
    title: betterTitle(title && { ...title, text: shorten(title.text) }, work.title),
    plan: todos ? shortPlan(planOf(todos), shorten) : work.plan,
  };
}
