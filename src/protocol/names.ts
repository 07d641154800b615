// Where the shapes that many methods give hold names.
import { type Names, returns } from "./method.ts";
import type { Agent } from "./views.ts";

const LOCATION_NAMES: Names = { workspace: true, tab: true, pane: true };

/** Features add those of their own fields. */
export const ROW_NAMES = { id: true, name: true, location: LOCATION_NAMES } as const;
export const DELIVERY_NAMES: Names = { agent: true, message: "advice" };
export const OPERATION_NAMES: Names = { target: true, message: "advice", delivery: DELIVERY_NAMES };
export const PANE_NAMES: Names = { id: true, agent: true, location: LOCATION_NAMES };
export const WORKSPACE_NAMES: Names = { id: true, agents: true };
/** Of anything that is known by an agent's name. */
export const NAMES = {
  name: true,
  agent: true,
  agents: true,
  message: "advice",
  notes: "advice",
  problem: "advice",
} as const;

export const oneAgent = returns<{ agent: Agent }>({ agent: "row" });
