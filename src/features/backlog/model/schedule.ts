// Which items start now, and what each of the others waits for.
import { amountOf } from "../../../model/dollars.ts";
import { listing, plural } from "../../../model/words.ts";
import type { BacklogRecord, ItemRecord, ItemState } from "./types.ts";

/** So many in a row point at the project, such as a check that fails on the branch itself, and not at the items. */
export const MAX_FAILURES_IN_A_ROW = 5;

export interface Limits {
  parallel: number;
  maxReview: number;
  maxBlocked: number;
  budget: number | null;
}

type Sourced = Pick<ItemRecord, "source">;

export interface Standing {
  backlog: Pick<BacklogRecord, "land" | "failuresInARow">;
  limits: Limits;
  running: readonly (Sourced & { blocked: boolean })[];
  inReview: number;
  /** Null if some of it has no price. */
  spent: number | null;
}

/** Why `--land` leaves an item for a person. */
export function reviewReasons({ source, work }: Pick<ItemRecord, "source" | "work">): string[] {
  const redefined = work?.redefined ?? [];
  return [
    source === "agent" && "an agent wrote its task",
    source === "issue" && "its task comes from an issue",
    redefined.length > 0 && `it changed what defines a check: ${listing(redefined, 3)}`,
    work?.setback && `its last landing did not complete: ${work.setback}`,
  ].filter((reason) => typeof reason === "string");
}

export function unmetAfter(
  { after }: Pick<ItemRecord, "after">,
  stateOf: (name: string) => ItemState | undefined,
): string | null {
  const unmet = after.filter((name) => stateOf(name) !== "landed");
  const dead = unmet.find((name) => stateOf(name) === "failed" || stateOf(name) === "cancelled");
  if (dead)
    return `${dead}, which ${stateOf(dead) === "failed" ? "failed" : "was cancelled"}: radar backlog retry ${dead}`;
  return unmet.length > 0 ? `${listing(unmet, 3)} to land` : null;
}

/** What holds every item back until a person acts, or null. */
export function standstill({ backlog, limits, inReview, spent }: Standing): string | null {
  const { budget, maxReview } = limits;
  if (backlog.failuresInARow >= MAX_FAILURES_IN_A_ROW)
    return `a look at why ${backlog.failuresInARow} items in a row have failed. "radar backlog start" resumes`;
  if (budget !== null && spent === null)
    return "a price: the budget cannot be enforced for a model that has none. Add it under [prices] in the settings";
  if (budget !== null && spent !== null && spent >= budget)
    return `more budget: ${amountOf(spent)} of ${amountOf(budget)} is spent. "radar backlog start" resets it`;
  return inReview >= maxReview ? `reviews: ${plural(inReview, "item")} of at most ${maxReview} in review` : null;
}

/** `obstacleOf` gives what else one item waits for. `ready` is in order, and has nothing unmet in `after`. */
export function schedule<T extends Sourced>(
  standing: Standing,
  ready: readonly T[],
  obstacleOf: (item: T) => string | null,
): { start: T[]; waits: Map<T, string> } {
  const { backlog, limits, running, inReview } = standing;
  const halt = standstill(standing);
  const needsPerson = ({ source }: Sourced): boolean => !backlog.land || source !== "person";
  const excused = Math.min(limits.maxBlocked, running.filter(({ blocked }) => blocked).length);
  let free = limits.parallel - running.length + excused;
  // What runs now will want a review too.
  let reviews = limits.maxReview - inReview - running.filter(needsPerson).length;
  const [start, waits] = [[] as T[], new Map<T, string>()];
  for (const item of ready) {
    const why =
      halt ??
      obstacleOf(item) ??
      (free <= 0 ? `its turn: ${limits.parallel} at a time` : null) ??
      (reviews <= 0 && needsPerson(item) ? `reviews: at most ${limits.maxReview} may wait` : null);
    if (why !== null) waits.set(item, why);
    else {
      start.push(item);
      free--;
      if (needsPerson(item)) reviews--;
    }
  }
  return { start, waits };
}
