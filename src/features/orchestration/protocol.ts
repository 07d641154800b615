import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import type { State } from "../../model/state.ts";
import type { Status } from "../../model/status.ts";
import { agent, between, count, env, flag, named, text, timeout, word } from "../../protocol/fields.ts";
import { returns, withRemote } from "../../protocol/method.ts";
import { NAMES } from "../../protocol/names.ts";
import type { Agent } from "../../protocol/views.ts";
import type { McpClass } from "../harnesses/api.ts";
import type { Notice } from "./model/notices.ts";

const offset = optional(z.int().check(z.gte(0)));

/** Who is calling: the token of its launch, and failing that its process. */
const from = optional(
  object({
    token: optional(word),
    pid: optional(z.int().check(z.gte(1))),
    cwd: optional(word),
    grant_all: flag,
    /** It is on another machine, whose daemon vouches for it. */
    parent: optional(object({ key: word, depth: between(0, 100) })),
  }),
);
const target = { from, agent_id: named };
const harness = { from, name: word };

const STANDING_NAMES = { agent_id: true } as const;
const granted = returns<{ grant: { agent: string; all: boolean; over: string[] } }>({
  grant: { agent: true, over: true },
});

const { read, act, admin } = withRemote("on-request");

export const ORCHESTRATION_METHODS = {
  "radar.tool.list_agents": read(
    { from, mine: flag, offset },
    returns<{ agents: Listed[] } & Paged>({ agents: STANDING_NAMES }),
  ),
  /** `current`: the answer is that of its latest turn. */
  "radar.tool.read_agent": read(
    {
      ...target,
      source: optional(z.enum(["answer", "screen"])),
      lines: count(1000),
      offset,
    },
    returns<Standing & Said & { current: boolean }>({ agent_id: true }),
  ),
  "radar.tool.spawn_agent": act(
    {
      from,
      kind: word,
      prompt: optional(z.string()),
      name: optional(text),
      model: optional(word),
      host: optional(word),
      cwd: optional(word),
      workspace: optional(text),
      worktree: flag,
      branch: optional(word),
      base: optional(word),
      orchestrator: flag,
      /** The variables of a caller that is no agent. An agent's workers get those of its own launch. */
      env: optional(env),
    },
    returns<Noted & { cwd: string }>({ agent_id: true, notes: "advice" }),
  ),
  "radar.tool.prompt_agent": act(
    {
      ...target,
      prompt: z.string(),
      if_busy: optional(z.enum(["queue", "refuse", "steer"])),
    },
    returns<Noted & { delivery: string }>({ agent_id: true, notes: "advice" }),
  ),
  /** `pending`: those that are still at work. */
  "radar.tool.wait_agent": read(
    {
      from,
      agent_ids: optional(z.array(named).check(z.maxLength(64))),
      mode: optional(z.enum(["all", "any"])),
      timeout_ms: timeout,
    },
    returns<{ outcome: "reached" | "timeout"; agents: (Standing & Said)[]; pending: Standing[] }>({
      agents: STANDING_NAMES,
      pending: STANDING_NAMES,
    }),
  ),
  "radar.tool.interrupt_agent": act(target, returns<Standing>({ agent_id: true })),
  "radar.tool.stop_agent": act(target, returns<Noted>({ agent_id: true, notes: "advice" })),
  "radar.tool.harness_list": read(
    { from, offset },
    returns<{ harnesses: HarnessStanding[] } & Paged>({ harnesses: NAMES }),
  ),
  "radar.tool.harness_describe": read(
    harness,
    returns<
      HarnessStanding & {
        model: string | null;
        schedule: string | null;
        next_action: { type: string; at: string } | null;
        last_exit: { code: number | null; at: string } | null;
        profiles: string[];
        mcp_allow: McpClass[];
        harvest_trajectory: boolean;
        runs: { outcome: string; started_at: string; code: number | null }[];
      }
    >({ profiles: { harnesses: true } }),
  ),
  "radar.tool.harness_logs": read({ ...harness, lines: count(1000) }, returns<{ name: string; text: string }>()),
  "radar.tool.harness_start": act(harness, returns<HarnessStanding>()),
  "radar.tool.harness_stop": act(harness, returns<HarnessStanding>()),
  "radar.tool.harness_restart": act(harness, returns<HarnessStanding>()),
  "radar.tool.backlog_add": act(
    { from, text, name: optional(text), after: optional(z.array(word).check(z.maxLength(64))), agent: optional(word) },
    returns<ItemStanding & { notes: string[] }>({ notes: "advice" }),
  ),
  "radar.tool.backlog_list": read({ from, offset }, returns<{ items: ItemStanding[] } & Paged>()),
  "radar.tool.list_trajectories": read(
    { from, name: optional(word), offset },
    returns<{ trajectories: Trajectory[] } & Paged>(),
  ),
  "radar.tool.get_trajectory": read(
    { ...harness, trajectory_id: optional(word), offset },
    returns<Trajectory & { entries: TrajectoryEntry[] } & Paged>(),
  ),
  /** Returns once the caller's fleet is no longer that of `version`. */
  "radar.workers.watch": read({ from, version: optional(word) }, returns<WorkersView>()),
  /** Takes the message that waits for a caller with no pane to be prompted in. */
  "radar.workers.collect": act({ from }, returns<{ message: string | null }>()),
  /**
   * For the daemon of another machine, about the workers that it spawned here. It returns once they are no longer as in
   * `version`. `taken`: the notices that it has stored. `heard`: that parent is there to take a message.
   */
  "radar.workers.report": read(
    {
      workers: z.array(object({ key: word, taken: z.array(word), heard: z.boolean() })),
      version: optional(word),
      at_once: flag,
    },
    returns<{ reports: Report[]; version: string }>({
      reports: { worker: { id: true, name: true }, notices: { worker: true, name: true } },
    }),
  ),
  /** The caller has been given the list of tools. */
  "radar.workers.equipped": act({ from }, returns<object>()),
  "radar.workers.grant": admin(
    { ...agent, over: optional(z.array(named).check(z.maxLength(256))), all: flag },
    granted,
  ),
  "radar.workers.revoke": admin(agent, granted),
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

export interface ItemStanding {
  name: string;
  state: string;
  after: string[];
  /** Why it failed, or what it waits for. */
  detail: string | null;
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

export type TrajectoryEntry = { role: string; text: string };

export interface Worker extends Pick<Listed, "agent_id" | "model" | "status">, Pick<Agent, "usage" | "context"> {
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

export interface Report {
  key: string;
  /** Null before it is made, and once it is forgotten. `event`: what there is to tell of it as it stands. */
  worker: { id: string; name: string; running: boolean; busy: boolean; event: string | null } | null;
  notices: (Notice & { origin: string })[];
}

type Paged = { next_offset: number | null };
type Noted = Standing & { notes: string[] };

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

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof ORCHESTRATION_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** The id of the agent that spawned it. */
    parent?: string | null;
    /** Null for an agent that has no part in any orchestration. */
    lineage?: Lineage | null;
    /** It is done, and its parent has the result or is about to. It does not call for the person. */
    reported?: boolean;
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    // biome-ignore format: a list of words
    orchestration:
      | "bad_token" | "blocked" | "cancelled" | "limit_reached" | "prompt_cancelled" | "prompt_refused"
      | "prompt_unconfirmed" | "unknown_tool";
  }
}
