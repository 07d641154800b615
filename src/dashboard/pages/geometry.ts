// Where a page and its headings go, and how far it scrolls.

import { inset, type Rect } from "../../terminal/frame.ts";
import { currentPage, pagesOf } from "../current-page.ts";
import { layOut } from "../layout.ts";
import { type Dashboard, type Page, type PageLine, selectedNode, toggled, withDetails } from "../state.ts";
import { Clock } from "../style/clock.ts";
import { below } from "../widgets/shapes.ts";

export interface Heading {
  page: Page;
  area: Rect;
}

/** The headings start in the panel's top border, and go on beneath it where that is too short. */
export function pageAreas(state: Dashboard, panel: Rect): { headings: Heading[]; content: Rect } {
  const pages = pagesOf(state);
  const letters = pages.reduce((sum, { title }) => sum + title.length, 0);
  const gap = letters + 2 * pages.length <= panel.width - 2 ? 2 : letters + pages.length < panel.width - 2 ? 1 : 2;
  let [x, y] = [panel.x + 2, panel.y];
  const headings = pages.map((page) => {
    if (x + page.title.length > panel.x + panel.width - 2) [x, y] = [panel.x + 2, y + 1];
    const area = { x, y, width: page.title.length, height: 1 };
    x += area.width + gap;
    return { page, area };
  });
  return { headings, content: below(inset(panel, 2, 1), y - panel.y) };
}

export function contentArea(state: Dashboard, bare = false): Rect | null {
  const panel = layOut(state, bare).detailsPanel;
  return panel && pageAreas(state, panel).content;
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
