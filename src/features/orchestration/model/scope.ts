// What a caller of the tools may do. It guards against mistakes: whoever has the user's shell can do anything.
import { RadarError } from "../../../model/errors.ts";
import type { McpClass } from "../../harnesses/api.ts";

const LIMITS = {
  /** Generations of workers under an agent that nobody spawned. */
  depth: 3,
  /** Running workers of one parent, and of all together. */
  workers: 16,
  allWorkers: 64,
  spawnsPerHour: 120,
};

export interface Grant {
  all: boolean;
  agents: string[];
}

export interface Scope {
  /** An agent's id, or a key for the process of a caller that is no agent. */
  key: string;
  /** Null for a caller that is no agent. */
  name: string | null;
  /** Null unless it is a harness. */
  classes: readonly McpClass[] | null;
  depth: number;
  grant: Grant;
}

export interface Controlled {
  id: string;
  name: string;
  parent: string | null;
}

/** The key of a parent on another machine. */
export const remoteKey = (key: string): string => `remote ${key}`;
export const isRemoteKey = (key: string): boolean => key.startsWith("remote ");

const notPermitted = (message: string): RadarError => new RadarError("not_permitted", message);

export function checkClass({ name, classes }: Scope, needed: McpClass): void {
  if (classes === null || classes.includes(needed)) return;
  throw notPermitted(
    `This is a ${needed} tool, and the harness ${name} has mcp_allow = ${JSON.stringify(classes)}. Only the user can change that, in harness.toml.`,
  );
}

export function checkControl({ key, name, grant }: Scope, target: Controlled): void {
  if (target.id === key) throw notPermitted(`${target.name} is you. The tools act on other agents.`);
  if (target.parent === key || grant.all || grant.agents.includes(target.id)) return;
  const way = name ? `"radar agent grant ${name} ${target.name}"` : '"radar mcp --grant-all"';
  throw notPermitted(
    `You did not spawn ${target.name}, so you may only read it or wait for it. Spawn a worker of your own, or ask the user, who can allow this with ${way}.`,
  );
}

export interface Spawned {
  running: number;
  runningInAll: number;
  inLastHour: number;
}

export function checkSpawn({ depth }: Scope, { running, runningInAll, inLastHour }: Spawned): void {
  const refuse = (message: string): RadarError => new RadarError("limit_reached", message);
  const reuse = "Give the work to one of yours with prompt_agent, or end one with stop_agent.";
  if (depth >= LIMITS.depth)
    throw refuse(`Workers nest at most ${LIMITS.depth} deep, and you are at that depth. Do this work yourself.`);
  if (running >= LIMITS.workers)
    throw refuse(`You have ${LIMITS.workers} workers running, which is the limit. ${reuse}`);
  if (runningInAll >= LIMITS.allWorkers)
    throw refuse(`${LIMITS.allWorkers} spawned agents are running, which is the limit for all callers. ${reuse}`);
  if (inLastHour >= LIMITS.spawnsPerHour)
    throw refuse(
      `You have spawned ${LIMITS.spawnsPerHour} workers within an hour, which is the limit. Reuse one with prompt_agent.`,
    );
}
