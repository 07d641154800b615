// Claude Code repeats a request's usage on each block of its reply. Its cost is a running total, written as it exits.

import {
  type Checkpoint,
  checked,
  costOf,
  fillAfter,
  type ModelRequest,
  tokenCount,
  type UsageFormat,
} from "../../model/usage.ts";
import { field, numberAt, textAt, timeAt } from "../json.ts";

interface Memory {
  /** The key of the last checkpoint. */
  checkpoint: string;
  latestAt: number;
  inheritedAt: number;
  /** The answer to a call outside any turn does not name its model. */
  callModel: string | null;
}

const TOTALS = ["inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];

/** For any other model, it takes a price of its own choosing. */
const prices = (model: string): boolean => /claude|opus|sonnet|haiku|^default$/i.test(model);

function countsIn(usage: unknown): Pick<ModelRequest, "counts" | "longWrite"> {
  const counts = checked({
    input: tokenCount(field(usage, "input_tokens")),
    cache_read: tokenCount(field(usage, "cache_read_input_tokens") ?? 0),
    cache_write: tokenCount(field(usage, "cache_creation_input_tokens") ?? 0),
    output: tokenCount(field(usage, "output_tokens")),
  });
  const long = tokenCount(field(usage, "cache_creation", "ephemeral_1h_input_tokens")) || 0;
  return { counts, longWrite: Math.min(long, counts?.cache_write ?? 0) };
}

function checkpointIn(record: unknown, memory: Partial<Memory>): Checkpoint | undefined {
  const models = Object.entries(field(record, "modelUsage") ?? {});
  const tokens = models.flatMap(([, used]) => TOTALS.map((key) => numberAt(used, key))).reduce((a, b) => a + b, 0);
  const origin = numberAt(record, "startTime");
  const [key, after = null] = [`${origin} ${tokens}`, memory.checkpoint];
  if (key === after || !(tokens > 0)) return undefined;
  memory.checkpoint = key;
  let costs: Checkpoint["costs"] = field(record, "hasUnknownModelCost") ? null : Object.create(null);
  for (const [name, used] of models) {
    // `opus[1m]` answers as `opus`.
    const [model, cost] = [name.replace(/\[\w+\]$/, ""), costOf(field(used, "costUSD"))];
    if (cost === null && numberAt(used, "outputTokens") > 0) costs = null;
    if (costs) costs[model] = (costs[model] ?? 0) + (cost ?? 0);
  }
  const inherits = origin > 0 && origin <= (memory.inheritedAt ?? 0);
  return { key, after, origin, at: memory.latestAt ?? 0, inherits, tokens, costs };
}

export const claudeUsage: UsageFormat<Memory> = {
  marks: /"(?:usage|cost-state|compact_boundary|model_call|api-request-route)"/,
  prices,
  decode(record, memory) {
    const [type, at] = [field(record, "type"), timeAt(record, "timestamp")];
    if (at > (memory.latestAt ?? 0)) memory.latestAt = at;
    if (type === "cost-state") return { checkpoint: checkpointIn(record, memory) };
    if (type === "api-request-route") return { subscription: field(record, "credential") === "login" };
    if (field(record, "subtype") === "compact_boundary") return { context: null };
    if (field(record, "attachment", "type") === "model_call") {
      memory.callModel = textAt(record, "attachment", "sent", "model") ?? memory.callModel;
      const came = field(record, "attachment", "came");
      const [key, usage] = [textAt(came, "requestId") ?? textAt(record, "uuid"), field(came, "usage")];
      return key && usage ? { requests: [{ key, at, model: memory.callModel ?? null, ...countsIn(usage) }] } : null;
    }
    const message =
      type === "assistant" && field(record, "agentId") !== "model-calls" ? field(record, "message") : null;
    const [model, usage, sessionId] = [textAt(message, "model"), field(message, "usage"), field(record, "sessionId")];
    if (!usage || model?.startsWith("<")) return null;
    const id = textAt(message, "id") ?? textAt(record, "requestId") ?? textAt(record, "uuid");
    const key = id ?? `${sessionId} ${at} ${JSON.stringify(usage)}`;
    const namesAnother = (name: string): boolean => (field(record, name) ?? sessionId) !== sessionId;
    const inherited = !!field(record, "forkedFrom") || namesAnother("requestSessionId");
    // A copy keeps its `session_id`, but after /clear that still names the conversation before.
    const [doubtful, isSubagent] = [namesAnother("session_id"), !!field(record, "isSidechain")];
    if (inherited && at) memory.inheritedAt = at;
    const request = { key, at, model, inherited, doubtful, after: memory.checkpoint, ...countsIn(usage) };
    return { requests: [request], context: isSubagent ? undefined : fillAfter(request.counts) };
  },
  decodeStatus(input) {
    const [conversation, total] = [textAt(input, "session_id"), field(input, "cost", "total_cost_usd")];
    if (!conversation) return null;
    return {
      conversation,
      window: tokenCount(field(input, "context_window", "context_window_size")) || null,
      cost: total === 0 ? 0 : prices(textAt(input, "model", "id") ?? "") ? costOf(total) : null,
      subscription: !!field(input, "rate_limits"),
    };
  },
};
