import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import type { State } from "../../model/state.ts";
import type { Status } from "../../model/status.ts";
import { agent, count, env, flag, text, word } from "../../protocol/fields.ts";
import type { McpClass } from "../harnesses/model/types.ts";

const offset = optional(z.int().check(z.gte(0)));

/** Who is calling: the token of its launch, and failing that its process. */
const from = optional(
  object({ token: optional(word), pid: optional(z.int().check(z.gte(1))), cwd: optional(word), grant_all: flag }),
);
const target = { from, agent_id: word };
const harness = { from, name: word };

export const ORCHESTRATION_PARAMS = {
  "radar.tool.list_agents": object({ from, mine: flag, offset }),
  "radar.tool.read_agent": object({
    ...target,
    source: optional(z.enum(["answer", "screen"])),
    lines: count(1000),
    offset,
  }),
  "radar.tool.spawn_agent": object({
    from,
    kind: word,
    prompt: optional(z.string()),
    name: optional(text),
    model: optional(word),
    cwd: optional(word),
    workspace: optional(text),
    worktree: flag,
    branch: optional(word),
    base: optional(word),
    orchestrator: flag,
    /** The variables of a caller that is no agent. An agent's workers get those of its own launch. */
    env: optional(env),
  }),
  "radar.tool.prompt_agent": object({
    ...target,
    prompt: z.string(),
    if_busy: optional(z.enum(["queue", "refuse", "steer"])),
  }),
  "radar.tool.wait_agent": object({
    from,
    agent_ids: optional(z.array(word).check(z.maxLength(64))),
    mode: optional(z.enum(["all", "any"])),
    timeout_ms: optional(z.int().check(z.gte(0), z.lte(2 ** 31 - 1))),
  }),
  "radar.tool.interrupt_agent": object(target),
  "radar.tool.stop_agent": object(target),
  "radar.tool.harness_list": object({ from, offset }),
  "radar.tool.harness_describe": object(harness),
  "radar.tool.harness_logs": object({ ...harness, lines: count(1000) }),
  "radar.tool.harness_start": object(harness),
  "radar.tool.harness_stop": object(harness),
  "radar.tool.harness_restart": object(harness),
  "radar.tool.list_trajectories": object({ from, name: optional(word), offset }),
  "radar.tool.get_trajectory": object({ ...harness, trajectory_id: optional(word), offset }),

  /** Returns once the caller's fleet is no longer that of `version`. */
  "radar.workers.watch": object({ from, version: optional(word) }),
  /** Takes the message that waits for a caller with no pane to be prompted in. */
  "radar.workers.collect": object({ from }),
  /** The caller has been given the list of tools. */
  "radar.workers.equipped": object({ from }),
  "radar.workers.grant": object({ ...agent, over: optional(z.array(word).check(z.maxLength(256))), all: flag }),
  "radar.workers.revoke": object(agent),
};

export type Origin = NonNullable<z.infer<typeof from>>;

/** An agent as the tools show it. */
export interface Listed {
  /** Its name. */
  agent_id: string;
  workspace: string;
  model: string | null;
  status: Status;
  created: string;
  last_activity: string;
  kind: string;
  /** Its parent's name, or `you`. */
  parent: string | null;
  /** Its machine is out of touch, and this is as last seen. */
  stale?: true;
}

export interface Standing {
  agent_id: string;
  status: Status;
  detail: string | null;
}

export interface Said {
  source: "answer" | "screen";
  text: string;
  /** Where the rest of an answer starts. */
  next_offset: number | null;
}

export interface HarnessStanding {
  name: string;
  kind: string | null;
  state: string;
  restarts: number;
  description: string | null;
  problem: string | null;
}

export interface Trajectory {
  name: string;
  trajectory_id: string;
  started: string | null;
}

export interface Worker extends Pick<Listed, "agent_id" | "model" | "status"> {
  id: string;
  state: State;
  /** The id of its parent, if that is an agent. */
  parent: string | null;
  started_at: string;
  ended_at: string | null;
  activity: string | null;
}

export interface WorkersView {
  version: string;
  /** The caller's workers and theirs, and the agents granted to it by name, less those that were stopped. */
  workers: Worker[];
  /** `radar.workers.collect` has something. */
  news: boolean;
}

type Paged = { next_offset: number | null };
type Noted = Standing & { notes: string[] };

export interface OrchestrationResults {
  "radar.tool.list_agents": { agents: Listed[] } & Paged;
  /** `current`: the answer is that of its latest turn. */
  "radar.tool.read_agent": Standing & Said & { current: boolean };
  "radar.tool.spawn_agent": Noted & { cwd: string };
  "radar.tool.prompt_agent": Noted & { delivery: string };
  /** `pending`: those that are still at work. */
  "radar.tool.wait_agent": { outcome: "reached" | "timeout"; agents: (Standing & Said)[]; pending: Standing[] };
  "radar.tool.interrupt_agent": Standing;
  "radar.tool.stop_agent": Noted;
  "radar.tool.harness_list": { harnesses: HarnessStanding[] } & Paged;
  "radar.tool.harness_describe": HarnessStanding & {
    model: string | null;
    schedule: string | null;
    next_action: { type: string; at: string } | null;
    last_exit: { code: number | null; at: string } | null;
    profiles: string[];
    mcp_allow: McpClass[];
    harvest_trajectory: boolean;
    runs: { outcome: string; started_at: string; code: number | null }[];
  };
  "radar.tool.harness_logs": { name: string; text: string };
  "radar.tool.harness_start": HarnessStanding;
  "radar.tool.harness_stop": HarnessStanding;
  "radar.tool.harness_restart": HarnessStanding;
  "radar.tool.list_trajectories": { trajectories: Trajectory[] } & Paged;
  "radar.tool.get_trajectory": Trajectory & { entries: { role: string; text: string }[] } & Paged;
  "radar.workers.watch": WorkersView;
  "radar.workers.collect": { message: string | null };
  "radar.workers.equipped": object;
  "radar.workers.grant": { grant: { agent: string; all: boolean; over: string[] } };
  "radar.workers.revoke": { grant: { agent: string; all: boolean; over: string[] } };
}

/** Agents by name. */
export interface Lineage {
  parent: string | null;
  /** Null unless it was spawned. A worker of a caller that is no agent has a depth and no parent. */
  depth: number | null;
  workers: { name: string; running: boolean }[];
  /** It was launched with the tools. */
  orchestrator: boolean;
  /** The others that it may control. */
  granted: string[] | "all";
}

/** Its fields of an agent's row. */
export interface OrchestrationRow {
  /** The id of the agent that spawned it. */
  parent?: string | null;
  /** Null for an agent that has no part in any orchestration. */
  lineage?: Lineage | null;
}

export type OrchestrationSections = Record<never, never>;
