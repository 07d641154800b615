// What the page keeps: the part of a conversation that it holds, and the reader's place in it.
import { type Dashboard, withDetails } from "../../../../dashboard/state.ts";
import type { Field } from "../../../../terminal/field.ts";
import { isSameEntry } from "../../model/held.ts";
import type { ConversationHead, ConversationPage, Match, PagedEntry, Spot } from "../../model/pages.ts";

/** A row, by its item, so that it stays the same row whatever is read before or after it. */
export interface Place extends Spot {
  row: number;
}

export interface Search {
  term: string;
  /** Null until they have arrived. */
  matches: readonly Match[] | null;
  total: number;
  at: number;
}

export interface View {
  subagent: string | undefined;
  /** Null until the first page has arrived. */
  head: ConversationHead | null;
  entries: readonly PagedEntry[];
  older: boolean;
  newer: boolean;
  /** Of the last page that is held. */
  mark: string | undefined;
  /** The first row on show, and the cursor's. Null while it follows the end. */
  pinned: { top: Place; cursor: Place } | null;
  /** The keys of the tool calls that are unfolded. */
  open: ReadonlySet<string>;
  typing: Field | null;
  search: Search | null;
  /** The request for another part of the conversation that is awaited. A later move gives it up. */
  jump: number | null;
  /** The view that a subagent's was opened from. */
  parent: View | null;
  zoomed: boolean;
}

const KEPT = "Conversation";
/** Past either, the end that is further from the reader is let go, and read again when it is reached. */
const MOST = { entries: 1000, characters: 2_000_000 };

export const NEW_VIEW: View = {
  ...{ subagent: undefined, head: null, entries: [], older: false, newer: false, pinned: null },
  ...{ mark: undefined, open: new Set(), typing: null, search: null, jump: null, parent: null, zoomed: false },
};

export const viewOf = ({ details }: Dashboard): View => (details.kept[KEPT] as View | undefined) ?? NEW_VIEW;

export const withView = (state: Dashboard, change: Partial<View>): Dashboard =>
  withDetails(state, { kept: { ...state.details.kept, [KEPT]: { ...viewOf(state), ...change } } });

function trimmed(view: View): View {
  const { entries, pinned } = view;
  const length = entries.reduce((sum, { text }) => sum + text.length, 0);
  if (entries.length <= MOST.entries && length <= MOST.characters) return view;
  const positionAt = (share: number): number => entries[Math.floor(entries.length * share)]?.position ?? 0;
  if (pinned && pinned.top.position < positionAt(0.5)) {
    const kept = entries.filter(({ position }) => position <= positionAt(0.75));
    return { ...view, entries: kept, newer: view.newer || kept.length < entries.length };
  }
  const kept = entries.filter(({ position }) => position >= positionAt(0.25));
  return { ...view, entries: kept, older: view.older || kept.length < entries.length };
}

/** A page in place of all that was held. */
export function withOnly(view: View, { conversation, entries, older, newer, mark }: ConversationPage): View {
  return {
    ...view,
    head: { ...conversation, title: conversation.title ?? view.head?.title ?? null },
    mark,
    entries,
    older,
    newer,
  };
}

/** A page that ends later than what is held. It replaces what it overlaps, and so takes back what was rewound. */
export function withLater(view: View, page: ConversationPage): View {
  if (page.unchanged) return view;
  if (view.head && view.head.id !== page.conversation.id)
    return withOnly({ ...NEW_VIEW, zoomed: view.zoomed, parent: view.parent, subagent: view.subagent }, page);
  const [first] = page.entries;
  const at = page.older ? view.entries.findIndex((held) => isSameEntry(held, first)) : -1;
  if (at >= 0)
    return trimmed({
      ...withOnly(view, page),
      entries: [...view.entries.slice(0, at), ...page.entries],
      older: view.older,
    });
  // More is new than fits a page. Whoever is reading further up stays there, and is given the rest on the way down.
  const last = view.entries.at(-1);
  const leavesGap = first && last && page.older && first.position > last.position;
  return view.pinned && leavesGap && !view.newer ? { ...view, newer: true } : withOnly(view, page);
}

/** The page that ends just before `position`. */
export function withEarlier(view: View, page: ConversationPage, position: number): View {
  if (view.entries[0]?.position !== position || view.head?.id !== page.conversation.id) return view;
  return trimmed({ ...view, entries: [...page.entries, ...view.entries], older: page.older });
}
