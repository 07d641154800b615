// Handing the terminal to an agent, and coming back.
import { keyFor } from "../../config/keys/keymap.ts";
import { hasEnded } from "../../model/state.ts";
import { stateWords } from "../../model/words.ts";
import type { Target, ViewEnd } from "../../protocol/screens.ts";
import { ask, failing, saying } from "../asking.ts";
import type { ViewRequest } from "../effects.ts";
import { type Dashboard, idOfTarget, type Step } from "../state.ts";
import { descendants } from "../tree/nodes.ts";
import { reveal } from "../tree/selection.ts";

/** The dashboard's order, folded rows included. */
export function hopOrder({ roots }: Dashboard): string[] {
  return [...descendants(roots)].flatMap((node) =>
    node.kind === "pane" || (node.kind === "agent" && node.agent.location) ? node.id : [],
  );
}

export const targetFor = ({ agents }: Dashboard, id: string): Target => (agents.has(id) ? { agent: id } : { pane: id });

export function goBack(current: Dashboard, target: Target): Step {
  const id = idOfTarget(target);
  const state = { ...reveal(current, id), visited: current.agents.get(id) ?? current.visited };
  return state.options.popup || state.options.resume ? [state, { type: "quit" }] : [state];
}

export function onViewEnd(state: Dashboard, end: ViewEnd): Step {
  return state.parts.map((part) => part.resume?.(state, end)).find(Boolean) ?? goBack(state, end.target);
}

/** With no client to move, `focus` opens a terminal that is attached there. */
export function openTerminal(state: Dashboard, target: Target): Step {
  const opening = (later: Dashboard, { argv }: { argv: string[] }): Step => [
    ...saying(later, "No terminal was attached, so one is being opened."),
    { type: "terminal", argv, onFailed: (last, { message }) => saying(last, message, "error") },
  ];
  return [state, ask("radar.view.command", target, opening)];
}

export function attach(state: Dashboard, target: Target, mode: ViewRequest["mode"]): Step {
  if (state.viewing) return [state];
  const agent = state.agents.get(idOfTarget(target));
  const back = (later: Dashboard): Dashboard => ({ ...later, viewing: false, message: null });
  return [
    {
      ...state,
      viewing: true,
      visited: agent ?? null,
      message: { tone: "info", text: `Opening ${agent?.name ?? idOfTarget(target)}…` },
    },
    {
      type: "view",
      target,
      mode,
      order: hopOrder(state),
      onDone(later, end) {
        if (end) return onViewEnd(back(later), end);
        return later.options.popup || later.options.resume ? [back(later), { type: "quit" }] : [back(later)];
      },
      onFailed: (later, error) =>
        error.code === "no_client" && mode === "focus"
          ? openTerminal(back(later), target)
          : failing(back(later), error),
    },
  ];
}

/** Says why the user is back, whether the view's end or the agent's is heard of first. */
export function reportVisited(state: Dashboard): Dashboard {
  if (!state.visited || state.viewing) return state;
  const agent = state.agents.get(state.visited.id);
  if (agent && !hasEnded(agent.state)) return state;
  const text = agent
    ? `${agent.name} has ended (${stateWords(agent)}). ${keyFor(state.keymap, "start")} starts it again.`
    : `${state.visited.name} has ended.`;
  return { ...state, visited: null, message: { tone: "warning", text } };
}
