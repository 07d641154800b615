// Other machines in the dashboard: whose row is selected, which are out of touch, and launching there.

import type { Node } from "../../../client/tree/types.ts";
import { launchAt } from "../../../dashboard/launch/index.ts";
import { showMessage, whyOffline } from "../../../dashboard/requests.ts";
import { type Dashboard, type DashboardFeature, type Message, selectedNode } from "../../../dashboard/state.ts";
import { LOCAL } from "../model/names.ts";
import type { Host } from "../protocol.ts";

/** More than this would push the tree off the screen, as when the network goes. */
const MAX_NOTICES = 2;

const hostNamed = ({ sections }: Dashboard, name: string): Host | undefined =>
  sections.hosts?.find((host) => host.name === name);

function placeOf(node: Node | undefined): { host: string; cwd: string } {
  if (node?.kind === "tab") return placeOf(node.children[0]);
  if (node?.kind === "workspace") return node;
  return node && "agent" in node ? node.agent : { host: LOCAL, cwd: "" };
}

export const HOSTS: DashboardFeature = {
  identity(state) {
    const host = state.sections.hosts?.length ? hostNamed(state, placeOf(selectedNode(state)).host) : undefined;
    return host ? (host.identity ?? host.name) : null;
  },

  overrideAction(state, action) {
    if ((action !== "launch" && action !== "add_shell") || whyOffline(state)) return null;
    const place = placeOf(selectedNode(state));
    const host = hostNamed(state, place.host);
    if (!host) return null;
    if (action === "launch")
      return launchAt(state, { cwd: place.cwd || "~", host: host.name, farHome: host.home ?? "/" });
    return showMessage(
      state,
      `Only agents of ${host.name} are listed here. "radar --host ${host.name}" has its shells too.`,
    );
  },

  stateLabel: (_state, { stale }) =>
    stale ? { mark: "~", text: "stale", ink: "warning", replacesState: false } : null,

  overview({ state }, agent) {
    const host = hostNamed(state, agent.host);
    return host
      ? [
          [
            "Host",
            [host.name, host.identity, host.older && "an older Radar", host.problem?.message]
              .filter(Boolean)
              .join(" · "),
          ],
        ]
      : [];
  },

  notices({ sections }) {
    const away = sections.hosts?.filter(({ problem }) => problem) ?? [];
    const warning = (text: string): Message => ({ tone: "warning", text });
    if (away.length <= MAX_NOTICES)
      return away.map(({ name, status, problem }) => warning(`${name} is ${status}. ${problem?.message}`));
    const names = away.map(({ name }) => name).join(", ");
    return [warning(`${away.length} hosts are not connected, and "radar host list" says why: ${names}`)];
  },

  candidates: ({ sections }, input) => (input === "hostName" ? (sections.hosts ?? []).map(({ name }) => name) : []),
};
