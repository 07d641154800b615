import type { Signal } from "../../model/observation/signals.ts";
import { parseJson } from "../../model/values.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { field, textAt } from "../json.ts";

/** The tool call that a record of a rollout begins or ends. */
export function rolloutCalls(record: unknown): Signal[] {
  const payload = field(record, "payload");
  const [type, id] = [textAt(payload, "type"), textAt(payload, "call_id")];
  if (type?.endsWith("_call_output")) return callEnded(id);
  if (type !== "function_call" && type !== "custom_tool_call") return [];
  const [namespace, name] = [textAt(payload, "namespace"), textAt(payload, "name")];
  const input = textAt(payload, "input") ?? parseJson(textAt(payload, "arguments") ?? "");
  return callBegan(id, callOf(namespace?.startsWith("mcp__") ? `${namespace}__${name}` : name, input));
}
