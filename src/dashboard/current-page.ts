import { type Dashboard, type Page, selectedNode } from "./state.ts";

export function pagesOf(state: Dashboard): Page[] {
  const node = selectedNode(state);
  if (!node) return [];
  const all = state.features.flatMap(({ pages = [] }) => pages);
  return all
    .flatMap((page) => (page.after ? [] : [page, ...all.filter(({ after }) => after === page.title)]))
    .filter((page) => page.needsNoAgent || node.kind !== "agent" || !node.agent.vacant)
    .filter((page) => page.offered?.(state, node) ?? true);
}

export function currentPage(state: Dashboard): Page | undefined {
  const pages = pagesOf(state);
  return pages.find(({ title }) => title === state.details.page) ?? pages[0];
}
