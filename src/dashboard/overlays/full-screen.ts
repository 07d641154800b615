// An agent that has the whole screen while the dashboard draws: read-only, or behind an overlay asked for while attached.

import type { ActionIn } from "../../config/keys/defaults.ts";
import { attachedKeys, attachedLabel, keysOf, ribbonKeys } from "../../config/keys/keymap.ts";
import { type Hop, hopFrom, type Intent, isHop, nowhereToHop } from "../../model/hop.ts";
import { ribbonOf } from "../../model/ribbon.ts";
import { attentionOrder, hasEnded } from "../../model/state.ts";
import type { Target } from "../../protocol/screens.ts";
import type { Rect } from "../../terminal/frame.ts";
import { lineWidth, span } from "../../terminal/spans.ts";
import { act } from "../act.ts";
import { attach, goBack, hopOrder, targetFor } from "../attach.ts";
import { ask, delay, showMessage } from "../requests.ts";
import { type Dashboard, idOfTarget, type Scene, type Step } from "../state.ts";
import { reveal } from "../tree/selection.ts";
import { drawPeek, fitting, peekAt } from "../widgets/peek.ts";
import { rowOf } from "../widgets/shapes.ts";
import { openHelp } from "./help.ts";
import { type Handle, overlay } from "./kind.ts";

export interface FullScreen {
  target: Target;
  /** Otherwise it is attached again as soon as the overlay above it closes. */
  readOnly: boolean;
  /** The first key of a pair. */
  pending: string | null;
  flash: boolean;
  /** The wheel was turned back, which opened its scrollback. */
  wheeled?: boolean;
}

const FLASH_MS = 180;

function drawRibbon(
  { frame, state, theme }: Scene,
  area: Rect,
  { target, readOnly, flash }: FullScreen,
  cropped: string | null,
): void {
  const id = idOfTarget(target);
  const keys = ribbonKeys(state.keymap, !!state.caller?.tmux);
  const help = attachedLabel(state.keymap, keysOf(state.keymap, "read_only", "help")[0], !!state.caller?.tmux);
  const { left, urgent, right } = ribbonOf({
    subject: state.agents.get(id) ?? id,
    others: attentionOrder(state.agents.values()).filter((agent) => agent.id !== id).length,
    keys: readOnly ? { ...keys, help } : keys,
    note: state.message?.text ?? cropped,
    flash,
  });
  const bar = flash ? { ...theme.accent, inverse: true, underline: true } : { inverse: true };
  const ending = [span(urgent && ` ${urgent} `, { bold: true }), span(` ${right} `, bar)];
  frame.fill(area, " ", bar);
  const badge = span(readOnly ? " 👁 read-only " : "", { ...theme.working, inverse: true, bold: true });
  const room = Math.max(area.width >> 1, area.width - lineWidth(ending));
  frame.write(area.x, area.y, [badge, span(` ${left}`, { ...bar, bold: true })], room);
  frame.write(area.x + room, area.y, ending);
}

/** Gives up the screen to another pane, if there is one to go to. */
export function hopFullScreen(state: Dashboard, { target }: FullScreen, hop: Hop): Step {
  const running = (id: string): boolean => !hasEnded(state.agents.get(id)?.state ?? "idle");
  const order = hop === "next_urgent" ? attentionOrder(state.agents.values()).map(({ id }) => id) : hopOrder(state);
  const next = hopFrom(order, idOfTarget(target), hop, running);
  if (next === null) return showMessage(state, nowhereToHop(hop));
  const hopped = FULL_SCREEN.change(reveal(state, next), { target: targetFor(state, next), flash: true });
  return [hopped, ...seen(hopped, next), delay(FLASH_MS, (later) => [FULL_SCREEN.change(later, { flash: false })])];
}

const seen = ({ agents }: Dashboard, id: string) =>
  agents.get(id)?.state === "done" ? [ask("radar.agent.dismiss", { agent: id })] : [];

function obey(state: Dashboard, view: FullScreen, intent: ActionIn<"read_only"> | Intent): Step {
  if (isHop(intent)) return hopFullScreen(state, view, intent);
  if (intent === "back") return goBack(FULL_SCREEN.close(state), view.target);
  if (intent === "help")
    return [openHelp(state, view.readOnly ? ["read_only", "attached"] : ["attached", "scrollback"])];
  return act(reveal(state, idOfTarget(view.target)), intent === "palette" ? "palette" : "logs");
}

export const FULL_SCREEN: Handle<FullScreen> = overlay({
  keys: "read_only",
  covers: "screen",
  wants: (state, { target, readOnly }) => [
    peekAt(state, target),
    ...(readOnly ? fitting(state, target, { ...state.size, height: state.size.height - 1 }) : []),
  ],
  onAction: obey,
  // Every key ends here, and none goes on to the pane.
  intercept(current, view, input) {
    if (input.type !== "key") return [current];
    const { leaders, bindings } = attachedKeys(current.keymap);
    const own = current.keymap.read_only.flatMap(({ action: intent, keys }) =>
      keys
        .flatMap((one) => (one.startsWith("leader ") ? leaders.map((leader) => one.replace("leader", leader)) : one))
        .map((one) => ({ keys: one.split(" "), intent })),
    );
    const all = [...own, ...bindings];
    const bound = (...pressed: (string | null)[]) => all.find(({ keys }) => keys.join(" ") === pressed.join(" "));
    const binding = bound(view.pending, input.name) ?? bound(input.name);
    const state = FULL_SCREEN.change(current, { pending: binding ? null : input.name });
    return binding ? obey(state, view, binding.intent) : [state];
  },
  settle(state, { target, readOnly }) {
    const agent = "agent" in target ? state.agents.get(target.agent) : null;
    if (agent === undefined && state.source.status === "connecting") return null;
    if (agent !== null && (!agent || hasEnded(agent.state))) return goBack(FULL_SCREEN.close(state), target);
    return readOnly ? null : attach(FULL_SCREEN.close(state), target, "attach");
  },
  draw(scene, view, area) {
    const cropped = drawPeek(scene, view.target, { ...area, height: area.height - 1 });
    drawRibbon(scene, rowOf(area, area.height - 1), view, cropped);
    if (scene.state.overlays.at(-1)?.data !== view) return;
    const wheeled = (state: Dashboard): Step => obey(FULL_SCREEN.change(state, { wheeled: true }), view, "wheel");
    scene.mouseAreas.push({ area, wheel: (state, step) => (step < 0 ? wheeled(state) : [state]) });
  },
});

export function watch(state: Dashboard, target: Target): Step {
  return [
    FULL_SCREEN.open(state, { target, readOnly: true, pending: null, flash: false }),
    ...seen(state, idOfTarget(target)),
  ];
}

/** Shows what the user asked for while attached, over the agent's screen. */
export function openOverAgent(
  state: Dashboard,
  target: Target,
  intent: "scrollback" | "palette" | "help" | "wheel",
): Step {
  const view = { target, readOnly: false, pending: null, flash: false, wheeled: intent === "wheel" };
  return obey(FULL_SCREEN.open(state, view), view, intent);
}
