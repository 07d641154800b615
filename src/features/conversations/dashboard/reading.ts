// The Conversation page and the recap, as far as they are known before their code is loaded.
import { onAgent } from "../../../dashboard/act.ts";
import { onDemand } from "../../../dashboard/on-demand.ts";
import { whyOffline } from "../../../dashboard/requests.ts";
import {
  type Dashboard,
  type DashboardFeature,
  type Page,
  type Step,
  selectedAgent,
} from "../../../dashboard/state.ts";
import type { Agent } from "../../../protocol/views.ts";

const page = onDemand("conversation", () => import("./page/index.ts"));
const recap = onDemand("recap", () => import("./recap.ts"));

const hasConversation = ({ session_id, last_prompt }: Agent): boolean => !!(session_id || last_prompt);

const CONVERSATION: Page = {
  title: "Conversation",
  after: "Screen",
  keys: "conversation",
  offered: (_state, node) => node.kind === "agent" && hasConversation(node.agent),
  settle: page.fetch,
  wants: (state, node) => page.loaded(state)?.PAGE.wants(state, node) ?? [],
  draw: (scene, node, area) => page.loaded(scene.state)?.PAGE.draw(scene, node, area),
  intercept: (state, input) => page.loaded(state)?.PAGE.intercept(state, input) ?? null,
  onAction: (state, node, action) => page.loaded(state)?.PAGE.onAction(state, node, action) ?? null,
  offers: (state, action) => page.loaded(state)?.PAGE.offers(state, action) ?? false,
};

const readConversation = onAgent((state, agent): Step | string =>
  hasConversation(agent)
    ? page.use(state, (later: Dashboard, { zoom }) => (selectedAgent(later)?.id === agent.id ? zoom(later) : [later]))
    : `Radar knows of no conversation of ${agent.name}.`,
);

export const READING: DashboardFeature = {
  pages: [CONVERSATION],
  actions: {
    conversation: {
      ...readConversation,
      rank: 52,
      hint(state) {
        const agent = selectedAgent(state);
        return agent && hasConversation(agent) && "read";
      },
    },
    recap: { whyNot: whyOffline, run: (state) => recap.use(state, (later, { openRecap }) => [openRecap(later)]) },
  },
};
