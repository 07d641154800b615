// What became of the backlog's items over a time.
import { amountOf } from "../../../model/dollars.ts";
import { joined, listing, oneLine, plural } from "../../../model/words.ts";
import type { Results } from "../../../protocol/methods.ts";

type Item = Results["radar.backlog.get"]["item"];

/** Also JSON. */
export type RecapItem = Pick<Item, "name" | "state" | "kind" | "rounds" | "cost_usd" | "commit"> & {
  /** Why it failed, or what it waits for. */
  detail: string | null;
};

const MAX_ITEMS = 200;

/** Those that ended in that time, in that order, and then those that are under way. */
export function itemsSince(items: readonly Item[], since: number): RecapItem[] {
  const endOf = ({ ended_at }: Item): number => (ended_at ? Date.parse(ended_at) : Number.MAX_SAFE_INTEGER);
  return items
    .filter((item) => item.run !== null && endOf(item) >= since)
    .sort((a, b) => endOf(a) - endOf(b))
    .slice(-MAX_ITEMS)
    .map(({ name, state, kind, rounds, cost_usd, commit, reason, note, waits_for, needs_review }) => {
      const detail = state === "review" ? (note ?? needs_review[0] ?? null) : (reason ?? waits_for);
      return { name, state, kind, rounds, cost_usd, commit, detail };
    });
}

const WORDS = {
  landed: "landed",
  review: "waiting for your review",
  failed: "failed",
  landing: "landing",
  running: "running",
  cancelled: "cancelled",
};

/** One line, with up to `most` names for each state, or none. */
export function backlogSummary(items: readonly RecapItem[] = [], most = 5): string[] {
  const groups = Object.entries(WORDS).flatMap(([state, words]) => {
    const names = items.filter((item) => item.state === state).map(({ name }) => name);
    return names.length > 0 ? `${names.length} ${words} (${listing(names, most)})` : [];
  });
  return groups.length > 0 ? [`Backlog: ${joined(...groups)}`] : [];
}

export function itemWords({ name, state, kind, rounds, cost_usd, commit, detail }: RecapItem): string {
  const what = `${name} ${state === "review" ? "passed, and waits for your review" : state}${commit ? ` as ${commit.slice(0, 7)}` : ""}`;
  return joined(
    what,
    kind,
    rounds > 0 && plural(rounds, "round"),
    cost_usd !== null && amountOf(cost_usd),
    detail && oneLine(detail, 200),
  );
}
