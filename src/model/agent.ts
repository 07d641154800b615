import { type Ending, newObservation, type Observation } from "./observation/observation.ts";
import type { Birth } from "./process.ts";
import { type BlockReason, type Failure, HOLD_REASONS, type HoldReason, type State } from "./state.ts";
import { oneLine } from "./words.ts";

/** A pane id means something only to the server that issued it. */
export interface PaneRef {
  serverBirth: string;
  id: string;
}

/** One life of an agent's process. */
export type AgentProcess = Readonly<{
  id: string;
  /** Radar's launcher holds the pane. Otherwise the pane is the user's, and outlives the agent. */
  launched: boolean;
  startedAt: number;
  /** Null for the moment between recording a launch and making its pane. */
  pane: PaneRef | null;
  /** The outermost process of the agent. The run ends with it. */
  process: Birth | null;
  /** The process that does the work, under any wrappers. */
  worker: Birth | null;
  /** The process outside the pane that runs its conversation, where the worker only shows it. */
  delegate?: Birth | undefined;
  /** The time of the last signal read from the agent's own files, so that none counts twice. */
  readUntil: number;
  /** A hook or an extension has reported from it. */
  hooked: boolean;
  /** The person asked the agent to quit. */
  quitting: boolean;
  firstTurnAt?: number | undefined;
  /** The lasting arguments that it was woken with, in place of its recipe's. */
  args?: string[] | undefined;
}>;

/** The process that does its work, or the outermost one until that has been found. */
export const workerOf = (run: Pick<AgentProcess, "worker" | "process"> | null | undefined): Birth | null =>
  run?.worker ?? run?.process ?? null;

export interface End {
  at: number;
  code: number | null;
  signal: number | null;
  /** What it went with, if it did not end by itself. */
  lost: "pane" | "server" | "owner" | null;
  /** The pane that it left. */
  pane: PaneRef | null;
  /** The server in which it ended, until that has outlived it by some seconds. */
  pendingServer: string | null;
  /** Its processes, if it was their pane that went. They may not have. */
  processes?: Birth[];
  /** The process that ran its conversation outside the pane, and goes on until it is stopped. */
  delegate?: Birth | undefined;
}

/** How to run it again. It holds no first prompt, and no variable but those that locate conversations. */
export interface Recipe {
  /** The kind that was launched. A shell or a wrapper takes the kind of the agent inside it while that runs. */
  kind: string;
  program: string;
  args: string[];
  homeVariables: Record<string, string>;
  variableNames: string[];
  /** Radar found it running, and read this from its process. */
  byHand: boolean;
  /** A registered lead whose command was captured, so that it can be resumed whatever its kind. */
  enrolled?: boolean;
  /** Another agent had it started, and decides whether it runs again. */
  spawned?: boolean;
  /** The system gave its command line only as text, in which its flags could not be told from its prompt. */
  unreadable?: boolean;
  /** For an agent inside a wrapper: where it ran, and the names of the variables that the wrapper set or removed. */
  cwd?: string | undefined;
  wrapperVariables?: string[] | undefined;
  /** Set if that wrapper can be run again: its own arguments, and the lasting ones that it passes on. */
  through?: { before: string[]; args: string[] } | undefined;
}

/** An agent whose process was ended at rest, to be resumed when it is wanted. */
export interface Sleep {
  /** It has a process while it is `falling` or `waking`. */
  stage: "falling" | "asleep" | "waking";
  /** The lasting arguments to wake it with, and the mode that it must then be in. */
  args: string[];
  mode: string | null;
  /** The names of its variables, and of those to which a login shell gives other values. */
  variables: string[];
  ownVariables: string[];
  /** How its process ended. */
  end?: End;
  /** While it wakes: what it goes back to if that fails. */
  before?: Pick<AgentRecord, "observation" | "session" | "since">;
}

/** Keeps prompts in the queue. Unless it is `quiet`, an agent at rest is `blocked` by it. */
export interface Hold {
  /** The cause, and the way out. */
  message: string;
  since: number;
  quiet?: boolean;
}

export function holdOn({ holds }: Pick<AgentRecord, "holds">): (Hold & { reason: HoldReason }) | undefined {
  const all = HOLD_REASONS.flatMap((reason) => (holds?.[reason] ? { ...holds[reason], reason } : []));
  return all.find(({ quiet }) => !quiet) ?? all[0];
}

