import { onAgents } from "../../dashboard/act.ts";
import { ask, showError } from "../../dashboard/requests.ts";
import { type Dashboard, type DashboardFeature, type Step, selectedAgent } from "../../dashboard/state.ts";

const togglePins = onAgents((state, agents): Step => {
  const pinned = agents.some((agent) => !agent.pinned);
  const done = (later: Dashboard): Step => [later];
  return [
    { ...state, marked: new Set() },
    ...agents.map(({ id }) => ask("radar.attention.pin", { agent: id, pinned }, done, showError)),
  ];
});

export const PINS: DashboardFeature = {
  actions: {
    pin: {
      ...togglePins,
      rank: 80,
      hint(state) {
        const agent = selectedAgent(state);
        return agent && (agent.pinned ? "unpin" : "pin");
      },
    },
  },
};
