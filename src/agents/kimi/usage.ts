// Kimi Code writes one record for each request, with no id. A fork copies them with their times.

import { checked, fillAfter, tokenCount, type UsageFormat } from "../../model/usage.ts";
import { epochAt, field, textAt } from "../json.ts";

interface Memory {
  /** The model of the last request. A record of usage has only the name that its user gave that. */
  model: string | null;
}

export const kimiUsage: UsageFormat<Memory> = {
  marks: /"type":"(?:usage\.record|llm\.request|context\.apply_compaction)"/,
  decode(record, memory) {
    const type = textAt(record, "type");
    if (type === "llm.request") memory.model = textAt(record, "model");
    if (type === "context.apply_compaction") return { context: null };
    if (type !== "usage.record") return null;
    const [usage, at] = [field(record, "usage"), epochAt(record, "time")];
    const counts = checked({
      input: tokenCount(field(usage, "inputOther")),
      cache_read: tokenCount(field(usage, "inputCacheRead") ?? 0),
      cache_write: tokenCount(field(usage, "inputCacheCreation") ?? 0),
      output: tokenCount(field(usage, "output")),
    });
    const key = `${at} ${Object.values(counts ?? {}).join(" ")}`;
    const request = { key, at, model: memory.model ?? textAt(record, "model"), counts, doubtful: true };
    return {
      requests: [request],
      context: field(record, "usageScope") === "turn" ? fillAfter(counts, null) : undefined,
    };
  },
};
