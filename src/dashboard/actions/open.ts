// Actions that take the user to a pane, or show them more of it.

import { descendants, locationOf } from "../../client/tree/nodes.ts";
import type { Node } from "../../client/tree/types.ts";
import { keyFor } from "../../config/keys/keymap.ts";
import type { RadarError } from "../../model/errors.ts";
import { hasEnded } from "../../model/state.ts";
import type { Target } from "../../protocol/screens.ts";
import { act, onNode, whyUnreachable } from "../act.ts";
import { attach } from "../attach.ts";
import { currentPage } from "../current-page.ts";
import type { ViewRequest } from "../effects.ts";
import { FULL_SCREEN, watch } from "../overlays/full-screen.ts";
import { openHelp } from "../overlays/help.ts";
import { openInbox } from "../overlays/inbox.ts";
import { openPalette } from "../overlays/palette.ts";
import { openScrollback } from "../overlays/scrollback.ts";
import { ask, showError } from "../requests.ts";
import { type Action, type Dashboard, type DashboardFeature, type Step, targetOf } from "../state.ts";

/** The live pane of a row, or why it has none. A heading's is that of the first row beneath it that has one. */
function paneOf(state: Dashboard, node: Node): Target | string {
  if ("agent" in node) {
    const { agent } = node;
    const problem = state.features.map((feature) => feature.whyCannotStart?.(state, agent)).find(Boolean);
    const why = problem ? `cannot start: ${problem}` : `has ended. ${keyFor(state.keymap, "start")} starts it again.`;
    const ended = hasEnded(agent.state) ? `${agent.name} ${why}` : null;
    return whyUnreachable(state, agent) ?? ended ?? { agent: agent.id };
  }
  const first = [node, ...descendants(node.children)].find((one) => locationOf(one));
  const shell = state.sections.places?.panes.find(
    ({ location }) => "handle" in node && location.workspace === node.handle,
  );
  return (first && targetOf(first)) ?? (shell ? { pane: shell.id } : `${node.label} holds no pane now.`);
}

/** An action on the selected row's live pane. */
function onPane(run: (state: Dashboard, target: Target, node: Node) => Step): Action {
  return onNode((state, node) => {
    const target = paneOf(state, node);
    return typeof target === "string" ? target : run(state, target, node);
  });
}

function opening(mode: ViewRequest["mode"]): Action {
  return onPane((state, target, node) => {
    if (node.kind !== "workspace" || !node.handle || mode === "attach") return attach(state, target, mode);
    const focused = (later: Dashboard): Step => (later.options.popup ? [later, { type: "quit" }] : [later]);
    const failed = (later: Dashboard, error: RadarError): Step =>
      error.code === "no_client" ? attach(later, target, mode) : showError(later, error);
    return [state, ask("radar.workspace.focus", { workspace: node.handle, caller: state.caller }, focused, failed)];
  });
}

const open = opening("open");

export const OPENING: DashboardFeature["actions"] = {
  open: {
    whyNot: (state) => (state.source.status === "unavailable" ? null : (open.whyNot?.(state) ?? null)),
    run: (state) => (state.source.status === "unavailable" ? act(state, "reconnect") : open.run(state)),
  },
  attach: opening("attach"),
  focus: opening("focus"),
  watch: onPane(watch),
  logs: onNode((state, node) => {
    const target = FULL_SCREEN.read(state)?.target ?? targetOf(node);
    return target ? openScrollback(state, target) : "Select an agent or a pane.";
  }),
  inbox: { run: openInbox },
  palette: { run: openPalette },
  help: {
    run(state) {
      const own = currentPage(state)?.keys;
      return [
        openHelp(state, state.focus === "details" ? [...(own ? [own] : []), "details", "tree"] : ["tree", "details"]),
      ];
    },
  },
};
