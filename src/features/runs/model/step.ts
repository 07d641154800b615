// What an attempt needs next, from what is stored of it and how its agents stand. A new daemon asks the same question.
import { type Chore, held, type TurnFacts, turnError, turnStep, type Waiting, wait } from "../../../model/turn.ts";
import { isOver } from "./judge.ts";
import type { Attempt, Session } from "./types.ts";

export type Step =
  | { do: "prepare" | "check" | "stop" | "hand-over" }
  | { do: Chore; session: Session }
  | { do: "drop"; session: Session; why: string }
  | Waiting;

function resting(lead: NonNullable<TurnFacts["agent"]>): string {
  const error = turnError(lead);
  if (error === undefined) return `${lead.name} has ended its turn without asking to finish`;
  return `${lead.name} ended its turn in an error (${error}). Prompt it to continue`;
}

export function nextStep(attempt: Attempt, factsOf: (session: Session) => TurnFacts): Step {
  if (isOver(attempt)) return wait();
  if (attempt.ending) return { do: "stop" };
  if (attempt.handingTo) return { do: "hand-over" };
  if (attempt.phase === "preparing") return { do: "prepare" };
  if (attempt.phase === "checking") return { do: "check" };

  const standings = attempt.sessions
    .filter(({ problem }) => !problem)
    .map((session) => ({ ...turnStep(session, factsOf(session), "The checks run after its next turn"), session }));
  for (const standing of standings) if (standing.do !== "wait" && standing.do !== "rested") return standing;
  const [first] = standings;
  if (first?.do === "rested" && first.session.role === "coding") return { do: "check" };
  const why = standings.map((standing) => (standing.do === "wait" ? standing.why : null)).find(Boolean);
  const allRested = standings.every((standing) => standing.do === "rested");
  const lead = first && factsOf(first.session).agent;
  return wait(why ?? (allRested && lead ? (held(lead).why ?? resting(lead)) : null));
}
