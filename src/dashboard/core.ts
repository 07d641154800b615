// The dashboard's own actions and pages, in the same form as a feature's.

import { ANSWERING } from "./actions/answer.ts";
import { BROWSING } from "./actions/browse.ts";
import { isPaneSelected, LIFECYCLE } from "./actions/lifecycle.ts";
import { OPENING } from "./actions/open.ts";
import { closePane, PLACES } from "./actions/places.ts";
import { STEERING } from "./actions/steer.ts";
import { openOverAgent, watch } from "./overlays/full-screen.ts";
import { unsentPrompts } from "./overlays/prompt.ts";
import { OVERVIEW } from "./pages/overview.ts";
import { PROCESSES } from "./pages/processes.ts";
import { SCREEN } from "./pages/screen.ts";
import { whyOffline } from "./requests.ts";
import type { DashboardFeature } from "./state.ts";

export const CORE: DashboardFeature = {
  actions: { ...BROWSING, ...OPENING, ...LIFECYCLE, ...PLACES, ...ANSWERING, ...STEERING },
  overrideAction: (state, action) =>
    action === "stop" && isPaneSelected(state) && !whyOffline(state) ? closePane.run(state) : null,
  resume(state, { intent, target }) {
    if (intent === "back") return null;
    return intent === "watch" ? watch(state, target) : openOverAgent(state, target, intent);
  },
  unsent: unsentPrompts,
  pages: [SCREEN, OVERVIEW, PROCESSES],
};
