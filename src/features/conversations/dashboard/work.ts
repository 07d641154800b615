// An agent's work in its row, on its Overview and in the inbox.

import type { DashboardFeature, Note } from "../../../dashboard/state.ts";
import { paragraph } from "../../../dashboard/widgets/shapes.ts";
import { hintWords } from "../model/hint.ts";
import { planWords, workFacts } from "../model/words.ts";

export const WORK: DashboardFeature = {
  work(_state, { state, title, last_prompt, last_answer, plan, reported }) {
    if (!title && !last_prompt && !last_answer && !plan) return [];
    const part = (text: string | null | undefined, ink: Note["ink"] = "subtle"): Note[] =>
      text ? [{ text, ink }] : [];
    if (state === "done" && last_answer) return part(last_answer, reported ? "subtle" : "muted");
    if (state !== "working" && state !== "waiting" && state !== "blocked")
      return [...part(title), ...part(last_answer)];
    return [...part(last_prompt ?? title), ...part(planWords(plan))];
  },
  notes: (_state, { hint }) =>
    hint ? [{ text: (clock) => hintWords(hint, (since) => clock.age(since)), ink: "warning" }] : [],
  overview: ({ clock }, agent) => workFacts(agent, (since) => clock.age(since)),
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
