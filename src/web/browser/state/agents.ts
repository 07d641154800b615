// What can be done to an agent from more than one view, and how it is put into words.
import { hasEnded, shownState } from "../../../model/state.ts";
import { stateWords, withTilde } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { features } from "./features.ts";
import { canAct, fleet, session } from "./link.ts";
import { operate } from "./receipts.ts";

const BLOCKED: Record<string, string> = {
  permission: "Needs permission",
  question: "Has a question",
  trust: "Asks for trust",
  dialog: "Shows a dialog",
  "usage-limit": "At its usage limit",
  account: "Account problem",
  budget: "Over budget",
};

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function stateLabel(agent: Agent): string {
  if (agent.asleep) return "Asleep";
  return (agent.state === "blocked" && BLOCKED[agent.reason ?? ""]) || capital(stateWords(agent));
}

/** An answer that was put on one line, as far as its first block of code, and without the marks of emphasis. */
export const withoutMarkdown = (line: string): string =>
  line.replace(/(?<=\S) ```.*/, "…").replace(/`([^`]+)`|\*\*([^*]+)\*\*/g, "$1$2");

export function summaryOf(agent: Agent): string {
  const trouble = shownState(agent) === "failed" || agent.state === "blocked" || agent.state === "lost";
  const told = features.map((feature) => feature.summary?.(agent)).find(Boolean);
  return (trouble && (agent.detail ?? agent.failure?.message)) || withoutMarkdown(told ?? "") || agent.detail || "";
}

/** Another machine's, as `host/` and its path, comes out as `host:~/shop`. */
export function shortPath(path: string): string {
  const host = fleet.value.sections.hosts?.find(({ name }) => path.startsWith(`${name}//`));
  if (!host) return withTilde(path, session.value?.home ?? "");
  return `${host.name}:${withTilde(path.slice(host.name.length + 1), host.home ?? "")}`;
}

/** Whether a tap can reach it now. */
export const canReach = ({ stale }: Agent): boolean => canAct.value && !stale;

export const start = ({ id, name }: Agent): Promise<unknown> =>
  operate({
    doing: `Starting ${name}`,
    method: "radar.agent.start",
    params: { agent: id },
    done: ({ notes }) => ({ tone: notes.length ? "warning" : "good", text: [`Started ${name}.`, ...notes].join(" ") }),
  });

export const interrupt = ({ id, name }: Agent): Promise<unknown> =>
  operate({
    doing: `Interrupting ${name}`,
    method: "radar.agent.interrupt",
    params: { agent: id },
    done: ({ agent }) => `${name} is now ${stateWords(agent)}.`,
  });

export const stop = ({ id, name }: Agent): Promise<unknown> =>
  operate({
    doing: `Stopping ${name}`,
    method: "radar.agent.stop",
    params: { agent: id },
    done: ({ notes = [] }) => [`Stopped ${name}.`, ...notes].join(" "),
  });

/** Takes it out of the inbox until something new happens. */
export function putAway(agent: Agent): Promise<unknown> {
  const hasOutcome = agent.state === "done" || shownState(agent) === "failed";
  return operate({
    doing: `Dismissing ${agent.name}`,
    method: hasOutcome ? "radar.agent.dismiss" : "radar.attention.snooze",
    params: { agent: agent.id },
    done: () => `Dismissed ${agent.name}.`,
  });
}

export const canStart = ({ state, asleep }: Agent): boolean => hasEnded(state) && !asleep;
