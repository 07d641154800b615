// The features of the dashboard. A page, an action or a row's fact is added to one of these.

import { BROWSING } from "./actions/browsing.ts";
import { GOING } from "./actions/going.ts";
import { isPaneSelected, LIFECYCLE } from "./actions/lifecycle.ts";
import { closePane, PLACES } from "./actions/places.ts";
import { whyOffline } from "./asking.ts";
import { HARNESSES } from "./harnesses/index.ts";
import { HOSTS } from "./hosts/index.ts";
import { holdFor, watch } from "./overlays/held.ts";
import { unsentPrompts } from "./overlays/prompt.ts";
import { OVERVIEW } from "./pages/overview.ts";
import { PROCESSES } from "./pages/processes.ts";
import { SCREEN } from "./pages/screen.ts";
import { SOURCE } from "./pages/source.ts";
import { TASKS } from "./pages/tasks.ts";
import type { Part } from "./state.ts";
import { WORKTREES } from "./worktrees/index.ts";

const FLEET: Part = {
  actions: { ...BROWSING, ...GOING, ...LIFECYCLE, ...PLACES },
  claim: (state, action) =>
    action === "stop" && isPaneSelected(state) && !whyOffline(state) ? closePane.run(state) : null,
  resume(state, { intent, target }) {
    if (intent === "back") return null;
    return intent === "watch" ? watch(state, target) : holdFor(state, target, intent);
  },
  unsent: unsentPrompts,
  pages: [SCREEN, OVERVIEW, PROCESSES, TASKS, SOURCE],
};

export const PARTS: readonly Part[] = [FLEET, HOSTS, HARNESSES, WORKTREES];
