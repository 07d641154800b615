// What one of OpenCode's messages says. Its parts are rows of their own, which change while it is written.

import { INTERRUPTED, type Unread } from "../../model/conversation.ts";
import { epochAt, field, textAt } from "../json.ts";
import { COMPACTED, type KeyedEntry, once, said, toolCall, toolResult } from "../transcripts.ts";

/** A row's `data`, with its `id`. */
export type Row = { id: string; unread?: Unread };

const BOOKKEEPING = /^(?:reasoning|step-start|step-finish|snapshot|patch|agent|retry|subtask)$/;

function toolEntries(part: unknown, at: number): KeyedEntry[] {
  const [state, call] = [field(part, "state"), textAt(part, "callID")];
  const status = textAt(state, "status");
  // A pending call has no input yet.
  if (status === "pending") return [];
  const began = toolCall(textAt(part, "tool"), field(state, "input"), call, at);
  if (status === "running") return [once(began)];
  const text = textAt(state, "output") ?? textAt(state, "error") ?? "";
  const failed = status === "error" || field(state, "metadata", "exit");
  const subagent = textAt(state, "metadata", "sessionId");
  return [began, toolResult(text, call, epochAt(field(state, "time"), "end") || at, { failed, subagent })].map(once);
}

function partEntries(message: Row, part: Row, at: number, isSettled: boolean): KeyedEntry[] {
  const type = textAt(part, "type");
  if (type === "tool") return toolEntries(part, at);
  if (type === "compaction") return said("note", COMPACTED, at, part.id);
  const isShown = type === "text" && !field(part, "synthetic") && !field(part, "ignored");
  const role = field(message, "role") === "user" ? "user" : "assistant";
  const isWhole = role === "user" || isSettled || field(part, "time", "end");
  return isShown && isWhole ? said(role, textAt(part, "text"), at, part.id) : [];
}

/** `isSettled`: nothing more will be written to it. */
export function messageSays(
  message: Row,
  parts: readonly Row[],
  at: number,
  isSettled: boolean,
): { entries: KeyedEntry[]; unread: Unread | undefined } {
  const error = field(message, "error");
  const aborted = field(error, "name") === "MessageAbortedError";
  const why = aborted ? INTERRUPTED : (textAt(error, "data", "message") ?? textAt(error, "name"));
  // A compaction's summary is filed as a reply.
  const shown = field(message, "summary") === true ? [] : parts;
  const isKnown = (type: string): boolean => BOOKKEEPING.test(type) || /^(text|tool|compaction|file)$/.test(type);
  const unknown = parts.some((part) => !isKnown(textAt(part, "type") ?? "")) ? "unknown" : undefined;
  return {
    entries: [
      ...shown.flatMap((part) => partEntries(message, part, at, isSettled)),
      ...said(aborted ? "note" : "error", why, at, message.id),
    ],
    unread: [message, ...parts].find((row) => row.unread)?.unread ?? unknown,
  };
}
