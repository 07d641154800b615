// An agent that was started by hand, without Radar's hooks, may not name its conversation. One is taken as its
// own only if its pane shows it, and shows no other.

import type { Conversation, Listed } from "../../../agents/kind.ts";
import { lettersOnly } from "../../../agents/transcripts.ts";

/** An answer has to be this long to tell conversations apart. */
const TELLING_LENGTH = 40;
const MAX_CANDIDATES = 20;
const MAX_STEPS = 200;

/** How many letters of its last turn the pane shows. */
function lettersShown(conversation: Conversation, screen: string): number {
  let [answer, steps] = [null as string | null, 0];
  for (const { entries } of conversation.before()) {
    const lastOf = (role: string): string | undefined => entries.findLast((entry) => entry.role === role)?.text;
    const [said, prompt] = [lastOf("assistant"), lastOf("user")];
    if (said) answer ??= lettersOnly(said).slice(-TELLING_LENGTH);
    const ending = prompt ? lettersOnly(prompt).slice(-2 * TELLING_LENGTH) : "";
    if (ending && screen.includes(ending)) return TELLING_LENGTH + ending.length;
    if (prompt || ++steps >= MAX_STEPS) break;
  }
  return answer?.length === TELLING_LENGTH && screen.includes(answer) ? TELLING_LENGTH : 0;
}

export function shownConversation(
  listed: readonly Listed[],
  agent: { cwd: string; startedAt: number; screen: string },
  isTaken: (id: string) => boolean,
): Conversation | null {
  const screen = lettersOnly(agent.screen);
  const [best, next] = listed
    .filter(({ updatedAt }) => updatedAt >= agent.startedAt)
    .flatMap((one) => one.open() ?? [])
    .filter(({ id, parent, cwd }) => !parent && cwd === agent.cwd && !isTaken(id))
    .sort((a, b) => b.updatedAt() - a.updatedAt())
    .slice(0, MAX_CANDIDATES)
    .map((conversation) => ({ conversation, letters: lettersShown(conversation, screen) }))
    .sort((a, b) => b.letters - a.letters);
  return best && best.letters > (next?.letters ?? 0) ? best.conversation : null;
}
