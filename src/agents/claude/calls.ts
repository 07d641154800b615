import type { Signal } from "../../model/observation/signals.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { field, listAt, textAt } from "../json.ts";

/** The tool calls that a record of the transcript begins or ends. */
export function transcriptCalls(record: unknown): Signal[] {
  return listAt(record, "message", "content").flatMap((part) =>
    textAt(part, "type") === "tool_use"
      ? callBegan(textAt(part, "id"), callOf(textAt(part, "name"), field(part, "input")))
      : callEnded(textAt(part, "tool_use_id")),
  );
}
