// Pi prices each request by its own settings. A fork copies every entry, with its id and time.

import { checked, fillAfter, isSubscription, tokenCount, type UsageFormat } from "../../model/usage.ts";
import { field, textAt, timeAt } from "../json.ts";

interface Memory {
  /** Until a fork's first request of its own: when it began. */
  forkedAt: number | null;
  /** A summary does not name its model. */
  model: string | null;
  provider: string | null;
}

export const piUsage: UsageFormat<Memory> = {
  marks: /"(?:usage|parentSession|model_change|compaction)"/,
  prices: () => true,
  decode(record, memory) {
    const [type, at, message] = [field(record, "type"), timeAt(record, "timestamp"), field(record, "message")];
    if (type === "session") memory.forkedAt = at || null;
    const isReply = field(message, "role") === "assistant";
    if (isReply || type === "model_change") {
      memory.model = textAt(message, "model") ?? textAt(record, "modelId");
      memory.provider = textAt(message ?? record, "provider");
    }
    const usage = field(message ?? record, "usage");
    const afterSummary = type === "compaction" ? null : undefined;
    if (!usage) return { context: afterSummary };
    const counts = checked({
      input: tokenCount(field(usage, "input")),
      cache_read: tokenCount(field(usage, "cacheRead") ?? 0),
      cache_write: tokenCount(field(usage, "cacheWrite") ?? 0),
      output: tokenCount(field(usage, "output")),
    });
    const inherited = at < (memory.forkedAt ?? 0);
    if (!inherited) memory.forkedAt = null;
    const [model, provider] = (["model", "provider"] as const).map((key) => textAt(record, key) ?? memory[key]);
    const [key, cost] = [`${textAt(record, "id")} ${at}`, field(usage, "cost", "total")];
    return {
      requests: [{ key, at, model: model ?? null, provider, counts, cost, inherited }],
      context: isReply ? fillAfter(counts) : afterSummary,
      subscription: isSubscription(provider ?? null),
    };
  },
};
