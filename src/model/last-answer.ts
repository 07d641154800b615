import type { AgentRecord } from "./agent.ts";

type Answered = Pick<AgentRecord, "name" | "answeredTurn" | "endings">;

/**
 * Why the stored answer cannot stand for the last turn that ended, or null if it can. What a turn said before it
 * failed or was interrupted is no answer.
 */
export function whyNoAnswer({ name, answeredTurn, endings }: Answered): string | null {
  const last = endings.at(-1);
  const answeredIn = answeredTurn ?? -1;
  if (!last || answeredIn > last.turn || (answeredIn === last.turn && last.outcome === "finished")) return null;
  if (answeredTurn === null && last.outcome === "finished") return null;
  const how = {
    finished: "it ended without one",
    interrupted: "it was interrupted",
    error: `it ended in an error${last.detail ? ` (${last.detail.slice(0, 300)})` : ""}`,
  }[last.outcome];
  return `Turn ${last.turn} of ${name} gave no answer: ${how}.`;
}
