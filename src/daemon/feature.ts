import type { AgentRecord } from "../model/agent.ts";
import type { Agent } from "../protocol/views.ts";

/** A job that builds on the runtime, which knows nothing of it. `features.ts` lists them. */
export interface Feature {
  /** Its fields of an agent's row. Asked at every change to any agent, so it only looks things up. */
  row?(record: AgentRecord): Partial<Agent>;
  /** The servers have been read, and no client is connected yet. */
  start?(): void | Promise<void>;
  /** A server was listed. */
  listed?(): void;
  /** Every two seconds. */
  tick?(): void;
  /** The settings were read again. */
  reload?(): void;
  /** The daemon is stopping: start nothing more. */
  close?(): void | Promise<void>;
}