/** Everything that is stored of an agent. It changes only as `changes.ts` says. */
export type AgentRecord = Readonly<{
  id: string;
  name: string;
  kind: string;
  cwd: string;
  createdAt: number;
  /** The socket of the server that it runs in, or ran in. */
  socket: string;
  workspace: string;
  tab: string;
  recipe: Recipe;
  /** The same for the agent that last ran inside it, if it is a shell or a wrapper. */
  inner?: Recipe | undefined;
  /** `used`: a turn has run in it. */
  session: Readonly<{ id: string; used: boolean }> | null;
  model: string | null;
  /** The permission modes that it has shown, the present one last. */
  modes?: string[] | undefined;
  /** One of `run` and `end` is set, except while it is asleep, and in the row of a registration that has joined no pane. */
  run: AgentProcess | null;
  end: End | null;
  sleep?: Sleep | undefined;
  holds?: Partial<Record<HoldReason, Hold | undefined>> | undefined;
  /** It has been ready for input, or at work, at some time. */
  wasReady: boolean;
  /** The turn in which it gave its last answer. */
  answeredTurn: number | null;
  /** The registration that joined its last run. */
  registration: string | null;
  /** Radar was asked to stop it. */
  stopped: boolean;
  observation: Observation;
  /** How its last few turns ended, for a wait that arrives after the next has begun. `yielded`: to its workers. */
  endings: (Ending & { turn: number; yielded?: boolean })[];
  /** Whom it waits for, while its workers are busy or their results are on the way. */
  awaiting?: string | undefined;
  /** The dialog last seen. Its serial makes an id for each new one. */
  dialog: Readonly<{ serial: number; digest: string | null }>;
  /** Dialogs that came straight after another, with no change of state to mark them. */
  followUps: number;
  state: State;
  reason: BlockReason | "error" | "stopped" | null;
  detail: string | null;
  since: number;
  /** Kept by the harness or the Run that it belongs to. */
  failure?: Failure | undefined;
  /** The last event that needed the user and was announced, or passed over. */
  announced: string | null;
}>;

/** Whether `start --all` brings it back. */
export function isRecoverable({ end, stopped, session, recipe }: AgentRecord): boolean {
  if (!end || stopped || recipe.spawned || end.lost === "owner") return false;
  if (end.lost) return !recipe.byHand || session !== null;
  // With no status, it left a shell behind: its user was there, and most likely quit it.
  return end.code !== null && end.code !== 0;
}

function describeEnd({ code, signal, lost }: End, stopped: boolean): string {
  if (stopped) return "stopped on request";
  if (lost === "owner") return "its owner reports it lost";
  if (lost) return `its ${lost} went away`;
  if (signal !== null) return `ended with status ${code} (signal ${signal})`;
  return code === null ? "ended" : `ended with status ${code}`;
}

export function newProcess(id: string, launched: boolean, now: number): AgentProcess {
  return {
    id,
    launched,
    startedAt: now,
    pane: null,
    process: null,
    worker: null,
    readUntil: 0,
    hooked: false,
    quitting: false,
  };
}

type Identity = Pick<AgentRecord, "id" | "name" | "cwd" | "socket" | "workspace" | "recipe">;

export function newRecord(identity: Identity, now: number): AgentRecord {
  // With the spread first, V8 gives each record a shape of its own, which slows every pass over the fleet.
  return {
    kind: identity.recipe.kind,
    ...identity,
    createdAt: now,
    tab: identity.name,
    session: null,
    model: null,
    run: null,
    end: null,
    wasReady: false,
    answeredTurn: null,
    registration: null,
    stopped: false,
    observation: newObservation(0, null),
    endings: [],
    dialog: { serial: 0, digest: null },
    followUps: 0,
    state: "starting",
    reason: null,
    detail: null,
    since: now,
    announced: null,
  };
}

type Shown = Pick<AgentRecord, "state" | "reason" | "detail">;

/** `since` moves only with the state. */
export function showing(record: AgentRecord, shown: Shown, now: number): Shown & { since: number } {
  return {
    ...shown,
    detail: shown.detail && oneLine(shown.detail, MAX_DETAIL),
    since: record.state === shown.state ? record.since : now,
  };
}

const MAX_DETAIL = 300;

export function ended(record: AgentRecord, end: End): Partial<AgentRecord> {
  const { stopped, dialog } = record;
  const shown: Shown = {
    state: end.lost ? "lost" : "exited",
    reason: stopped ? "stopped" : null,
    detail: describeEnd(end, stopped),
  };
  return { run: null, end, dialog: { ...dialog, digest: null }, ...showing(record, shown, end.at) };
}

/** The latest of the times that it holds. */
export function latestTime({ observation, since }: AgentRecord, run: AgentProcess): number {
  const { status, report, turnStartedAt } = observation;
  return Math.max(since, run.startedAt, run.readUntil, status?.at ?? 0, report?.at ?? 0, turnStartedAt ?? 0);
}

/** Those that are running, by whichever witness knows of more. */
export function subagentsOf({ run, observation }: AgentRecord): string[] {
  const [listed = [], reported = []] = run ? [observation.status?.subagents, observation.report?.subagents] : [];
  return listed.length > reported.length ? listed : reported;
}
