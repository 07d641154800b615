// The one way to extend the daemon. The core knows features only by this.

import type { AgentRecord } from "../model/agent.ts";
import type { Censor } from "../model/censor.ts";
import type { Declaration, Names } from "../protocol/method.ts";
import type { Method, Params, Results } from "../protocol/methods.ts";
import type { Agent, AgentDetails, Explanation } from "../protocol/views.ts";
import type { Env } from "../system/paths.ts";
import type { PaneTarget } from "./observe/server-watch.ts";
import type { TrackedAgent } from "./observe/tracker.ts";
import type { Principal, Request } from "./operations/operations.ts";

export interface Call extends Request {
  principal: Principal;
  /** Undefined for a method of a later release, on its way to another machine. */
  declared: Declaration | undefined;
  /** `closed` aborts when whoever asked has gone. */
  connection: { readonly closed: AbortSignal };
}

export type Handlers = { [M in Method]: (params: Params<M>, call: Call) => Results[M] | Promise<Results[M]> };

/** The handlers of the methods that begin with one of these words. */
export type HandlersOf<Group extends string> = Pick<
  Handlers,
  Extract<Method, `radar.${Group}` | `radar.${Group}.${string}`>
>;

export interface StartOptions {
  env?: Env | undefined;
  /** Begin a new conversation. */
  fresh?: boolean | undefined;
  /** Return once it has its pane. */
  no_wait?: boolean | undefined;
  /** Refuse to restart an agent that is in the middle of anything. */
  isSettled?: () => Promise<boolean>;
  /** Another agent asks for it, and so no person has agreed to anything. */
  byAgent?: boolean;
  /** Runs in its lane before it is started, and throws to refuse. */
  check?: () => Promise<void>;
}

/** What decides when one agent runs, in its user's place. Starts and restarts of that agent go to it. */
export interface Keeper {
  start(options: StartOptions): Promise<string[]>;
  restart(options: StartOptions): Promise<string[]>;
  /** Its user is about to stop it. */
  hold(): void;
  readonly graceMs: number;
  /** It is meant to exit, and is never ready for input. */
  readonly oneShot: boolean;
  /** Whether `start --all` brings it back. */
  readonly recoverable: boolean;
  /** Throws if the record must stay as it is. */
  allow(change: "rename" | "forget"): void;
}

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

/** One agent goes on from another. After a `handoff` the work is the new one's alone; after a `fork` both have it. */
export interface Succession {
  from: AgentRecord;
  to: AgentRecord;
  how: "fork" | "handoff";
}

type Variables = Record<string, string>;

export interface Feature {
  methods?: Partial<Handlers>;
  /** Sees every call first, and throws to refuse it. */
  checkCall?(call: Call): void;
  /** Answers a call in place of its handler. Null leaves it to that. */
  route?(call: Call): Promise<unknown> | null;

  /**
   * Its fields of an agent's row, which replace those of the core and of earlier features. Asked at every event, so it
   * only looks things up. `fleet.refresh` has it asked again.
   */
  row?(record: AgentRecord): Partial<Agent>;
  /** Its fields of `agent explain`. */
  explain?(record: AgentRecord): Promise<Partial<Explanation>>;
  /** Where those fields hold names. */
  rowNames?: Record<string, Names>;
  details?(record: AgentRecord): Partial<AgentDetails>;
  /** Rows that are no agents of this machine. */
  remote?: {
    rows(): Agent[];
    row(nameOrId: string): Agent | undefined;
    /** False for a name of this machine. Throws if its own cannot be reached. */
    reaches(name: string): boolean;
  };

  /** Runs once for a new agent, after every check of the request has passed. `name` is held for it meanwhile. */
  prepare?(
    params: Params<"radar.agent.launch">,
    launch: { name: string; kind: string; cwd: string; args: string[]; env: Variables },
  ): Promise<Preparation | null> | Preparation | null;
  /** Runs at every start of an agent, after its kind's own wiring. What it gives is never stored. */
  wire?(
    record: AgentRecord,
    start: { runId: string; args: readonly string[]; env: Variables },
  ): { args?: readonly string[]; env?: Variables } | null;
  /** Holds up a prompt for an agent that is ready. It must end by itself. */
  warmUp?(agent: TrackedAgent): Promise<unknown>;
  /** The id of a prompt that must go in before any other does, whether or not it is queued yet. */
  firstPromptOf?(record: AgentRecord): string | undefined;
  /**
   * Carries its own facts over, before the new agent takes any prompt. At a hand-off the old one is about to be stopped,
   * and a crash can have this called again for the same two.
   */
  carry?(succession: Succession): void;
  /** Starts an agent that is asleep, and returns notes. Without `asked`, it is only on the way to something else. */
  wakeAgent?(record: AgentRecord, asked?: StartOptions): Promise<string[]>;
  /** Its last chance to read of an agent that has ended. It must end by itself. */
  beforeForget?(record: AgentRecord): Promise<void>;
  /** An agent's lasting arguments with the model and the mode that it has now, where those can be read. */
  presentArguments?(record: AgentRecord): Promise<string[] | undefined>;
  keeperOf?(record: AgentRecord): Keeper | undefined;
  /** For an agent that may show secrets. */
  censorOf?(id: string): Censor | undefined;
  /** Each throws to refuse. */
  checkControl?(record: AgentRecord, method?: string): void;
  checkClose?(panes: readonly PaneTarget[], what: string, force: boolean): void;

  /** The servers have been read, and no client is connected yet. */
  start?(): void | Promise<void>;
  /** A server was listed. */
  listed?(): void;
  /** Every two seconds. */
  tick?(): void;
  /** The settings were read again. */
  reload?(): void;
  /** What is wrong with its own files, once they have been read again. */
  problems?(): Promise<string[]>;
  /** The daemon is stopping: start nothing more. */
  close?(): void | Promise<void>;
  /** The last replies have gone. */
  closed?(): void;
}

/** The answer of the first feature that has one. */
export function firstOf<T>(
  features: readonly Feature[],
  ask: (feature: Feature) => T | null | undefined,
): T | undefined {
  for (const feature of features) {
    const answer = ask(feature);
    if (answer) return answer;
  }
  return undefined;
}

/** Makes a request as a client would. A change is run once under its `id`, across crashes too. */
export type LocalCall = <M extends Method>(
  method: M,
  params: Params<M>,
  as?: { id?: string; signal?: AbortSignal; principal?: Principal },
) => Promise<Results[M]>;
