// The address is the only record of which view is on show.
import { computed, signal } from "@preact/signals";

const here = (): string => location.pathname + location.search;

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export const address = signal(here());
const url = computed(() => new URL(location.origin + address.value));
export const segments = computed(() => url.value.pathname.split("/").filter(Boolean).map(decoded));
export const parameter = (name: string): string | null => url.value.searchParams.get(name);

/** How many of this app's pages lie behind this one. */
const depth = (): number => (history.state as number | null) ?? 0;

export function go(to: string, { replace = false } = {}): void {
  if (replace || to === here()) history.replaceState(depth(), "", to);
  else history.pushState(depth() + 1, "", to);
  address.value = here();
}

/** A page that a notification opened has nothing behind it. */
export function goBack(otherwise: string): void {
  if (depth() > 0) history.back();
  else go(otherwise, { replace: true });
}

function followLink(event: MouseEvent): void {
  const link = (event.target as Element).closest("a");
  const isPlain = !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey || event.defaultPrevented);
  if (!link || !isPlain || link.target || link.origin !== location.origin) return;
  event.preventDefault();
  go(link.pathname + link.search, { replace: "replace" in link.dataset });
}

export function startRouter(): void {
  document.addEventListener("click", followLink);
  addEventListener("popstate", () => {
    address.value = here();
  });
}
