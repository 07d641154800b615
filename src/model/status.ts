// An agent's state in the few words that a model, a widget or a status line has room for.
import { hasEnded, needsYou, type Showable, type ShownState, shownState } from "./state.ts";
import { plural } from "./words.ts";

/** The most urgent first. */
export const STATUSES = [
  "blocked",
  "failed",
  "completed",
  "running",
  "starting",
  "unknown",
  "idle",
  "stopped",
] as const;
export type Status = (typeof STATUSES)[number];

interface Stated extends Showable {
  exit: { code: number | null } | null;
}

export function statusOf(stated: Stated): Status {
  const { state, reason, exit } = stated;
  if (shownState(stated) === "failed") return "failed";
  switch (state) {
    case "working":
    case "waiting":
    case "settling":
      return "running";
    case "done":
      return "completed";
    case "lost":
      return "failed";
    case "exited":
      if (reason === "stopped" || exit?.code == null) return "stopped";
      return exit.code === 0 ? "completed" : "failed";
    default:
      return state;
  }
}

export function byUrgency<T extends { status: Status }>(agents: readonly T[]): T[] {
  return agents.toSorted((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
}

const AMBIENT_WORDS = ["Needs input", "Failed", "Running", "Idle", "Unknown"] as const;
export type AmbientWord = (typeof AMBIENT_WORDS)[number];

const AMBIENT: Record<ShownState, AmbientWord | null> = {
  starting: "Running",
  working: "Running",
  waiting: "Running",
  settling: "Running",
  blocked: "Needs input",
  failed: "Failed",
  done: "Idle",
  idle: "Idle",
  unknown: "Unknown",
  lost: null,
  exited: null,
};

export interface AmbientAgent extends Showable {
  id: string;
  name: string;
  parent?: string | null | undefined;
}

export interface Ambient {
  id: string;
  name: string;
  word: AmbientWord;
  /** `2 agents`, for one with running workers. */
  fleet: string | null;
}

export function ambientWord(agent: Showable): AmbientWord | null {
  return hasEnded(agent.state) && !needsYou(agent) ? null : AMBIENT[shownState(agent)];
}

/** The agents that have not ended: those that need input or have failed, then orchestrators, then those at work. */
export function ambientOf(agents: readonly AmbientAgent[]): Ambient[] {
  const workers = new Map<string, number>();
  for (const { parent, state } of agents)
    if (parent && AMBIENT[state]) workers.set(parent, (workers.get(parent) ?? 0) + 1);
  const rank = ({ word, fleet }: Ambient): number =>
    Math.min(AMBIENT_WORDS.indexOf(word), fleet ? 1.5 : AMBIENT_WORDS.length);
  return agents
    .flatMap((agent): Ambient[] => {
      const { id, name } = agent;
      const [word, count] = [ambientWord(agent), workers.get(id)];
      return word ? [{ id, name, word, fleet: count ? plural(count, "agent") : null }] : [];
    })
    .sort((a, b) => rank(a) - rank(b));
}

/** `lead Running (2 agents) · api Idle · +3`, in about `room` characters. */
export function ambientLine(ambient: readonly Ambient[], room: number): string {
  const parts: string[] = [];
  let length = 0;
  for (const { name, word, fleet } of ambient) {
    const part = `${name} ${word}${fleet ? ` (${fleet})` : ""}`;
    length += part.length + 3;
    if (length > room && parts.length > 0) break;
    parts.push(part);
  }
  const rest = ambient.length - parts.length;
  return [...parts, ...(rest > 0 ? [`+${rest}`] : [])].join(" · ");
}
