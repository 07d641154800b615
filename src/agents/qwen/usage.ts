// Qwen Code records every request in its conversation's file, a subagent's too. A fork's copies are marked.

import { checked, fillAfter, tokenCount, type UsageFormat } from "../../model/usage.ts";
import { field, numberAt, textAt, timeAt } from "../json.ts";

export const qwenUsage: UsageFormat = {
  marks: /"(?:qwen-code\.api_response|usageMetadata|chat_compression)"/,
  decode(record) {
    if (field(record, "subtype") === "chat_compression") return { context: null };
    const reply = field(record, "usageMetadata");
    if (reply) {
      const input = tokenCount(field(reply, "promptTokenCount"));
      const counts = checked({ input, cache_read: 0, cache_write: 0, output: 0 });
      return { context: fillAfter(counts, numberAt(record, "contextWindowSize") || null) };
    }
    const event = field(record, "systemPayload", "uiEvent");
    if (field(event, "event.name") !== "qwen-code.api_response") return null;
    const count = (name: string): number => tokenCount(field(event, `${name}_token_count`));
    const cached = tokenCount(field(event, "cached_content_token_count") ?? 0);
    const counts = checked({
      input: count("input") - cached,
      cache_read: cached,
      cache_write: 0,
      // Some providers count reasoning in the output, and some beside it. The total has it once.
      output: Math.max(count("output"), (count("total") || 0) - count("input")),
    });
    const at = timeAt(record, "timestamp");
    const key = textAt(record, "uuid") ?? `${at} ${textAt(event, "response_id")}`;
    return { requests: [{ key, at, model: textAt(event, "model"), counts, inherited: !!field(record, "forkedFrom") }] };
  },
};
