// Codex writes a record for each request. Older versions wrote only `token_count`, which they also repeat.

import { type Counts, checked, tokenCount, type UsageFormat, type Used } from "../../model/usage.ts";
import { field, textAt, timeAt } from "../json.ts";

interface Memory {
  model: string | null;
  /** This version writes records, so a `token_count` adds nothing. */
  hasRecords: boolean;
  /** The last running total. */
  total: number[];
  /** The conversation whose running total this one goes on from. An older fork begins with a copy of it. */
  origin: string | null;
  copiedUntil: number;
}

/** The copy has new times: those at which it was made. */
const COPYING_MS = 1000;
const KEYS = ["input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"];

const numbersIn = (usage: unknown): number[] =>
  KEYS.map((key) => Number(field(usage, key) ?? (key.startsWith("cache") ? 0 : Number.NaN)));

function countsOf(numbers: readonly number[]): Counts | null {
  const [all = 0, cache_read = 0, cache_write = 0, output = 0] = numbers.map(tokenCount);
  return checked({ input: all - cache_read - cache_write, cache_read, cache_write, output });
}

function tokenCountEvent(payload: unknown, at: number, memory: Partial<Memory>): Used {
  const [last, running] = [field(payload, "info", "last_token_usage"), field(payload, "info", "total_token_usage")];
  const [tokens, window] = [field(last, "total_tokens"), field(payload, "info", "model_context_window")].map(
    tokenCount,
  );
  const used: Used = {
    context: tokens ? { tokens, window: window || null } : undefined,
    subscription: !!field(payload, "rate_limits", "primary"),
  };
  if (memory.hasRecords || !(running ?? last)) return used;
  const [total, before = []] = [numbersIn(running ?? last), memory.total];
  memory.total = total;
  if (running && String(total) === String(before)) return used;
  const counts = countsOf(last ? numbersIn(last) : total.map((count, index) => count - (before[index] ?? 0)));
  const key = `${memory.origin} ${running ? total : at} ${counts?.output}`;
  return {
    ...used,
    requests: [{ key, at, model: memory.model ?? null, counts, inherited: at < (memory.copiedUntil ?? 0) }],
  };
}

export const codexUsage: UsageFormat<Memory> = {
  marks: /"(?:token_usage_record|token_count|turn_context|session_meta)"/,
  decode(record, memory) {
    const [type, payload, at] = [field(record, "type"), field(record, "payload"), timeAt(record, "timestamp")];
    if (type === "turn_context") memory.model = textAt(payload, "model") ?? memory.model;
    if (type === "session_meta") {
      const parent = textAt(payload, "forked_from_id");
      const spawner = textAt(payload, "source", "subagent", "thread_spawn", "parent_thread_id");
      // The headings of its ancestors follow its own, the oldest last.
      const isCopy = memory.origin !== undefined && !field(payload, "history_base");
      if (at && (parent || isCopy)) memory.copiedUntil ??= at + COPYING_MS;
      if (!field(payload, "history_base") || !memory.origin) memory.origin = parent ?? spawner ?? textAt(payload, "id");
    }
    if (type === "event_msg" && field(payload, "type") === "token_count") return tokenCountEvent(payload, at, memory);
    if (type !== "token_usage_record") return null;
    memory.hasRecords = true;
    const [model, maker] = [textAt(payload, "model") ?? memory.model ?? null, textAt(payload, "thread_id")];
    const key = textAt(payload, "response_id") ?? `${maker} ${at}`;
    return { requests: [{ key, at, model, maker, counts: countsOf(numbersIn(field(payload, "usage"))) }] };
  },
};
