// Actions that start and end agents. What can lose something asks first, and checks its target again.

import { parentsOf } from "../../client/tree/nodes.ts";
import { keyFor } from "../../config/keys/keymap.ts";
import { hasEnded } from "../../model/state.ts";
import { plural, workersFate } from "../../model/words.ts";
import type { Agent } from "../../protocol/views.ts";
import { actOnEach, onAgent, onAgents, start, whyUnreachable } from "../act.ts";
import { countRecoverable } from "../notices.ts";
import { confirm } from "../overlays/confirm.ts";
import { ask, operate, whyOffline, withNotes } from "../requests.ts";
import { type Action, type Dashboard, type DashboardFeature, type Step, selectedNode } from "../state.ts";

export function lossesOf(agent: Agent, keepsQueue = false): string[] {
  const { state, background, queued, subagents, registration } = agent;
  return [
    (state === "working" || state === "blocked") && "its running turn",
    registration?.assignment_text && `its assignment: ${registration.assignment_text}`,
    subagents > 0 && plural(subagents, "subagent"),
    background > 0 && plural(background, "background task"),
    queued > 0 && !keepsQueue && plural(queued, "queued prompt"),
  ].flatMap((loss) => loss || []);
}

function whyChanged(state: Dashboard, target: Agent): string | null {
  const agent = state.agents.get(target.id);
  const changed = `${target.name} changed meanwhile, so nothing was sent.`;
  if (!agent) return changed;
  const sameRun = agent.pid === target.pid && hasEnded(agent.state) === hasEnded(target.state);
  // A harness is the target whichever of its runs is current, or one that flaps could hardly be stopped.
  const same =
    (!!agent.supervision && !!target.supervision) || (sameRun && agent.registration?.id === target.registration?.id);
  return same ? whyUnreachable(state, agent) : changed;
}

export interface Verb {
  verb: string;
  story(agent: Agent): string;
  whyNot(state: Dashboard, agent: Agent): string | null;
  losses(agent: Agent): string[];
  act(state: Dashboard, agent: Agent): Step;
}

function workersOf(state: Dashboard, agents: readonly Agent[]): string {
  const fate = agents.length === 1 && workersFate(agents[0]?.lineage?.workers);
  if (fate) return ` ${fate}`;
  const ids = agents.map(({ id }) => id);
  const workers = [...parentsOf([...state.agents.values()])]
    .flatMap(([worker, parent]) =>
      ids.includes(parent) && !ids.includes(worker) ? (state.agents.get(worker) ?? []) : [],
    )
    .filter((worker) => !hasEnded(worker.state));
  return workers.length > 0 ? ` Its workers keep running: ${workers.map(({ name }) => name).join(", ")}.` : "";
}

export function confirmVerb(
  state: Dashboard,
  agents: Agent[],
  { verb, story, whyNot, losses, act }: Verb,
): Step | string {
  const [first] = agents;
  const refusal = agents.map((agent) => whyUnreachable(state, agent) ?? whyNot(state, agent)).find(Boolean);
  if (refusal || !first) return refusal ?? "";
  const several = agents.length > 1;
  return confirm(state, {
    title: `${verb} ${several ? plural(agents.length, "agent") : first.name}?`,
    verb,
    story:
      (several ? `${agents.map(({ name }) => name).join(", ")}.` : story(first)) +
      (verb === "Stop" ? workersOf(state, agents) : ""),
    losses: agents.flatMap((agent) => losses(agent).map((loss) => (several ? `${agent.name}: ${loss}` : loss))),
    whyNotNow: (later) =>
      agents
        .map((agent) => whyChanged(later, agent) ?? whyNot(later, later.agents.get(agent.id) ?? agent))
        .find(Boolean) ?? null,
    act: (later) => actOnEach(later, agents, act),
  });
}

/** A harness between two runs has ended too, and can still be stopped or restarted. */
const whyEnded = ({ keymap }: Dashboard, { name, state, supervision }: Agent): string | null =>
  hasEnded(state) && !supervision ? `${name} has ended. ${keyFor(keymap, "start")} starts it again.` : null;

const STOP: Verb = {
  verb: "Stop",
  story: ({ registration }) =>
    registration?.owner
      ? "Its owner is asked to close it."
      : "Its process ends. It stays listed, and can be started again.",
  whyNot: whyEnded,
  losses: lossesOf,
  act: (state, { id, name }) =>
    operate(state, {
      doing: `Stopping ${name}`,
      method: "radar.agent.stop",
      params: { agent: id },
      done: ({ notes = [] }) => [`Stopped ${name}.`, ...notes].join(" "),
    }),
};

const RESTART: Verb = {
  verb: "Restart",
  story: ({ registration }) =>
    registration?.owner
      ? "Its owner is asked to restart it."
      : "Its process ends and starts again, with its conversation if it can.",
  whyNot(state, agent) {
    const busy = agent.registration?.owner && agent.state !== "idle" && agent.state !== "done";
    const whyBusy = busy ? `${agent.name} is ${agent.state}, and its owner restarts only an idle worker.` : null;
    return whyEnded(state, agent) ?? whyBusy;
  },
  losses: (agent) => [...(agent.registration?.owner ? ["the worker's process"] : []), ...lossesOf(agent, true)],
  act: (state, agent) => start(state, agent, "radar.agent.restart"),
};

const FORGET: Verb = {
  verb: "Forget",
  story: () => "Its record and last screen are removed, and its name is freed.",
  whyNot: ({ keymap }, { name, state, asleep }) =>
    hasEnded(state) ? null : `${name} is ${asleep ? "asleep" : "still running"}. ${keyFor(keymap, "stop")} stops it.`,
  losses: lossesOf,
  act: (state, { id, name }) =>
    operate(state, {
      doing: `Forgetting ${name}`,
      method: "radar.agent.forget",
      params: { agent: id },
      done: () => `Forgot ${name}.`,
    }),
};

const asking = (verb: Verb): Action => onAgents((state, agents) => confirmVerb(state, agents, verb));

export const isPaneSelected = (state: Dashboard): boolean =>
  state.marked.size === 0 && selectedNode(state)?.kind === "pane";

export const LIFECYCLE: DashboardFeature["actions"] = {
  stop: asking(STOP),
  restart: asking(RESTART),
  forget: asking(FORGET),
  start: onAgents((state, agents) => {
    const ended = agents.filter((agent) => hasEnded(agent.state) || agent.asleep);
    if (ended.length === 0)
      return `${agents.map(({ name }) => name).join(", ")} ${agents.length > 1 ? "are" : "is"} already running.`;
    return actOnEach(state, ended, start);
  }),
  recover: {
    whyNot: (state) => whyOffline(state) ?? (countRecoverable(state) > 0 ? null : "No agent needs bringing back."),
    run: (state) =>
      operate(state, {
        doing: `Bringing back ${plural(countRecoverable(state), "agent")}`,
        method: "radar.agent.recover",
        params: {},
        done: ({ agents, notes, failed }) =>
          withNotes(`Brought back ${plural(agents.length, "agent")}.`, [
            ...failed.map(({ name, message }) => (message.startsWith(`${name} `) ? message : `${name}: ${message}`)),
            ...notes,
          ]),
      }),
  },
  dismiss: onAgent((state, { id, name, state: word, failure }) =>
    word === "done" || failure ? [state, ask("radar.agent.dismiss", { agent: id })] : `${name} has no unseen turn.`,
  ),
  mute: onAgent((state, { id, muted, snoozed }) => [
    state,
    ask("radar.attention.mute", { agent: id, muted: !muted && !snoozed }),
  ]),
};
