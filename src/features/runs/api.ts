// What other features may use of Runs.
import type { AgentRecord } from "../../model/agent.ts";
import type { ServiceKey } from "../../model/service-key.ts";
import type { AgentSpec, RunRecord, Target } from "./model/types.ts";

export type { AgentSpec, RunRecord, Target } from "./model/types.ts";

export const RUNS: ServiceKey<RunsService> = { name: "runs" };

type Variables = Record<string, string>;

export interface RunOrder {
  /** The owner stores it first. An id is started once, across crashes too. */
  id: string;
  target: Target;
  cwd: string;
  env: Variables;
}

/** For Runs of one attempt, with no orchestrator. */
export interface RunsService {
  /** Throws, with nothing made, whatever `run start` would. */
  start(order: RunOrder): Promise<void>;
  get(id: string): Readonly<RunRecord> | undefined;
  /** Hears of each change to a Run or to one of its agents. */
  follow(hear: (run: Readonly<RunRecord>) => void): void;
  /** The id of the Run that launched it. */
  runOf(record: AgentRecord): string | undefined;
  /** The agent that has the work. */
  leadOf(id: string): AgentRecord | undefined;
  /** What stands in its way, other than the work itself. */
  waitingFor(id: string): string | null;
  /** Resolves once it has ended. */
  cancel(id: string): Promise<void>;
  /** Gives a Run that has ended more rounds, under the same checks. With no `prompt`, its agent has been given one. */
  reopen(id: string, more: { rounds: number; prompt?: string | undefined }): void;
  /** Of the checks that its last round failed, those that fail without its work too. It throws once the time is up. */
  failingOnBase(id: string, withinMs: number): Promise<string[]>;
  /** Starts its agent again, with the Run's variables. */
  revive(id: string): Promise<void>;
  /** Why that agent cannot be launched with these variables, or null. */
  problemWith(spec: AgentSpec, env: Variables, folder: string): string | null;
  /** The variables of its caller, as far as they can be found again. */
  environmentOf(id: string): Promise<Variables>;
}
