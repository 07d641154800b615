// Cline keeps the counts of each reply with it, and a fork copies replies with their ids.

import { checked, fillAfter, tokenCount, type UsageFormat } from "../../model/usage.ts";
import { epochAt, field, textAt } from "../json.ts";

export const clineUsage: UsageFormat = {
  marks: /"metrics"/,
  decode(message) {
    const metrics = field(message, "metrics");
    if (!metrics) return null;
    const [read, written] = ["cacheReadTokens", "cacheWriteTokens"].map((key) =>
      tokenCount(field(metrics, key) ?? 0),
    ) as [number, number];
    const counts = checked({
      input: tokenCount(field(metrics, "inputTokens")) - read - written,
      cache_read: read,
      cache_write: written,
      output: tokenCount(field(metrics, "outputTokens")),
    });
    const at = epochAt(message, "ts");
    const request = {
      key: `${textAt(message, "id")} ${at}`,
      at,
      model: textAt(message, "modelInfo", "id"),
      provider: textAt(message, "modelInfo", "provider"),
      counts,
      cost: field(metrics, "cost"),
      doubtful: true,
    };
    return { requests: [request], context: fillAfter(counts, null) };
  },
};
