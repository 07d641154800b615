// The Changes page proper, and the same with the whole screen. It is loaded when it is first shown.
import { actionFor } from "../../../../config/keys/keymap.ts";
import { currentPage } from "../../../../dashboard/current-page.ts";
import { openHelp } from "../../../../dashboard/overlays/help.ts";
import { type Handle, overlay } from "../../../../dashboard/overlays/kind.ts";
import { andThen } from "../../../../dashboard/requests.ts";
import { type Dashboard, type Page, type Step, selectedAgent } from "../../../../dashboard/state.ts";
import { onDetailsKey } from "../../../../dashboard/update/details.ts";
import { drawPanel } from "../../../../dashboard/widgets/shapes.ts";
import { onAction, onTyping } from "./actions.ts";
import { unsentOf } from "./comments.ts";
import { drawChanges } from "./draw.ts";
import { seekMatch } from "./move.ts";
import { syntaxOf } from "./sheet.ts";
import { entriesOf, TITLE, viewOf, withView } from "./view.ts";
import { wantsOf } from "./wants.ts";

const zoom = (state: Dashboard): Step => [ZOOMED.open(withView(state, { zoomed: true }), {})];
const unzoom = (state: Dashboard): Step => [ZOOMED.close(withView(state, { zoomed: false }))];

export const revisionOf = (state: Dashboard): string | undefined => viewOf(state).review?.revision;

function offers(state: Dashboard, action: string): boolean {
  const view = viewOf(state);
  const entries = entriesOf(view);
  if (view.typing) return action === "close";
  switch (action) {
    case "close":
      return view.zoomed || !!view.term;
    case "help":
      return view.zoomed;
    case "zoom":
      return !view.zoomed && entries.length > 0;
    case "next_match":
      return !!view.term;
    case "send":
      return unsentOf(state).length > 0;
    case "since":
      return view.since || entries.some(({ updated }) => updated);
    case "files":
    case "next_file":
      return entries.length > 1;
    case "finish":
      return (
        !!selectedAgent(state)?.git?.worktree && !state.features.some(({ withholds }) => withholds?.(state, action))
      );
    case "land":
      return state.features.some(({ actions }) => actions?.land?.hint?.(state));
    case "prompt":
      return true;
    default:
      return entries.length > 0;
  }
}

/** It first ends a search, and then the whole screen. */
function close(state: Dashboard): Step {
  const { term, zoomed } = viewOf(state);
  if (term) return [withView(state, { term: "", seek: null })];
  return zoomed ? unzoom(state) : [{ ...state, focus: "tree" }];
}

/** Its keys are those of the page, which still has the focus beneath it. */
const ZOOMED: Handle<object> = overlay({
  keys: "changes",
  covers: "body",
  offers: (state, _data, action) => offers(state, action),
  settle: (state) =>
    viewOf(state).zoomed && state.focus === "details" && currentPage(state)?.title === TITLE ? null : unzoom(state),
  wants(state) {
    const agent = selectedAgent(state);
    return agent ? wantsOf(state, agent) : [];
  },
  intercept(state, _data, input) {
    const key = input.type === "key" ? input.name : "";
    const quits = !actionFor(state.keymap.changes, key) && actionFor(state.keymap.tree, key) === "quit";
    return onTyping(state, input) ?? (quits ? unzoom(state) : onDetailsKey(state, key));
  },
  onAction: (state) => [state],
  draw(scene, _data, body) {
    const agent = selectedAgent(scene.state);
    drawPanel(scene, body, true, TITLE);
    if (agent) drawChanges(scene, agent);
  },
});

export const PAGE: Required<Pick<Page, "settle" | "wants" | "draw" | "intercept" | "onAction" | "offers">> = {
  settle(state) {
    const agent = selectedAgent(state);
    const sought = (agent && seekMatch(state, agent)) ?? [state];
    return andThen(sought, (next) => syntaxOf(next)?.fetch(next) ?? [next]);
  },
  wants: (state, node) => (node.kind === "agent" ? wantsOf(state, node.agent) : []),
  draw(scene, node) {
    if (node.kind === "agent") drawChanges(scene, node.agent);
  },
  intercept: onTyping,
  onAction(state, node, action) {
    if (action === "close") return close(state);
    if (action === "help") return [openHelp(state, ["changes", "details"])];
    if (action === "zoom") return viewOf(state).zoomed ? unzoom(state) : zoom(state);
    return node.kind === "agent" ? onAction(state, node.agent, action) : null;
  },
  offers,
};
