import type { Plan } from "../../../model/conversation.ts";
import { joined } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";

/** `3/5 Write the fix`. */
export function planWords(plan: Plan | null | undefined): string | null {
  return plan ? `${plan.done}/${plan.total}${plan.current ? ` ${plan.current}` : ""}` : null;
}

/** What a row says of an agent's work: its answer once it has finished, and else what it is at. */
export function workLine({ state, reason, title, last_prompt, last_answer, plan }: Agent): string {
  if (state === "done" && !reason && last_answer) return last_answer;
  const isBusy = state === "working" || state === "waiting";
  return isBusy ? joined(last_prompt ?? title, planWords(plan)) : (title ?? "");
}
