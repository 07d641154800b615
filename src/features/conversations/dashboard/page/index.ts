// The Conversation page proper, and the same with the whole screen. It is loaded when it is first shown.
import type { ActionIn } from "../../../../config/keys/defaults.ts";
import { actionFor } from "../../../../config/keys/keymap.ts";
import { openHelp } from "../../../../dashboard/overlays/help.ts";
import { type Handle, overlay } from "../../../../dashboard/overlays/kind.ts";
import { type Dashboard, type Page, type Step, selectedAgent } from "../../../../dashboard/state.ts";
import { drawPanel } from "../../../../dashboard/widgets/shapes.ts";
import { onAction } from "./actions.ts";
import { drawConversation } from "./draw.ts";
import { wantsOf } from "./move.ts";
import { onTyping } from "./search.ts";
import { viewOf, withView } from "./view.ts";

export const zoom = (state: Dashboard): Step => [ZOOMED.open(withView(state, { zoomed: true }), {})];
const unzoom = (state: Dashboard): Step => [ZOOMED.close(withView(state, { zoomed: false }))];

function offers(state: Dashboard, action: ActionIn<"conversation">): boolean {
  const { typing, search, parent, zoomed } = viewOf(state);
  if (action === "help") return zoomed && !typing;
  if (action === "close") return !!(typing || search || parent || zoomed);
  if (action === "next_match" || action === "previous_match") return !typing && !!search?.matches?.length;
  return !typing && !(zoomed && action === "zoom");
}

const ZOOMED: Handle<object> = overlay({
  keys: "conversation",
  covers: "body",
  offers: (state, _data, action) => offers(state, action),
  // What the page keeps has gone with the selection.
  settle: (state) => (viewOf(state).zoomed && selectedAgent(state) ? null : unzoom(state)),
  wants(state) {
    const agent = selectedAgent(state);
    return agent ? wantsOf(state, agent) : [];
  },
  intercept: (state, _data, input) => onTyping(state, input),
  onAction: (state, _data, action) =>
    action === "help" ? [openHelp(state, ["conversation", "details"])] : (onAction(state, action) ?? unzoom(state)),
  onInput(state, _data, input) {
    const key = input.type === "key" ? input.name : "";
    const other = actionFor(state.keymap.tree, key);
    return onAction(state, actionFor(state.keymap.details, key) ?? "") ?? (other === "quit" ? unzoom(state) : [state]);
  },
  draw(scene, _data, body) {
    const agent = selectedAgent(scene.state);
    // A popup has tmux's border already.
    if (!scene.state.options.popup) drawPanel(scene, body, true, "Conversation");
    if (agent) drawConversation(scene, agent, true);
  },
});

export const PAGE: Required<Pick<Page, "wants" | "draw" | "intercept" | "onAction" | "offers">> = {
  wants: (state, node) => (node.kind === "agent" ? wantsOf(state, node.agent) : []),
  draw(scene, node) {
    if (node.kind === "agent") drawConversation(scene, node.agent, scene.state.focus === "details");
  },
  intercept: onTyping,
  onAction: (state, _node, action) => (action === "zoom" ? zoom(state) : onAction(state, action)),
  offers: (state, action) => offers(state, action as ActionIn<"conversation">),
};
