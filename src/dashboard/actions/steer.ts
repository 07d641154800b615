// Interrupting and renaming.
import { messageOf } from "../../model/errors.ts";
import { checkName } from "../../model/names.ts";
import { hasEnded } from "../../model/state.ts";
import type { Agent } from "../../protocol/views.ts";
import { actOnEach, onAgent, onAgents, whyUnreachable } from "../act.ts";
import { closeForm, openForm } from "../overlays/form.ts";
import { operate } from "../requests.ts";
import { type Dashboard, type DashboardFeature, type Step, selectedAgent } from "../state.ts";

/** What is wrong with a name for an agent on the host of `beside`. */
export function whyNotName({ agents }: Dashboard, beside: Agent, name: string): string | undefined {
  try {
    const whole = (beside.host === "local" ? "" : `${beside.host}/`) + checkName(name);
    return [...agents.values()].some((other) => other.name === whole) ? `The name ${name} is taken.` : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export const nameOnHost = ({ name, host }: Agent): string => (host === "local" ? name : name.slice(host.length + 1));

const isInTurn = ({ state, asleep }: Agent): boolean =>
  !asleep && !hasEnded(state) && !["idle", "done", "starting"].includes(state);

const interrupt = (state: Dashboard, { id, name }: Agent): Step =>
  operate(state, {
    doing: `Interrupting ${name}`,
    method: "radar.agent.interrupt",
    params: { agent: id },
    done: () => `Interrupted ${name}.`,
  });

function rename(state: Dashboard, agent: Agent): Step {
  const old = nameOnHost(agent);
  const help = agent.git?.worktree ? "Its branch and its worktree keep their names." : "";
  return [
    openForm(state, {
      title: `Rename ${agent.name}`,
      fields: [{ key: "name", label: "Name", placeholder: old, help }],
      check: ({ name = "" }) => ({ name: ["", old].includes(name) ? undefined : whyNotName(state, agent, name) }),
      submit: (later, { name }) =>
        !name || name === old
          ? [closeForm(later)]
          : operate(closeForm(later), {
              doing: `Renaming ${agent.name}`,
              method: "radar.agent.rename",
              params: { agent: agent.id, name },
              done: ({ agent: renamed }) => `Renamed ${agent.name} to ${renamed.name}.`,
            }),
    }),
  ];
}

export const STEERING: DashboardFeature["actions"] = {
  interrupt: {
    ...onAgents((state, agents) => {
      const busy = agents.filter(isInTurn);
      if (busy.length === 0)
        return `${agents.map(({ name }) => name).join(", ")} ${agents.length > 1 ? "are" : "is"} not in a turn.`;
      return busy.map((agent) => whyUnreachable(state, agent)).find(Boolean) ?? actOnEach(state, busy, interrupt);
    }),
    anywhere: true,
    rank: 24,
    hint: (state) => selectedAgent(state)?.state === "working" && "interrupt",
  },
  rename: { ...onAgent(rename), anywhere: true, rank: 80, hint: (state) => !!selectedAgent(state) && "rename" },
};
