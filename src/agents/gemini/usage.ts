// Gemini CLI writes a reply again whenever one of its calls moves on, and a fork copies replies with their ids.

import { checked, fillAfter, tokenCount, type UsageFormat } from "../../model/usage.ts";
import { field, listAt, textAt, timeAt } from "../json.ts";

interface Memory {
  /** Until its first reply of its own: when the conversation began. */
  startedAt: number | null;
}

const windowOf = (model: string | null): number | null => (model?.startsWith("gemini-") ? 1_048_576 : null);

export const geminiUsage: UsageFormat<Memory> = {
  marks: /"(?:tokens|startTime)"/,
  decode(record, memory) {
    if (memory.startedAt === undefined) memory.startedAt = timeAt(record, "startTime") || null;
    const messages = [record, ...listAt(record, "$set", "messages"), ...listAt(record, "messages")];
    const requests = messages.flatMap((message) => {
      const [tokens, at] = [field(message, "tokens"), timeAt(message, "timestamp")];
      if (!tokens) return [];
      const key = textAt(message, "id") ?? `${at} ${JSON.stringify(tokens)}`;
      const optional = (name: string): number => tokenCount(field(tokens, name) ?? 0);
      const counts = checked({
        input: tokenCount(field(tokens, "input")) - optional("cached") + optional("tool"),
        cache_read: optional("cached"),
        cache_write: 0,
        output: tokenCount(field(tokens, "output")) + optional("thoughts"),
      });
      const inherited = at < (memory.startedAt ?? 0);
      return { key, at, model: textAt(message, "model"), counts, inherited };
    });
    if (requests.some(({ inherited }) => !inherited)) memory.startedAt = null;
    const last = requests.at(-1);
    return last ? { requests, context: fillAfter(last.counts, windowOf(last.model)) } : null;
  },
};
