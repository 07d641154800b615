// Fork and hand-off, as far as they are known before their forms are loaded.
import { onAgent, whyUnreachable } from "../../../dashboard/act.ts";
import { onDemand } from "../../../dashboard/on-demand.ts";
import { type Action, type DashboardFeature, selectedAgent } from "../../../dashboard/state.ts";

const forms = onDemand("continuing", () => import("./continue-forms.ts"));

const opening = (form: "fork" | "handOff", word: string): Action => ({
  ...onAgent(
    (state, agent) => whyUnreachable(state, agent) ?? forms.use(state, (later, code) => code[form](later, agent)),
  ),
  anywhere: true,
  rank: 78,
  hint: (state) => !!selectedAgent(state)?.last_prompt && word,
});

export const CONTINUING: DashboardFeature = {
  actions: { fork: opening("fork", "fork"), hand_off: opening("handOff", "hand off") },
};
