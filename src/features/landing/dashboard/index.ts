// What the landing queue adds to the dashboard. Its dialogs are loaded when one is first opened.
import { onAgent } from "../../../dashboard/act.ts";
import { onDemand } from "../../../dashboard/on-demand.ts";
import { type DashboardFeature, selectedAgent } from "../../../dashboard/state.ts";
import { paragraph } from "../../../dashboard/widgets/shapes.ts";
import type { ShownWork } from "../../../model/shown-work.ts";
import type { Agent } from "../../../protocol/views.ts";
import { isLanding, mayLand, rowWords } from "../model/shown.ts";

declare module "../../../dashboard/state.ts" {
  interface DashboardFeature {
    /** Asks whether to land it, or shows its landing. */
    land?(state: Dashboard, work: ShownWork): Step;
  }
}

const DIALOGS = onDemand("land", () => import("./land.ts"));

const inkOf = ({ state, unsent_comments }: NonNullable<Agent["landing"]>) =>
  state === "failed" ? "error" : unsent_comments > 0 || state === "returned" ? "warning" : "accent";

export const LANDINGS: DashboardFeature = {
  actions: {
    land: {
      ...onAgent((state, agent) =>
        agent.git?.worktree
          ? DIALOGS.use(state, (later, { landAgent }) => landAgent(later, agent))
          : `${agent.name} is not in a worktree that Radar made.`,
      ),
      anywhere: true,
      rank: 34,
      hint(state) {
        const agent = selectedAgent(state);
        if (!agent) return false;
        if (isLanding(agent)) return agent.landing?.unsent_comments ? "comments" : "landing";
        return mayLand(agent) && !["starting", "working", "blocked"].includes(agent.state) && "land";
      },
    },
  },
  land: (state, work) => DIALOGS.use(state, (later, { land }) => land(later, work)),
  notes: (_state, { landing }) => (landing ? [{ text: rowWords(landing), ink: inkOf(landing) }] : []),
  inboxLines: ({ theme }, { landing }, width) =>
    landing ? paragraph(rowWords(landing), width, 3, theme[inkOf(landing)]) : [],
  overview: (_scene, { landing }) => [
    ["landing", landing && rowWords(landing)],
    ["pull request", landing?.url],
  ],
};
