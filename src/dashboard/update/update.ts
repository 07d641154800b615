import { stateWords } from "../../model/words.ts";
import type { Attention } from "../../protocol/views.ts";
import type { Input } from "../../terminal/input.ts";
import { notification } from "../../terminal/notify.ts";
import type { Event, Step } from "../events.ts";
import { actionFor } from "../keys.ts";
import type { Dashboard } from "../state.ts";
import { onConfirmInput } from "./confirm.ts";
import { onDisconnected, onFleet, reportVisited } from "./fleet.ts";
import { onHelpInput } from "./help.ts";
import { onLaunchInput } from "./launch.ts";
import { settleSelection } from "./selection.ts";
import { onTreeInput } from "./tree-input.ts";

// Warnings and errors stay until the next key, since the user may have looked away.
const INFO_LIFETIME_MS = 5000;

/** The next state, and what to do about it. Pure. */
export function update(state: Dashboard, event: Event): Step {
  const [stepped, ...effects] = step(state, event);
  const next = settleSelection(reportVisited(stepped));
  if (next.message !== state.message && next.message?.tone === "info") {
    effects.push({ type: "expire", message: next.message, afterMs: INFO_LIFETIME_MS });
  }
  return [next, ...effects];
}

function step(state: Dashboard, event: Event): Step {
  switch (event.type) {
    case "key":
    case "paste":
    case "mouse":
      return onInput(state, event);
    case "snapshot":
    case "changes":
      return [onFleet(state, event)];
    case "attention":
      return onAttention(state, event);
    case "disconnected":
      return [onDisconnected(state, event.cause)];
    case "resized":
      return [{ ...state, size: event.size }];
    case "kinds":
      return [{ ...state, kinds: event.kinds }];
    case "launched":
      return [{ ...state, awaited: event.id }];
    case "viewEnded":
      return onViewEnded(state, event.failure);
    case "reported":
      return [{ ...state, message: event.message }];
    case "expired":
      return [state.message === event.message ? { ...state, message: null } : state];
  }
}

function onInput(current: Dashboard, input: Input): Step {
  const global = input.type === "key" && actionFor(current.keymap.global, input.name);
  if (global) return [current, { type: global }];

  const acknowledged = input.type === "key" && !current.viewing;
  const state = acknowledged ? { ...current, message: null, visited: null } : current;
  switch (state.overlay?.kind) {
    case "confirm":
      return onConfirmInput(state, state.overlay, input);
    case "launch":
      return onLaunchInput(state, state.overlay, input);
    case "help":
      return onHelpInput(state, state.overlay, input);
    case undefined:
      return onTreeInput(state, input);
  }
}

function onAttention(state: Dashboard, { agent, terminal }: Attention): Step {
  const body = `${agent.name} is ${stateWords(agent)}${agent.detail ? ` (${agent.detail})` : ""}`;
  const sequence = notification(terminal ?? "none", "Radar", body);
  return sequence ? [state, { type: "notify", sequence }] : [state];
}

function onViewEnded(state: Dashboard, failure: string | null): Step {
  const back = { ...state, viewing: false, message: null };
  if (failure !== null) return [{ ...back, message: { tone: "error", text: failure } }];
  return state.popup ? [back, { type: "quit" }] : [back];
}
