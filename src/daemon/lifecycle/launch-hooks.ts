// Where the jobs above the runtime take part in a launch.
import type { AgentRecord } from "../../model/agent.ts";
import type { Params } from "../../protocol/methods.ts";
import type { Variables } from "./launch-plan.ts";

export interface Preparation {
  cwd?: string;
  workspace?: string;
  args?: string[];
  notes?: string[];
  /** The agent is stored, and has no pane yet. */
  onRecorded?(record: AgentRecord): void;
  /** The launch failed before the agent had a pane. */
  undo?(): Promise<void>;
}

/** Runs once for a new agent, after every check of the request has passed. `name` is held for it meanwhile. */
export type Preparer = (
  params: Params<"radar.agent.launch">,
  launch: { name: string; kind: string; cwd: string; args: string[]; env: Variables },
) => Promise<Preparation | null> | Preparation | null;

/** Runs at every start of an agent, after its kind's own wiring. What it gives is never stored. */
export type Wirer = (
  record: AgentRecord,
  start: { runId: string; args: readonly string[]; env: Variables },
) => { args?: readonly string[]; env?: Variables } | null;
