// Where a page and its headings go, and how far it scrolls.

import { inset, type Rect } from "../../terminal/frame.ts";
import { currentPage, pagesOf } from "../current-page.ts";
import { layOut } from "../layout.ts";
import { type Dashboard, type Page, type PageLine, selectedNode, toggled, withDetails } from "../state.ts";
import { Clock } from "../style/clock.ts";

export interface Heading {
  /** Its page's title, or a word that stands for it and the pages beyond it. */
  text: string;
  page: Page;
  area: Rect;
}

const MORE = "More…";
const CUT = "…";
const GAP = 2;

/** The headings stand in the panel's top border. Where that is too short, those around the page on show do. */
export function headingsOf(state: Dashboard, panel: Rect): Heading[] {
  const [pages, current] = [pagesOf(state), currentPage(state)];
  const firstHidden = current?.diagnostic ? undefined : pages.find(({ diagnostic }) => diagnostic);
  const all = pages.flatMap((page) =>
    page === firstHidden ? { text: MORE, page } : firstHidden && page.diagnostic ? [] : { text: page.title, page },
  );
  const between = (first: number, last: number): typeof all =>
    all.flatMap((one, index) => {
      if (index >= first && index <= last) return one;
      return index === first - 1 || index === last + 1 ? { ...one, text: CUT } : [];
    });
  const fits = (shown: typeof all): boolean =>
    shown.reduce((sum, { text }) => sum + text.length + GAP, -GAP) <= panel.width - 4;
  const at = all.findIndex(({ page }) => page === current);
  let [first, last] = [0, all.length - 1];
  while (first < last && !fits(between(first, last))) {
    if (at - first > last - at) first++;
    else last--;
  }
  let x = panel.x + 2;
  return between(first, last).map((one) => {
    const area = { x, y: panel.y, width: one.text.length, height: 1 };
    x += area.width + GAP;
    return { ...one, area };
  });
}

export const contentOf = (panel: Rect): Rect => inset(panel, 2, 1);

export function contentArea(state: Dashboard, bare = false): Rect | null {
  const panel = layOut(state, bare).detailsPanel;
  return panel && contentOf(panel);
}

export function pageLines(state: Dashboard, width: number, clock = new Clock(state.now)): PageLine[] {
  const node = selectedNode(state);
  return (node && currentPage(state)?.lines?.({ state, theme: state.theme, clock, node, width })) ?? [];
}

export function scrollOf(state: Dashboard, lines: number, rows: number): number {
  return Math.max(0, Math.min(state.details.scrolls[currentPage(state)?.title ?? ""] ?? 0, lines - rows));
}

/** `to` is given the offset on show, the page's lines and the rows that fit. */
export function scrollPage(
  state: Dashboard,
  to: (offset: number, lines: PageLine[], rows: number) => number,
): Dashboard {
  const [area, page] = [contentArea(state), currentPage(state)];
  if (!area || !page) return state;
  const lines = pageLines(state, area.width);
  const wanted = to(scrollOf(state, lines.length, area.height), lines, area.height);
  const offset = Math.max(0, Math.min(wanted, lines.length - area.height));
  return withDetails(state, { scrolls: { ...state.details.scrolls, [page.title]: offset } });
}

/** Scrolls as little as will show the first line that `isIt` picks. */
export function revealLine(state: Dashboard, isIt: (line: PageLine) => unknown): Dashboard {
  return scrollPage(state, (offset, lines, rows) => {
    const index = lines.findIndex(isIt);
    return index < 0 ? offset : Math.max(index - rows + 1, Math.min(offset, index));
  });
}

/** What a block kept goes when it closes. */
export function toggleBlock(state: Dashboard, block: string): Dashboard {
  const { open, kept } = state.details;
  return withDetails(state, { block, open: toggled(open, block), kept: { ...kept, [block]: undefined } });
}
