// An agent's work in its row, on its Overview and in the inbox.

import type { DashboardFeature } from "../../../dashboard/state.ts";
import { paragraph } from "../../../dashboard/widgets/shapes.ts";
import { joined } from "../../../model/words.ts";
import { planWords, workFacts, workWords } from "../model/words.ts";

export const WORK: DashboardFeature = {
  notes(_state, agent) {
    // What it asks, or why it failed, has a line of its own.
    if (agent.state === "blocked" || agent.reason === "error") return [];
    const text = (agent.state === "done" && agent.last_answer) || joined(...workWords(agent));
    return text ? [{ text, ink: "subtle" }] : [];
  },
  overview: (_scene, agent) => workFacts(agent),
  inboxLines({ theme }, { state, last_prompt, last_answer, plan }, width) {
    const line = (text: string | null | undefined, rows: number, style = theme.muted) =>
      text ? paragraph(text, width, rows, style) : [];
    const answer = state === "blocked" ? [] : line(last_answer, 4, {});
    return [
      ...line(last_prompt && `> ${last_prompt}`, state === "blocked" ? 1 : 2),
      ...answer,
      ...line(plan && `plan ${planWords(plan)}`, 1),
    ];
  },
};
