// The fleet as a subscriber holds it. Pure, so that a browser can use it too.
import type { Agent, Attention, Push, Sections, Server } from "../protocol/views.ts";

export interface Fleet {
  agents: ReadonlyMap<string, Agent>;
  servers: readonly Server[];
  sections: Partial<Sections>;
}

export const EMPTY_FLEET: Fleet = { agents: new Map(), servers: [], sections: {} };

/** `sections` keeps its identity unless the push holds some, so what was made from it can be kept. */
export function applyPush(fleet: Fleet, push: Exclude<Push, Attention>): Fleet {
  if (push.type === "snapshot")
    return applyPush(EMPTY_FLEET, { ...push, type: "changes", changed: push.agents, removed: [] });
  const agents = new Map(fleet.agents);
  for (const agent of push.changed) agents.set(agent.id, agent);
  for (const id of push.removed) agents.delete(id);
  return {
    agents,
    servers: push.servers,
    sections: push.sections ? { ...fleet.sections, ...push.sections } : fleet.sections,
  };
}

export type Changes = Extract<Push, { type: "changes" }>;

/** One push that does what these two do in turn. */
export function mergeChanges(earlier: Changes, later: Changes): Changes {
  const changed = new Map(earlier.changed.map((agent) => [agent.id, agent]));
  for (const agent of later.changed) changed.set(agent.id, agent);
  const removed = [
    ...earlier.removed.filter((id) => !later.changed.some((agent) => agent.id === id)),
    ...later.removed,
  ];
  const sections = (earlier.sections || later.sections) && { ...earlier.sections, ...later.sections };
  return { ...later, changed: [...changed.values()], removed, sections };
}
