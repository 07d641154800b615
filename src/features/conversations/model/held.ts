// A conversation's end as a reader holds it, who keeps every page that they have scrolled through.
import type { ConversationPage, PagedEntry } from "./pages.ts";

export const isSameEntry = (a: PagedEntry, b: PagedEntry | undefined): boolean =>
  a.position === b?.position && a.index === b.index && a.role === b.role && a.at === b.at;

/** A later page replaces what it overlaps, and so takes back what was rewound. With no overlap it replaces all. */
export function withLatest(held: ConversationPage | null, page: ConversationPage): ConversationPage {
  if (held && page.unchanged) return held;
  if (held?.conversation.id !== page.conversation.id || !page.older) return page;
  const at = held.entries.findLastIndex((entry) => isSameEntry(entry, page.entries[0]));
  return at === -1 ? page : { ...page, entries: [...held.entries.slice(0, at), ...page.entries], older: held.older };
}

/** `page` ends just before `position`. It is dropped if what is held no longer starts there. */
export function withOlder(held: ConversationPage, page: ConversationPage, position: number): ConversationPage {
  if (held.entries[0]?.position !== position || held.conversation.id !== page.conversation.id) return held;
  return { ...held, entries: [...page.entries, ...held.entries], older: page.older };
}
