// A conversation in pages, as clients are given it. These shapes are also JSON.
import type { Entry, Title, Unread } from "../../../model/conversation.ts";
import { plural } from "../../../model/words.ts";

export interface ConversationHead {
  id: string;
  kind: string;
  /** The best that this page knows of. */
  title: Title | null;
  cwd: string | null;
  updated_at: string;
  /** The name of the agent that has it. */
  agent: string | null;
  /** For a subagent: the conversation that started it. */
  parent: string | null;
}

/** One entry's place. Entries that were written together share a position, and are always on one page. */
export interface Spot {
  position: number;
  index: number;
}

export interface PagedEntry extends Omit<Entry, "at">, Spot {
  at: string | null;
  /** The characters that were left off its end. */
  cut?: number;
  /** A note that stands for so many records that could not be read. */
  unread?: { why: Unread; count: number };
}

export interface ConversationPage {
  conversation: ConversationHead;
  /** Oldest first. */
  entries: PagedEntry[];
  /** Whether there are entries before these, and after them. */
  older: boolean;
  newer: boolean;
  /** The `since` of a later request. */
  mark: string;
  /** Nothing has changed since the `since` that was given, and `entries` is empty. */
  unchanged?: true;
}

/** A match in a result is at its call. */
export interface Match extends Spot {
  in_result: boolean;
  /** The `before` of a page that shows what follows it. Null near the end. */
  before: number | null;
}

export const compareSpots = (a: Spot, b: Spot): number => a.position - b.position || a.index - b.index;

export type UnreadCounts = Record<Unread, number>;

export function unreadIn(entries: readonly PagedEntry[]): UnreadCounts {
  const counts = { damaged: 0, too_long: 0, unknown: 0 };
  for (const { unread } of entries) if (unread) counts[unread.why] += unread.count;
  return counts;
}

const WHY: Record<Unread, string> = { damaged: "damaged", too_long: "too long", unknown: "of an unknown type" };

/** Empty if all was read. */
export function unreadWords(counts: Partial<UnreadCounts>): string {
  const some = Object.entries(counts).filter(([, count]) => count > 0) as [Unread, number][];
  const total = some.reduce((sum, [, count]) => sum + count, 0);
  const reasons = some.map(([why, count]) => (some.length > 1 ? `${count} ${WHY[why]}` : WHY[why]));
  return total > 0 ? `${plural(total, "record")} could not be read: ${reasons.join(", ")}.` : "";
}

/** `Dec 31 14:02`, in this process's time zone. */
export function timeWords(at: string): string {
  const time = new Date(at);
  return `${time.toDateString().slice(4, 10).replace(" 0", " ")} ${time.toTimeString().slice(0, 5)}`;
}

/** Each call's result. A call's id may come again later, so a result goes to the nearest call before it. */
export function resultsOf(entries: readonly PagedEntry[]): Map<PagedEntry, PagedEntry> {
  const [waiting, results] = [new Map<string, PagedEntry>(), new Map<PagedEntry, PagedEntry>()];
  for (const entry of entries) {
    if (!entry.call) continue;
    const call = waiting.get(entry.call);
    if (entry.role === "tool_call") waiting.set(entry.call, entry);
    else if (call && waiting.delete(entry.call)) results.set(call, entry);
  }
  return results;
}
