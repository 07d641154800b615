// What one item of a Continue session's history says. An item has no time, and a call's result is kept inside it.
import type { Said, Todo } from "../../model/conversation.ts";
import type { Signal } from "../../model/observation/signals.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { answerFact } from "../hooks.ts";
import { describeTool, field, listAt, textAt } from "../json.ts";
import { COMPACTED, NOTHING, partsText, said, toolCall, toolResult, UNKNOWN } from "../transcripts.ts";

const OVER = /^(?:done|errored|canceled)$/;
const MAY_END: Signal = { type: "working", silentEnd: true };

function callsIn(item: unknown) {
  return listAt(item, "toolCallStates").map((state) => ({
    id: textAt(state, "toolCallId"),
    name: textAt(state, "toolCall", "function", "name"),
    input: field(state, "parsedArgs"),
    status: textAt(state, "status") ?? "",
    output: listAt(state, "output")
      .map((part) => textAt(part, "content") ?? "")
      .join("\n"),
  }));
}

/** Its tools call a file `filepath`. */
const withPath = (input: unknown): unknown => (textAt(input, "filepath") ? { path: textAt(input, "filepath") } : input);

const todosIn = (checklist: string): Todo[] =>
  [...checklist.matchAll(/^[ \t]*[-*] \[([ xX])\] +(.+)$/gm)].map(([, tick, text = ""]) => ({
    text,
    status: tick === " " ? "pending" : "done",
  }));

export const isSettled = (item: unknown): boolean => callsIn(item).every(({ status }) => OVER.test(status));

export function itemSays(item: unknown): Said {
  const [role, text] = [textAt(item, "message", "role"), partsText(field(item, "message", "content"))];
  if (field(item, "conversationSummary")) return { entries: said("note", COMPACTED, null) };
  if (role === "user") return { entries: said("user", text, null) };
  if (role !== "assistant") return role === "system" || role === "thinking" || role === "tool" ? NOTHING : UNKNOWN;
  const calls = callsIn(item).flatMap(({ id, name, input, status, output }) => [
    toolCall(name, withPath(input), id, null),
    ...(OVER.test(status) ? [toolResult(output, id, null, { failed: status !== "done" })] : []),
  ]);
  const checklist = callsIn(item).findLast(({ name }) => name === "Checklist");
  const todos = checklist && todosIn(textAt(checklist.input, "checklist") ?? "");
  return { entries: [...said("assistant", text, null), ...calls], todos };
}

/**
 * It saves no error and no interruption, and may go on after a reply, so only the screen ends a turn. Before a reply
 * that takes a notice: it can freeze for seconds with no spinner.
 */
export function itemSignals(item: unknown): Signal[] {
  const role = textAt(item, "message", "role");
  if (role !== "assistant" || field(item, "conversationSummary")) return [];
  const [model, calls] = [textAt(item, "message", "usage", "model"), callsIn(item)];
  const running = calls.find(({ status }) => !OVER.test(status));
  return [
    ...(model ? [{ type: "model", model } as const] : []),
    ...calls.flatMap(({ id, name, input, status }) =>
      OVER.test(status) ? callEnded(id) : callBegan(id, callOf(name, input)),
    ),
    ...(running ? [{ type: "working", detail: describeTool(running.name, withPath(running.input)) } as const] : []),
    ...(calls.length === 0 ? [...answerFact(partsText(field(item, "message", "content"))), MAY_END] : []),
  ];
}
