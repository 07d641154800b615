// An agent's work in its row, on its Overview and in the inbox.

import type { DashboardFeature } from "../../../dashboard/state.ts";
import { paragraph } from "../../../dashboard/widgets/shapes.ts";
import { planWords, workLine } from "../model/words.ts";

export const WORK: DashboardFeature = {
  notes(_state, agent) {
    // What it asks is on a line of its own, and matters more.
    const text = agent.state === "blocked" ? "" : workLine(agent);
    return text ? [{ text, ink: "subtle" }] : [];
  },
  overview: (_scene, { title, last_prompt, last_answer, plan }) => [
    ["title", title],
    ["last prompt", last_prompt],
    ["last answer", last_answer],
    ["plan", planWords(plan)],
  ],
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
