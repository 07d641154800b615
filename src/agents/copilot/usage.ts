// Copilot CLI records each request once, with the session that made it. Its `cost` counts premium requests, not dollars.

import { checked, fillAfter, tokenCount, type UsageFormat } from "../../model/usage.ts";
import { field, numberAt, textAt, timeAt } from "../json.ts";
import { isSubagents } from "./transcript.ts";

export const copilotUsage: UsageFormat = {
  marks: /"session\.(?:usage_record|compaction_complete)"/,
  decode(event) {
    const type = field(event, "type");
    const data = field(event, "data");
    const usage = field(data, type === "session.usage_record" ? "usage" : "compactionTokensUsed");
    const isCompacted = type === "session.compaction_complete" && !isSubagents(event) && !!field(data, "success");
    if (!usage) return isCompacted ? { context: null } : null;
    const optional = (name: string): number => tokenCount(field(usage, name) ?? 0);
    const [cache_read, cache_write] = [optional("cacheReadTokens"), optional("cacheWriteTokens")];
    const counts = checked({
      input: tokenCount(field(usage, "inputTokens")) - cache_read - cache_write,
      cache_read,
      cache_write,
      output: tokenCount(field(usage, "outputTokens")),
    });
    const at = timeAt(event, "timestamp");
    const key = textAt(event, "id") ?? `${at} ${textAt(usage, "apiCallId")}`;
    // A subagent's names a session of its own, which has no file.
    const maker = field(usage, "parentToolCallId") ? null : textAt(usage, "accounting", "sourceSessionId");
    const isOwn = !isSubagents(event) && field(usage, "interactionType") === "conversation-agent";
    return {
      requests: [{ key, at, model: textAt(usage, "model") ?? textAt(data, "model"), counts, maker, doubtful: !maker }],
      context: isOwn ? fillAfter(counts, numberAt(usage, "maxPromptTokens") || null) : isCompacted ? null : undefined,
      ...(type === "session.usage_record" && { subscription: field(usage, "isByok") !== true }),
    };
  },
};
