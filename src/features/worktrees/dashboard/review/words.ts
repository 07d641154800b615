// Which words differ between a removed line and the added one that replaces it.
import { diffArrays } from "diff";
import type { PatchLine } from "../../../../model/diff.ts";
import type { Range } from "../../../../terminal/shown.ts";

const WORD = /[\p{L}\p{M}\p{N}_]+|\s+|./gsu;
/** It bounds the work on a line. */
const MAX_EDITS = 60;
/** Lines that share less than this are different lines, and marking most of both would say nothing. */
const LEAST_SHARED = 0.4;
/** Where lines were also added or removed, the partner is sought this far from the same place. */
const REACH = 4;
const MAX_RUN = 200;

export interface WordChanges {
  removed: Range[];
  added: Range[];
  /** The part of the longer line that is in both. */
  shared: number;
}

export function changedWords(before: string, after: string): WordChanges | null {
  const parts = diffArrays(before.match(WORD) ?? [], after.match(WORD) ?? [], { maxEditLength: MAX_EDITS });
  if (!parts) return null;
  const sides = { removed: { text: before, at: 0, ranges: [] }, added: { text: after, at: 0, ranges: [] } } as Record<
    "removed" | "added",
    { text: string; at: number; ranges: Range[] }
  >;
  let same = 0;
  for (const { value, added, removed } of parts) {
    const text = value.join("");
    if (!added && !removed) same += text.replace(/\s/g, "").length;
    for (const side of added ? [sides.added] : removed ? [sides.removed] : [sides.added, sides.removed]) {
      const [start, last] = [side.at, side.ranges.at(-1)];
      side.at += text.length;
      if (!added && !removed) continue;
      // Changed words with only a space between them read as one change.
      if (last && side.text.slice(last[1], start).trim() === "") side.ranges.splice(-1, 1, [last[0], side.at]);
      else side.ranges.push([start, side.at]);
    }
  }
  const longer = Math.max(...[before, after].map((text) => text.replace(/\s/g, "").length));
  const shared = longer === 0 ? 1 : same / longer;
  return shared < LEAST_SHARED ? null : { removed: sides.removed.ranges, added: sides.added.ranges, shared };
}

/** The changed words of one line. `textOf` gives a line as it is shown. */
export function wordsOf(lines: readonly PatchLine[], at: number, textOf: (at: number) => string): Range[] {
  const own = lines[at]?.type;
  if (own !== "added" && own !== "removed") return [];
  const edge = (from: number, step: number, type: string): number => {
    let to = from;
    while (lines[to + step]?.type === type && Math.abs(to - from) < MAX_RUN) to += step;
    return to;
  };
  // The removed lines end at `middle`, and the added ones follow.
  const middle = own === "removed" ? edge(at, 1, own) : edge(at, -1, own) - 1;
  if (lines[middle]?.type !== "removed" || lines[middle + 1]?.type !== "added") return [];
  const [first, last] = [edge(middle, -1, "removed"), edge(middle + 1, 1, "added")];
  const [ours, theirs] = own === "removed" ? [first, middle + 1] : [middle + 1, first];
  const [removed, added] = [middle - first + 1, last - middle];
  const surplus = Math.max(-REACH, Math.min(REACH, own === "removed" ? added - removed : removed - added));
  let best: WordChanges | null = null;
  for (let offset = 0; Math.abs(offset) <= Math.abs(surplus); offset += surplus < 0 ? -1 : 1) {
    const other = theirs + at - ours + offset;
    if (other < first || other > last || lines[other]?.type === own) continue;
    const changes = changedWords(textOf(Math.min(at, other)), textOf(Math.max(at, other)));
    if (changes && changes.shared > (best?.shared ?? 0)) best = changes;
  }
  return best?.[own] ?? [];
}
