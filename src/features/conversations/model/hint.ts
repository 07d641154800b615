// Signs that an agent at work may be stuck. They come with their evidence, and stop nothing.

import type { Entry } from "../../../model/conversation.ts";
import { age } from "../../../model/words.ts";

/** Claude Code, for one, gives a command ten minutes at most. */
export const SILENCE_MS = 10 * 60_000;
const REPEATS = 3;
/** Calls and their results, so some twenty calls. */
export const MAX_RECENT = 40;

export type Hint =
  /** `last` is the tool call that it is waiting on, if any. */
  | { type: "silent"; since: string; last: string | null }
  /** `output` is how the last try ended. */
  | { type: "repeating"; command: string; count: number; output: string | null };

/** A tool's call, or its result. Only a result that failed keeps its text. */
export type ToolEntry = Pick<Entry, "call" | "failed" | "text"> & { role: "tool_call" | "tool_result" };

/** The calls, the newest first, each with its result if it has one yet. */
function callsIn(recent: readonly ToolEntry[]): { text: string; result: ToolEntry | undefined }[] {
  const results = new Map(recent.flatMap((entry) => (entry.role === "tool_result" ? [[entry.call, entry]] : [])));
  return recent.flatMap(({ role, call, text }) =>
    role === "tool_call" && call !== undefined ? { text, result: results.get(call) } : [],
  );
}

function repeating(recent: readonly ToolEntry[]): Hint | null {
  const ended = callsIn(recent).filter(({ result }) => result);
  for (const command of new Set(ended.map(({ text }) => text))) {
    const tries = ended.filter(({ text }) => text === command);
    const passed = tries.findIndex(({ result }) => !result?.failed);
    const count = passed < 0 ? tries.length : passed;
    if (count >= REPEATS) return { type: "repeating", command, count, output: tries[0]?.result?.text || null };
  }
  return null;
}

/** `recent` is of this turn, the newest first. `quietSince` is null where a silence would say nothing. */
export function hintOf(recent: readonly ToolEntry[], quietSince: number | null, now: number): Hint | null {
  if (quietSince === null || now - quietSince < SILENCE_MS) return repeating(recent);
  const last = callsIn(recent).find(({ result }) => !result)?.text ?? null;
  return { type: "silent", since: new Date(quietSince).toISOString(), last };
}

export function hintWords(hint: Hint, ageOf = (since: string) => age(Date.now() - Date.parse(since))): string {
  return hint.type === "silent"
    ? `nothing new for ${ageOf(hint.since)}, waiting on ${hint.last ?? "its model"}`
    : `failed ${hint.count} times: ${hint.command}${hint.output ? ` → ${hint.output}` : ""}`;
}
