// Handing the terminal to an agent, and coming back.

import { descendants } from "../client/tree/nodes.ts";
import { keyFor } from "../config/keys/keymap.ts";
import { hasEnded } from "../model/state.ts";
import { stateWords } from "../model/words.ts";
import type { Target, ViewEnd } from "../protocol/screens.ts";
import type { Input } from "../terminal/input.ts";
import type { ViewRequest } from "./effects.ts";
import { ask, delay, showError, showMessage, showOutcome } from "./requests.ts";
import { type Dashboard, idOfTarget, type Step } from "./state.ts";
import { reveal } from "./tree/selection.ts";

const OPENING_MS = 6000;
const WAKING_MS = 70_000;
/** By then the user has seen that nothing has opened, so a fresh key is the dashboard's. */
const NOTICED_MS = 1500;
/** A gap this long ends a run of typing. */
const TYPING_PAUSE_MS = 700;
const STILL_OPENING = "It is not open yet, so what you type goes nowhere. Esc gives up.";
const IGNORING = "Keys are ignored until you pause, or press Esc.";

/** The dashboard's order, folded rows included. */
export function hopOrder({ roots }: Dashboard): string[] {
  return [...descendants(roots)].flatMap((node) =>
    node.kind === "pane" || (node.kind === "agent" && node.agent.location) ? node.id : [],
  );
}

export const targetFor = ({ agents }: Dashboard, id: string): Target => (agents.has(id) ? { agent: id } : { pane: id });

/** A switcher, or a dashboard opened from `radar attach`, has done its job once a view has ended. */
function quitIfTransient(state: Dashboard): Step {
  return state.options.popup || state.options.resume ? [state, { type: "quit" }] : [state];
}

export function goBack(current: Dashboard, target: Target): Step {
  const id = idOfTarget(target);
  return quitIfTransient({ ...reveal(current, id), visited: current.agents.get(id) ?? current.visited });
}

export function onViewEnd(state: Dashboard, end: ViewEnd): Step {
  return state.features.map((feature) => feature.resume?.(state, end)).find(Boolean) ?? goBack(state, end.target);
}

/** With no client to move, `focus` opens a terminal that is attached there. */
export function openTerminal(state: Dashboard, target: Target): Step {
  const opening = (later: Dashboard, { argv }: { argv: string[] }): Step => [
    ...showMessage(later, "No terminal was attached, so one is being opened."),
    { type: "terminal", argv, onFailed: (last, { message }) => showMessage(last, message, "error") },
  ];
  return [state, ask("radar.view.command", target, opening)];
}

export function attach(state: Dashboard, target: Target, mode: ViewRequest["mode"]): Step {
  if (state.viewing) return [state];
  const id = state.serial;
  const agent = state.agents.get(idOfTarget(target));
  const name = agent?.name ?? idOfTarget(target);
  const wanted = (later: Dashboard): boolean => later.viewing?.id === id;
  const back = (later: Dashboard): Dashboard => ({ ...later, viewing: null, message: null });
  return [
    {
      ...state,
      serial: id + 1,
      // A focus leaves this terminal to the dashboard.
      viewing: { id, openingSince: mode === "focus" ? null : state.now },
      visited: agent ?? null,
      message: { tone: "info", text: `${agent?.asleep ? "Waking" : "Opening"} ${name}…` },
    },
    {
      type: "view",
      target,
      mode,
      order: hopOrder(state),
      wanted,
      onShown: (later) =>
        wanted(later) ? { ...later, viewing: { id, openingSince: null }, ignoreKeysUntil: 0 } : later,
      onCutOff: ignoringKeys,
      onDone(later, end) {
        if (!wanted(later)) return [later];
        if (!end) return quitIfTransient(back(later));
        const last = later.agents.get(idOfTarget(end.target));
        return onViewEnd(back(last && hasEnded(last.state) ? ignoringKeys(later) : later), end);
      },
      onFailed(later, error) {
        if (!wanted(later)) return [later];
        return error.code === "no_client" && mode === "focus"
          ? openTerminal(back(later), target)
          : showError(back(later), error);
      },
    },
    delay(agent?.asleep ? WAKING_MS : OPENING_MS, (later) =>
      wanted(later) && later.viewing?.openingSince
        ? showOutcome(back(later), {
            tone: "error",
            text: `${name} took too long to open. Try again.`,
          })
        : [later],
    ),
  ];
}

export const ignoringKeys = (state: Dashboard): Dashboard => ({
  ...state,
  ignoreKeysUntil: state.now + TYPING_PAUSE_MS,
});

/** Words follow the key that opens the prompt box, also when it is refused. */
export function ignoreKeysIfRefused(before: Dashboard, action: string, [state, ...effects]: Step): Step {
  const refused = (action === "prompt" || action === "reply") && state.overlays.length <= before.overlays.length;
  return [refused ? ignoringKeys(state) : state, ...effects];
}

/** A user who goes on to something else has given up a view that is slow to open. */
export function withoutStalledView(state: Dashboard): Dashboard {
  const { viewing, now, ignoreKeysUntil } = state;
  const stalled = viewing?.openingSince && now >= Math.max(viewing.openingSince + NOTICED_MS, ignoreKeysUntil);
  return stalled ? { ...state, viewing: null } : state;
}

/**
 * What is typed while a view opens, or just after one was cut off, is meant for an agent. As commands it could launch,
 * answer or attach to another. Null for input that is the dashboard's.
 */
export function dropStrayInput(state: Dashboard, input: Input): Dashboard | null {
  const opening = !!state.viewing?.openingSince;
  if (!opening && state.now >= state.ignoreKeysUntil) return null;
  if (input.type === "mouse") return opening ? state : null;
  if (input.type === "key" && input.name === "escape")
    return { ...state, ignoreKeysUntil: 0, ...(opening && { viewing: null, message: null }) };
  const text = opening ? STILL_OPENING : `${state.message?.text.replace(IGNORING, "").trim() ?? ""} ${IGNORING}`.trim();
  return { ...ignoringKeys(state), message: { tone: "warning", text } };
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
