// What an item needs next, from what is stored of it and how its Run, agent and landing stand. A new daemon asks the same.
import type { AgentRecord } from "../../../model/agent.ts";
import type { Landing } from "../../landing/api.ts";
import type { RunRecord } from "../../runs/api.ts";
import type { ItemRecord, ItemState, Work } from "./types.ts";

/** An agent that keeps dying is left for a person. */
const MAX_REVIVALS = 5;
/** These say that the work is at fault. Any other failure of a landing leaves it as good as it was. */
const FAULTS = /^(checks_failed|merge_conflict|unresolved_conflicts|nothing_to_merge|no_agent)$/;

export interface Facts {
  run: Pick<RunRecord, "verdict" | "attempts"> | undefined;
  agent: Pick<AgentRecord, "state" | "stopped" | "wasReady" | "end" | "observation"> | undefined;
  landing: Pick<Landing, "state"> | undefined;
  hasWorktree: boolean;
  /** Its worktree has been merged in some other way than by its own landing. */
  isMerged: boolean;
  landsByItself: boolean;
}

export type Step =
  | "requeue"
  | "lose-run"
  | "conclude"
  | "revive"
  | "reopen"
  | "land"
  | "enqueue"
  | "withdraw"
  | "take-landing"
  | "take-merge"
  | "lose-worktree"
  | "tidy";

/** By a reboot or a crash, and not because someone ended it. */
export function hasDied(agent: Facts["agent"]): boolean {
  if (!agent?.end || agent.stopped) return false;
  const { lost, code, signal } = agent.end;
  // One that fails by itself as it starts would only do so again.
  return lost ? lost === "server" : agent.wasReady && !!(code || signal);
}

export function nextStep({ state, work }: Pick<ItemRecord, "state" | "work">, facts: Facts): Step | null {
  if (!work) return null;
  if (work.owed) return "tidy";
  const { run, agent, landing } = facts;
  const revive = hasDied(agent) && work.revivals < MAX_REVIVALS ? "revive" : null;
  const hasGoneOn = !!agent && agent.observation.turn > (run?.attempts[0]?.checkedTurn ?? Infinity);
  switch (state) {
    case "running":
      if (!run) return work.begun ? "lose-run" : "requeue";
      return run.verdict ? "conclude" : revive;
    case "review":
      if (facts.isMerged) return "take-merge";
      if (!facts.hasWorktree) return "lose-worktree";
      if (hasGoneOn || (run && !run.verdict)) return "reopen";
      return facts.landsByItself ? (revive ?? "land") : null;
    case "landing":
      if (work.landing?.id === null) return "enqueue";
      if (!landing || /^(landed|failed|cancelled)$/.test(landing.state)) return "take-landing";
      // As after a pause. A landing that is back with its agent could otherwise happen hours later.
      return work.landing?.wish.unattended && !facts.landsByItself ? "withdraw" : revive;
    case "failed":
      return facts.isMerged ? "take-merge" : run && !run.verdict ? "reopen" : null;
    default:
      return null;
  }
}

/** The state that the end of its landing leaves an item in. */
export function afterLanding(
  { state, code, returns }: Pick<Landing, "state" | "code" | "returns">,
  { from }: NonNullable<Work["landing"]>,
): ItemState {
  if (state === "landed") return "landed";
  if (state === "cancelled" || code === "checks_changed" || code === "work_changed") return from;
  return returns > 0 || FAULTS.test(code ?? "") ? "failed" : from;
}
