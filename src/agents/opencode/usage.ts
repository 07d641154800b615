// OpenCode prices each request by its own settings. A fork's copies have new ids, and keep their times.

import { checked, fillAfter, isSubscription, tokenCount, tokensIn, type UsageFormat } from "../../model/usage.ts";
import { epochAt, field, listAt, numberAt, textAt } from "../json.ts";

interface Memory {
  /** The time of its first message that is no copy. */
  ownSince: number;
}

export const opencodeUsage: UsageFormat<Memory> = {
  marks: /"tokens"/,
  prices: () => true,
  decode(record, memory) {
    const [session, message] = [field(record, "session"), field(record, "message")];
    const at = epochAt(field(message, "time"), "created");
    if (at >= numberAt(session, "time_created")) memory.ownSince ??= at;
    if (field(message, "role") !== "assistant") return null;
    // In older versions one message took several requests, and kept only the last one's tokens.
    const steps = listAt(record, "parts").filter((part) => field(part, "type") === "step-finish");
    const [model, provider] = [textAt(message, "modelID"), textAt(message, "providerID")];
    const inherited = memory.ownSince === undefined;
    const requests = (steps.length > 1 ? steps : [message]).flatMap((step, index) => {
      const tokens = field(step, "tokens");
      const counts = checked({
        input: tokenCount(field(tokens, "input")),
        cache_read: tokenCount(field(tokens, "cache", "read") ?? 0),
        cache_write: tokenCount(field(tokens, "cache", "write") ?? 0),
        output: tokenCount(field(tokens, "output")) + tokenCount(field(tokens, "reasoning") ?? 0),
      });
      const key = `${at} ${index} ${counts?.input} ${counts && tokensIn(counts)}`;
      return tokens ? { key, at, model, provider, counts, cost: field(step, "cost"), inherited } : [];
    });
    const last = requests.at(-1);
    const context = last && (field(message, "summary") ? null : fillAfter(last.counts));
    return { requests, context, subscription: isSubscription(provider) };
  },
};
