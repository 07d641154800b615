import type { Node } from "../client/tree/types.ts";
import type { ActionIn } from "../config/keys/defaults.ts";
import { actionFor } from "../config/keys/keymap.ts";
import type { Agent } from "../protocol/views.ts";
import { andThen, ask, operate, showMessage, whyOffline, withNotes } from "./requests.ts";
import { type Action, type Dashboard, type Step, selectedAgent, selectedNode } from "./state.ts";

const actionNamed = ({ features }: Dashboard, name: ActionIn<"tree">): Action | undefined =>
  features.find(({ actions }) => actions?.[name])?.actions?.[name];

export function worksAnywhere(state: Dashboard, name: string | undefined): ActionIn<"tree"> | undefined {
  return actionNamed(state, name as ActionIn<"tree">)?.anywhere ? (name as ActionIn<"tree">) : undefined;
}

/** The action of the tree that this key takes wherever an agent is shown. */
export const actionAnywhere = (state: Dashboard, key: string): ActionIn<"tree"> | undefined =>
  worksAnywhere(state, actionFor(state.keymap.tree, key));

/** Acts on each agent in turn. The marks have then been used. */
export function actOnEach(
  state: Dashboard,
  agents: readonly Agent[],
  act: (state: Dashboard, agent: Agent) => Step,
): Step {
  const unmarked: Step = [{ ...state, marked: new Set() }];
  return agents.reduce((step, agent) => andThen(step, (next) => act(next, agent)), unmarked);
}

/** Takes an action of the tree, or says why not. */
export function act(state: Dashboard, name: ActionIn<"tree">): Step {
  for (const feature of state.features) {
    const claimed = feature.overrideAction?.(state, name);
    if (claimed) return claimed;
  }
  const action = actionNamed(state, name);
  const refusal = action?.whyNot?.(state);
  return refusal ? showMessage(state, refusal) : (action?.run(state) ?? [state]);
}

export const changing = (change: (state: Dashboard) => Dashboard): Action => ({ run: (state) => [change(state)] });

/** An action that needs the daemon, on the selected row. `run` may give a refusal in words. */
export function onNode(run: (state: Dashboard, node: Node) => Step | string): Action {
  return {
    whyNot: (state) => whyOffline(state) ?? (selectedNode(state) ? null : "There is no agent yet."),
    run(state) {
      const step = run(state, selectedNode(state) as Node);
      return typeof step === "string" ? showMessage(state, step) : step;
    },
  };
}

/** A task, a subagent or a heading never stands in for an agent. */
export function onAgent(run: (state: Dashboard, agent: Agent) => Step | string): Action {
  return onNode((state, node) => {
    const agent = selectedAgent(state);
    return agent ? run(state, agent) : `That is a ${node.kind}. Select an agent.`;
  });
}

/** The marked agents, or else the selected one. */
export function onAgents(run: (state: Dashboard, agents: Agent[]) => Step | string): Action {
  return onNode((state, node) => {
    const marked = [...state.marked].flatMap((id) => state.agents.get(id) ?? []);
    if (marked.length > 0) return run(state, marked);
    return node.kind === "agent" ? run(state, [node.agent]) : `That is a ${node.kind}. Select an agent.`;
  });
}

/** Why Radar cannot act on this agent's pane at all. */
export function whyUnreachable(
  { servers }: Dashboard,
  { name, registration, server, host, stale }: Agent,
): string | null {
  if (stale && host !== "local") return `${host} is not connected, so nothing was sent.`;
  if (registration?.join === "unresolved")
    return `${name} owns no pane (${registration.problem}), so nothing was sent.`;
  const unread = host === "local" && servers.some((one) => one.name === server && one.status === "unavailable");
  return unread ? `The server ${server} cannot be read, so nothing was sent.` : null;
}

export function start(
  state: Dashboard,
  { id, name }: Agent,
  method: "radar.agent.start" | "radar.agent.restart" = "radar.agent.start",
): Step {
  const verb = method === "radar.agent.start" ? "Start" : "Restart";
  return operate(state, {
    doing: `${verb}ing ${name}`,
    method,
    params: { agent: id },
    done: ({ notes }) => withNotes(`${verb}ed ${name}.`, notes),
    next: (later, { agent }) =>
      agent.state === "starting" ? [later, ask("radar.agent.ready", { agent: id })] : [later],
  });
}
