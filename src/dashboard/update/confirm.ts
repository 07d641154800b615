import { hasEnded } from "../../model/state.ts";
import type { Input } from "../../terminal/input.ts";
import type { Step } from "../events.ts";
import { actionFor } from "../keys.ts";
import { whyOffline } from "../refusals.ts";
import type { Confirmation, Dashboard } from "../state.ts";

const UNDER_WAY = { stop: "Stopping", restart: "Restarting", forget: "Forgetting" };

export function onConfirmInput(state: Dashboard, dialog: Confirmation, input: Input): Step {
  const closed = { ...state, overlay: null };
  switch (input.type === "key" && actionFor(state.keymap.confirm, input.name)) {
    case "swap":
      return [{ ...state, overlay: { ...dialog, button: dialog.button === "cancel" ? "confirm" : "cancel" } }];
    case "press":
      return dialog.button === "confirm" ? carryOut(closed, dialog) : [closed];
    case "close":
      return [closed];
    default:
      return [state];
  }
}

function carryOut(state: Dashboard, { verb, target }: Confirmation): Step {
  const agent = state.agents.get(target.id);
  const unchanged = agent?.pid === target.pid && hasEnded(agent.state) === hasEnded(target.state);
  const refusal = whyOffline(state) ?? (unchanged ? null : `${target.name} changed meanwhile, so nothing was sent.`);
  if (refusal !== null) return [{ ...state, message: { tone: "warning", text: refusal } }];
  return [
    { ...state, message: { tone: "info", text: `${UNDER_WAY[verb]} ${target.name}…` } },
    { type: verb, id: target.id },
  ];
}
