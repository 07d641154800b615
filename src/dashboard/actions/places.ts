// Actions that make and close workspaces, tabs and panes.
import { basename, resolve } from "node:path";
import { locationOf, workspaceId } from "../../client/tree/nodes.ts";
import type { Node } from "../../client/tree/types.ts";
import { hasEnded } from "../../model/state.ts";
import { withoutTilde, withTilde } from "../../model/words.ts";
import type { Agent, Places } from "../../protocol/views.ts";
import { onNode, whyUnreachable } from "../act.ts";
import { launchAt } from "../launch/index.ts";
import { confirm } from "../overlays/confirm.ts";
import { type Choice, pick, refill } from "../overlays/picker.ts";
import { operate, showMessage, whyOffline } from "../requests.ts";
import { type Dashboard, type DashboardFeature, type Step, selectedNode } from "../state.ts";
import { withTree } from "../tree/rows.ts";
import { reveal } from "../tree/selection.ts";
import { lossesOf } from "./lifecycle.ts";

const PROJECTS = "Add a workspace for a project";

/** Where something new goes: in a split of the selected pane, else in a tab of the selected row's workspace. */
export function placeOf(state: Dashboard): { cwd: string; place?: string; splits: boolean } {
  const selected = selectedNode(state);
  const node = selected?.kind === "tab" ? selected.children[0] : selected;
  if (node?.kind === "pane") return { cwd: node.seen?.cwd || state.cwd, place: node.id, splits: true };
  if (node?.kind === "workspace") return { cwd: node.cwd || state.cwd, place: node.handle ?? undefined, splits: false };
  const agent = node && "agent" in node && node.agent.host === "local" ? node.agent : undefined;
  return { cwd: agent?.cwd || state.cwd, place: agent && node && locationOf(node)?.workspace, splits: false };
}

function addWorkspace(state: Dashboard, cwd: string): Step {
  const own = state.sections.places?.workspaces.filter(({ adopted }) => !adopted) ?? [];
  const there = own.find((workspace) => workspace.cwd === cwd);
  if (there) {
    const shown = reveal(state, workspaceId("local", there.server, there.name));
    return showMessage(shown, `${there.name} is that project's workspace.`);
  }
  const names = [basename(cwd) || "root", cwd.split("/").slice(-2).join("/")];
  const name = names.find((one) => !own.some((workspace) => workspace.name === one)) ?? cwd;
  return operate(state, {
    doing: `Adding ${name}`,
    method: "radar.workspace.create",
    params: { name, cwd },
    done: () => `Added the workspace ${name}.`,
    next: (later, { workspace }) => [{ ...later, awaited: workspaceId("local", workspace.server, workspace.name) }],
  });
}

function pickProject(state: Dashboard): Step {
  const { cwd, home } = state;
  const choice = (path: string, note?: string): Choice => ({
    label: withTilde(path, home),
    note,
    choose: (later) => addWorkspace(later, path),
  });
  const here = choice(cwd, "started here");
  const asTyped = (text: string): Choice | null =>
    /^[~./]/.test(text) ? choice(resolve(cwd, withoutTilde(text, home)), "as typed") : null;
  const found = (later: Dashboard, paths: string[]): Step => [
    refill(later, PROJECTS, [here, ...paths.filter((path) => path !== cwd).map((path) => choice(path))]),
  ];
  return [
    pick(state, { title: PROJECTS, placeholder: "a project, or any path", choices: [here], asTyped }),
    { type: "projects", onDone: found },
  ];
}

interface Members {
  agents: Agent[];
  panes: Places["panes"];
}

function membersOf({ agents, sections }: Dashboard, part: "pane" | "tab", handle: string): Members {
  return {
    agents: [...agents.values()].filter(({ location, state }) => location?.[part] === handle && !hasEnded(state)),
    panes: sections.places?.panes.filter(({ location }) => location[part] === handle) ?? [],
  };
}

function whyProtected(state: Dashboard, { agents }: Members): string | null {
  const worker = agents.find(({ registration }) => registration?.owner);
  if (worker) return `${worker.name} is a worker that only its owner closes, so nothing was sent.`;
  const unverified = agents.find(({ registration }) => registration?.join === "unresolved");
  if (unverified) return `${unverified.name} claims a pane there that Radar cannot verify, so nothing was sent.`;
  return agents.map((agent) => whyUnreachable(state, agent)).find(Boolean) ?? null;
}

const identityOf = ({ agents, panes }: Members): string =>
  [...agents, ...panes]
    .map(({ id, pid }) => `${id} ${pid}`)
    .sort()
    .join();

function close(state: Dashboard, selected: Node, part: "pane" | "tab"): Step | string {
  const node = selected.kind === "tab" ? selected.children[0] : selected;
  if (node?.kind !== "agent" && node?.kind !== "pane") return `That is a ${selected.kind}. Select a row of the tab.`;
  const location = locationOf(node);
  if (!location) return (node.kind === "agent" && whyUnreachable(state, node.agent)) || `${node.label} has no pane.`;
  const members = membersOf(state, part, location[part]);
  const refusal = whyProtected(state, members);
  if (refusal) return refusal;
  const what =
    part === "tab" ? `the tab ${node.kind === "pane" ? node.pane.tab : node.agent.tab}` : `the pane ${location.pane}`;
  return confirm(state, {
    title: `Close ${what}?`,
    verb: "Close",
    story:
      members.agents.length > 0
        ? "Its agents are stopped, and stay listed. Whatever else runs there ends."
        : "Whatever runs there ends.",
    losses: [
      ...members.agents.map((agent) => [`the agent ${agent.name}`, ...lossesOf(agent)].join(", ")),
      ...members.panes.map(({ id }) => `the pane ${id}${node.id === id ? `: ${node.label}` : ""}`),
    ],
    whyNotNow(later) {
      const now = membersOf(later, part, location[part]);
      return identityOf(now) === identityOf(members)
        ? whyProtected(later, now)
        : `Nothing was sent: ${what} changed meanwhile.`;
    },
    act: (later) =>
      operate(later, {
        doing: `Closing ${what}`,
        method: "radar.pane.close",
        params: { pane: location.pane, tab: part === "tab", force: members.agents.length > 0 },
        done: () => `Closed ${what}.`,
      }),
  });
}

export const closePane = onNode((state, node) => close(state, node, "pane"));

export const PLACES: DashboardFeature["actions"] = {
  close_tab: onNode((state, node) => close(state, node, "tab")),
  add_workspace: { whyNot: whyOffline, run: pickProject },
  launch: {
    whyNot: whyOffline,
    run(state) {
      const { cwd, place } = placeOf(state);
      return launchAt(state, { cwd, place });
    },
  },
  add_shell: {
    whyNot: whyOffline,
    run(state) {
      const { cwd, place, splits } = placeOf(state);
      if (!place) return addWorkspace(state, cwd);
      const shell = {
        doing: "Adding a shell",
        done: () => "Added a shell.",
        next: (later: Dashboard, { pane }: { pane: { id: string } }): Step => [
          { ...withTree(later, { paneView: "all" }), awaited: pane.id },
        ],
      };
      return splits
        ? operate(state, { ...shell, method: "radar.pane.split", params: { pane: place } })
        : operate(state, { ...shell, method: "radar.pane.create", params: { workspace: place, cwd } });
    },
  },
};
