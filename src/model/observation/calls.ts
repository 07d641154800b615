import type { ToolCall } from "../screen/request.ts";
import type { Heard } from "./signals.ts";

/** The tool calls that have begun and not ended. They are kept in memory only. */
export type OpenCalls = readonly { id: string; at: number; call: ToolCall }[];

const MAX_CALLS = 32;

/** The same list, where the signal changes nothing. */
export function foldCalls(calls: OpenCalls, { at, signal }: Heard): OpenCalls {
  // Not every call reports its end, and none outlasts its turn.
  const turnEnded = signal.type === "idle" && !signal.subagents?.length && !!signal.outcome;
  if (turnEnded) return calls.some((one) => one.at < at) ? calls.filter((one) => one.at >= at) : calls;
  if (signal.type !== "call") return calls;
  const others = calls.filter(({ id }) => id !== signal.id);
  if (signal.call) return [...others, { id: signal.id, at, call: signal.call }].slice(-MAX_CALLS);
  return others.length === calls.length ? calls : others;
}
