import type { History, PastConversation } from "./types.ts";

/** A conversation and its machine. */
export type Placed = PastConversation & { host: string };

/** Several machines' answers as one. Each keeps its own order, and of their next ones the latest goes first. */
export function mergeHistories(answers: readonly (readonly [host: string, history: History])[]): Placed[] {
  const queues = answers.map(([host, { conversations }]) => conversations.map((one) => ({ ...one, host })));
  const merged: Placed[] = [];
  for (;;) {
    const next = queues.reduce(
      (best, one) => ((one[0]?.updated_at ?? "") > (best[0]?.updated_at ?? "") ? one : best),
      [],
    );
    if (next.length === 0) return merged;
    merged.push(...next.splice(0, 1));
  }
}
