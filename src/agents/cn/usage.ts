// Continue keeps each reply's tokens, but not its time: a request is dated by its file, as that was when it was read.
// Its own costs are left alone, as it makes one up for a model that it has no price for.
import { checked, fillAfter, tokenCount, type UsageFormat } from "../../model/usage.ts";
import { field, numberAt, textAt } from "../json.ts";

export const cnUsage: UsageFormat = {
  marks: /"usage"/,
  decode(record) {
    const usage = field(record, "item", "message", "usage");
    const at = Math.floor(numberAt(record, "writtenAt"));
    // A compaction deletes the replies before it, so the total says that some are left out.
    if (field(record, "item", "conversationSummary"))
      return { requests: [{ key: `compacted ${at}`, at, model: null, counts: null }], context: null };
    if (!usage) return null;
    const detail = (name: string): unknown => field(usage, "prompt_tokens_details", name);
    const cache_read = tokenCount(detail("cache_read_tokens") ?? detail("cached_tokens") ?? 0);
    const cache_write = tokenCount(detail("cache_write_tokens") ?? 0);
    const [prompt, output] = [tokenCount(field(usage, "prompt_tokens")), tokenCount(field(usage, "completion_tokens"))];
    // Anthropic's count of a prompt leaves the cache out, and only its replies name what was written there.
    const input = detail("cache_write_tokens") === undefined ? prompt - cache_read : prompt;
    const counts = checked({ input, cache_read, cache_write, output });
    // A fork copies its items, which have no ids.
    const key = `${numberAt(record, "position")} ${prompt} ${cache_read} ${output}`;
    return { requests: [{ key, at, model: textAt(usage, "model"), counts }], context: fillAfter(counts) };
  },
};
