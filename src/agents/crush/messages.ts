// What one row of Crush's `messages` says: as entries of a conversation, and as signals of a turn.
import { type Entry, INTERRUPTED, type Said } from "../../model/conversation.ts";
import type { Signal } from "../../model/observation/signals.ts";
import { parseJson } from "../../model/values.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { answerFact } from "../hooks.ts";
import { describeTool, field, listAt, textAt } from "../json.ts";
import { COMPACTED, said, toolCall, toolResult, UNKNOWN } from "../transcripts.ts";

export interface Message {
  role: string;
  /** Null if they are too long to read. */
  parts: string | null;
  model: string | null;
  /** In seconds. */
  created_at: number;
  updated_at: number;
  is_summary_message: number;
}

function read({ parts }: Message) {
  const all = parseJson(parts ?? "");
  const of = (type: string): unknown[] =>
    listAt(all).flatMap((part) => (field(part, "type") === type ? [field(part, "data")] : []));
  const [finish] = of("finish");
  return {
    isWhole: Array.isArray(all),
    text: of("text")
      .map((part) => textAt(part, "text") ?? "")
      .join(""),
    // A call's input is still arriving until it is `finished`.
    calls: of("tool_call")
      .filter((call) => field(call, "finished"))
      .map((call) => ({
        id: textAt(call, "id"),
        name: textAt(call, "name"),
        input: parseJson(textAt(call, "input") ?? ""),
      })),
    results: of("tool_result"),
    reason: textAt(finish, "reason"),
    error: [textAt(finish, "message"), textAt(finish, "details")].filter(Boolean).join(": "),
  };
}

export const isFinished = (message: Message): boolean => message.role !== "assistant" || read(message).reason !== null;

/** A command that fails is no error to Crush, and only its text gives the status. */
const EXIT_STATUS = /(?:^|\n)(Exit code \d+)(?:\n+<cwd>.*<\/cwd>)?$/;

function resultEntry(result: unknown, at: number): Entry {
  const text = textAt(result, "content") ?? "";
  const status = textAt(result, "name") === "bash" && EXIT_STATUS.exec(text);
  // A failure is quoted by its last lines, which should be the command's own.
  const shown = status ? `${status[1]}\n${text.slice(0, status.index)}`.trimEnd() : text;
  return toolResult(shown, textAt(result, "tool_call_id"), at, { failed: status || field(result, "is_error") });
}

export function messageSays(message: Message): Said {
  const { isWhole, text, calls, results, reason, error } = read(message);
  if (!isWhole) return { entries: [], unread: message.parts === null ? "too_long" : "damaged" };
  const at = message.created_at * 1000;
  if (message.role === "user") return { entries: said("user", text, at) };
  if (message.role === "tool") return { entries: results.map((one) => resultEntry(one, at)) };
  if (message.role !== "assistant") return UNKNOWN;
  if (message.is_summary_message) return { entries: said("note", COMPACTED, at) };
  return {
    entries: [
      ...said("assistant", text, at),
      ...calls.map(({ id, name, input }) => toolCall(name, input, id, at)),
      ...said("note", reason === "canceled" ? INTERRUPTED : null, at),
      ...said("error", reason === "error" ? error : null, at),
    ],
  };
}

export function messageSignals(message: Message): Signal[] {
  const { text, calls, results, reason, error } = read(message);
  if (message.role === "tool") return results.flatMap((one) => callEnded(textAt(one, "tool_call_id")));
  if (message.role !== "assistant" || message.is_summary_message) return [];
  const model: Signal[] = message.model ? [{ type: "model", model: message.model }] : [];
  if (reason === "canceled" || reason === "permission_denied")
    return [...model, { type: "idle", outcome: "interrupted" }];
  if (reason === "error") return [...model, { type: "idle", outcome: "error", detail: error }];
  if (reason !== null && reason !== "tool_use" && calls.length === 0)
    return [...model, ...answerFact(text), { type: "idle", outcome: "finished" }];
  // A reply is finished only once its tools have run.
  const open = reason === null ? calls : [];
  const last = open.at(-1);
  return [
    ...model,
    ...open.flatMap(({ id, name, input }) => callBegan(id, callOf(name, input))),
    { type: "working", detail: last ? describeTool(last.name, last.input) : null },
  ];
}
