// Cuts one page from a conversation.
import type { Conversation } from "../../../../agents/kind.ts";
import { iso } from "../../../../daemon/fleet/handles.ts";
import type { Censor } from "../../../../model/censor.ts";
import type { Entry, Step, Title } from "../../../../model/conversation.ts";
import { type ConversationPage, type PagedEntry, unreadWords } from "../../model/pages.ts";
import { betterTitle } from "../../model/work.ts";
import { inSlices } from "../slices.ts";

export interface Asked {
  before?: number | undefined;
  after?: number | undefined;
  /** It need go no further back than this position. */
  backTo?: number | undefined;
  whole?: boolean | undefined;
}

/** A step that has something to show. `count`: the unreadable records in a row that it stands for. */
type Shown = Pick<Step, "position" | "entries" | "unread"> & { count: number };

/** In characters. With one step more than a page, and every character escaped, an answer still fits a line of 8 MiB. */
const SIZES = {
  usual: { entries: 100, page: 200_000, step: 400_000, text: 200_000, result: 20_000 },
  whole: { entries: 2000, page: 200_000, step: 1_000_000, text: 1_000_000, result: 1_000_000 },
};
type Sizes = (typeof SIZES)["usual"];

const roomFor = ({ role }: Entry, sizes: Sizes): number => (role === "tool_result" ? sizes.result : sizes.text);

function lengthOf({ entries }: Shown, sizes: Sizes): number {
  return entries.reduce((sum, entry) => sum + Math.min(entry.text.length, roomFor(entry, sizes)), 0);
}

function entriesOf(step: Shown, sizes: Sizes, censor: Censor | undefined): PagedEntry[] {
  const { position, entries, unread: why, count } = step;
  const share = lengthOf(step, sizes) > sizes.step ? Math.floor(sizes.step / entries.length) : Infinity;
  const paged = entries.map((entry, index): PagedEntry => {
    const whole = censor?.(entry.text) ?? entry.text;
    const most = Math.min(share, roomFor(entry, sizes));
    const text = whole.length > most ? whole.slice(0, most).replace(/\p{Cs}$/u, "") : whole;
    const cut = whole.length - text.length;
    return { ...entry, text, at: entry.at ? iso(entry.at) : null, position, index, ...(cut > 0 && { cut }) };
  });
  if (!why) return paged;
  // The reader may have made a note of it already.
  const rest = why === "too_long" && paged.at(-1)?.role === "note" ? paged.slice(0, -1) : paged;
  const text = unreadWords({ [why]: count });
  return [...rest, { role: "note", text, at: null, position, index: rest.length, unread: { why, count } }];
}

export async function cutPage(
  conversation: Conversation,
  { before, after, backTo = -1, whole }: Asked,
  censor: Censor | undefined,
  closed: AbortSignal,
): Promise<Pick<ConversationPage, "entries" | "older" | "newer"> & { title: Title | null }> {
  const sizes = whole ? SIZES.whole : SIZES.usual;
  /** Newest first. */
  const kept: Shown[] = [];
  let [count, length, newer, title] = [0, 0, before !== undefined, null as Title | null];
  const tally = (step: Shown, sign: 1 | -1): void => {
    count += sign * Math.max(1, step.entries.length);
    length += sign * lengthOf(step, sizes);
  };
  const isFull = (): boolean => count >= sizes.entries || length >= sizes.page;

  const reachedStart = await inSlices(conversation.before(before), closed, (step) => {
    const { position, entries, unread } = step;
    title = betterTitle(title, step.title);
    if (entries.length === 0 && !unread) return true;
    const last = kept.at(-1);
    if (after !== undefined && position <= after) return false;
    if (last && entries.length === 0 && last.entries.length === 0 && last.unread === unread) {
      Object.assign(last, { position, count: last.count + 1 });
      return true;
    }
    if (after === undefined && last && (isFull() || last.position <= backTo)) return false;
    const shown = { position, entries, unread, count: 1 };
    kept.push(shown);
    tally(shown, 1);
    // Two at least, so that a page that starts with a known step still brings a new one.
    while (after !== undefined && kept.length > 2 && isFull()) {
      tally(kept.shift() as Shown, -1);
      newer = true;
    }
    return true;
  });
  const entries = kept.reverse().flatMap((step) => entriesOf(step, sizes, censor));
  return { entries, older: !reachedStart, newer, title };
}
