// What an agent's hooks or its extension tell of its work. That can be ahead of its transcript, or all that there is.

import type { Signal } from "../../../model/observation/signals.ts";
import type { Agent } from "../../../protocol/views.ts";
import { titleOf, type Work } from "./work.ts";

type Words = { text: string; at: number };

export interface Told {
  firstPrompt?: string | undefined;
  prompt?: Words | undefined;
  answer?: Words | undefined;
}

/** An agent also prompts itself, in tags, as when a background task ends. */
const TAGGED = /^<[a-z]+-[a-z-]+>/;

export function toldAfter(
  told: Told | undefined,
  signal: Signal,
  at: number,
  shorten: (text: string) => string,
): Told | undefined {
  if (signal.type === "answer") return { ...told, answer: { text: shorten(signal.text), at } };
  if (signal.type === "idle" && (signal.outcome ?? "finished") !== "finished")
    return told && { ...told, answer: undefined };
  if (signal.type !== "prompt" || !signal.text || TAGGED.test(signal.text)) return told;
  const text = shorten(signal.text);
  return { firstPrompt: told?.firstPrompt ?? text, prompt: { text, at } };
}

export function workShown(work: Work, told: Told = {}): Pick<Agent, "title" | "last_prompt" | "last_answer" | "plan"> {
  const readUntil = work.newest ? (work.newest.at ?? Infinity) : 0;
  const [prompt, answer] = [told.prompt, told.answer].map((words) =>
    words && words.at > readUntil ? words.text : null,
  );
  return {
    title: titleOf(work.title, work.firstPrompt ?? told.firstPrompt ?? null),
    last_prompt: prompt ?? work.prompt ?? told.prompt?.text ?? null,
    last_answer: answer ?? (prompt ? null : work.answer),
    plan: work.plan,
  };
}
