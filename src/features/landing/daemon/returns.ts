// Sends a setback to a worktree's agent, once, and follows the turn that it begins.
import { knownKind } from "../../../agents/kinds.ts";
import { newPrompt } from "../../../daemon/delivery/turns.ts";
import { asRadar } from "../../../daemon/operations/operations.ts";
import { hasEnded } from "../../../model/state.ts";
import { type Turn, turnStep } from "../../../model/turn.ts";
import type { LandingRecord } from "../model/record.ts";
import type { Shared } from "./parts.ts";

/** A receipt can change with no event of the agent's. */
const LOOK_AGAIN_MS = 2000;

/** Null if no agent there can take a prompt. A shell, for one, would run the output as commands. */
export function turnFor({ worktrees }: Shared, { shown }: LandingRecord, prompt: string): Turn | null {
  const record = worktrees.records.at(shown.worktree);
  const agents = (record && worktrees.names.occupants().get(record)) || [];
  const agent = agents.find(({ run, sleep, kind }) => (run || sleep) && knownKind(kind)?.input);
  return agent ? { name: agent.name, agent: agent.id, launched: true, prompt: newPrompt(prompt) } : null;
}

/** Resolves with null once the turn has ended, or with why it never will. */
export async function followTurn(
  { services, book }: Shared,
  landing: LandingRecord,
  signal: AbortSignal,
): Promise<string | null> {
  const { turns, fleet, clock } = services;
  const turn = landing.turn as Turn;
  const owner = { principal: asRadar("the landing queue"), save: () => book.save(landing) };
  const stepNow = (): ReturnType<typeof turnStep> =>
    turnStep(turn, turns.factsOf(turn), "It is tried again after its next turn");
  for (;;) {
    signal.throwIfAborted();
    const [step, agent] = [stepNow(), turns.agentOf(turn)];
    if (step.do === "rested") return null;
    if (step.do === "drop") return step.why;
    // One that was lost, as in a reboot, is waited for, since starting it goes on with its conversation.
    if (!agent || (hasEnded(agent.state) && agent.state !== "lost" && !agent.sleep)) return `${turn.name} has ended`;
    if (step.do === "send" || step.do === "repair") await turns[step.do](turn, owner);
    if (step.do === "resend") turn.prompt = { ...newPrompt(turn.prompt.text), resends: (turn.prompt.resends ?? 0) + 1 };
    if (step.do !== "wait") {
      owner.save();
      continue;
    }
    const notes = step.why ? [`${step.why.replace(/\.$/, "")}.`] : [];
    if (notes[0] !== landing.shown.notes[0]) book.save(landing, { notes });
    const over = new AbortController();
    const cancel = clock.after(LOOK_AGAIN_MS, () => over.abort());
    await fleet.until(agent, () => JSON.stringify(stepNow()) !== JSON.stringify(step), over.signal);
    cancel();
  }
}
