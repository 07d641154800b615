import { attentionOrder, hasEnded } from "../model/state.ts";
import type { Agent } from "../protocol/views.ts";
import { type ActionIn, keyFor } from "./keys.ts";
import { countRecoverable, type Dashboard, selectedAgent } from "./state.ts";

type Check = (state: Dashboard) => string | null;

export function whyOffline({ source }: Dashboard): string | null {
  if (source.status === "current") return null;
  return source.status === "connecting"
    ? "Still connecting to the daemon, so nothing was sent."
    : "The daemon cannot be reached, so nothing was sent.";
}

function onAgent(check: (agent: Agent, state: Dashboard) => string | null): Check {
  return (state) => {
    const agent = selectedAgent(state);
    return whyOffline(state) ?? (agent ? check(agent, state) : "There is no agent yet.");
  };
}

const whileRunning = onAgent((agent, { keymap }) =>
  hasEnded(agent.state) ? `${agent.name} has ended. ${keyFor(keymap, "start")} starts it again.` : null,
);

// An ended agent can be opened for as long as its pane holds its last screen.
const whileViewable: Check = (state) => (selectedAgent(state)?.location ? whyOffline(state) : whileRunning(state));

const whileAnyUrgent: Check = ({ agents }) =>
  attentionOrder(agents.values()).length > 0 ? null : "Nothing needs you.";

const CHECKS: Partial<Record<ActionIn<"tree">, Check>> = {
  open: whileViewable,
  attach: whileViewable,
  nextUrgent: whileAnyUrgent,
  previousUrgent: whileAnyUrgent,
  stop: whileRunning,
  restart: whileRunning,
  start: onAgent((agent) => (hasEnded(agent.state) ? null : `${agent.name} is already running.`)),
  forget: onAgent((agent, { keymap }) =>
    hasEnded(agent.state) ? null : `${agent.name} is still running. ${keyFor(keymap, "stop")} stops it.`,
  ),
  dismiss: onAgent((agent) => (agent.state === "done" ? null : `${agent.name} has no unseen turn.`)),
  recover: (state) => whyOffline(state) ?? (countRecoverable(state) > 0 ? null : "No agent needs bringing back."),
};

/** Why an action of the tree cannot be taken now, or null if it can. The hint line leaves such actions out. */
export function whyNot(state: Dashboard, action: ActionIn<"tree">): string | null {
  return CHECKS[action]?.(state) ?? null;
}
