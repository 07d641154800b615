import { onDemand } from "../../../dashboard/on-demand.ts";
import { whyOffline } from "../../../dashboard/requests.ts";
import type { DashboardFeature } from "../../../dashboard/state.ts";

const VIEW = onDemand("history", () => import("./history-view.ts"));

export const HISTORY: DashboardFeature = {
  actions: {
    history: { whyNot: whyOffline, run: (state) => VIEW.use(state, (later, { openHistory }) => openHistory(later)) },
  },
};
