// The Changes page, as far as it is known before its code is loaded.

import { currentPage } from "../../../dashboard/current-page.ts";
import { onDemand } from "../../../dashboard/on-demand.ts";
import type { Dashboard, Page } from "../../../dashboard/state.ts";

const page = onDemand("review", () => import("./review/index.ts"));

export const revisionOnShow = (state: Dashboard): string | undefined =>
  state.details.shown && currentPage(state) === CHANGES ? page.loaded(state)?.revisionOf(state) : undefined;

export const CHANGES: Page = {
  after: "Screen",
  title: "Changes",
  needsNoAgent: true,
  keys: "changes",
  acts: true,
  churns: true,
  offered: (_state, node) => node.kind === "agent" && !!node.agent.git,
  settle: (state) => page.fetch(state) ?? page.loaded(state)?.PAGE.settle(state) ?? null,
  wants: (state, node) => page.loaded(state)?.PAGE.wants(state, node) ?? [],
  draw: (scene, node, area) => page.loaded(scene.state)?.PAGE.draw(scene, node, area),
  intercept: (state, input) => page.loaded(state)?.PAGE.intercept(state, input) ?? null,
  onAction: (state, node, action) => page.loaded(state)?.PAGE.onAction(state, node, action) ?? null,
  offers: (state, action) => page.loaded(state)?.PAGE.offers(state, action) ?? false,
};
