// The features of the dashboard. A page, an action or a row's fact is added to one of these.

import { HARNESSES } from "../features/harnesses/dashboard/index.ts";
import { HOSTS } from "../features/hosts/dashboard/index.ts";
import { SOURCE } from "../features/registry/dashboard/source.ts";
import { TASKS } from "../features/registry/dashboard/tasks.ts";
import { WORKTREES } from "../features/worktrees/dashboard/index.ts";
import { BROWSING } from "./actions/browsing.ts";
import { GOING } from "./actions/going.ts";
import { isPaneSelected, LIFECYCLE } from "./actions/lifecycle.ts";
import { closePane, PLACES } from "./actions/places.ts";
import { whyOffline } from "./asking.ts";
import { holdFor, watch } from "./overlays/held.ts";
import { unsentPrompts } from "./overlays/prompt.ts";
import { OVERVIEW } from "./pages/overview.ts";
import { PROCESSES } from "./pages/processes.ts";
import { SCREEN } from "./pages/screen.ts";
import type { Part } from "./state.ts";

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
