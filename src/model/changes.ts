// Every way in which an agent's record can change. The fleet applies these, and nothing else writes to a record.
import {
  type AgentProcess,
  type AgentRecord,
  type End,
  ended,
  type Hold,
  holdOn,
  type PaneRef,
  type Recipe,
  type Sleep,
  showing,
} from "./agent.ts";
import type { Account } from "./observation/account.ts";
import {
  hear,
  newObservation,
  type Observation,
  type Publication,
  shown,
  withoutRefusal,
} from "./observation/observation.ts";
import type { Heard } from "./observation/signals.ts";
import type { Birth } from "./process.ts";
import type { Failure, HoldReason } from "./state.ts";

type Patch = Partial<AgentRecord>;
type Of<K extends keyof AgentRecord> = Pick<AgentRecord, K>;

const KEPT_ENDINGS = 16;

const inProcess = ({ run }: AgentRecord, patch: Partial<AgentProcess>): Patch => ({ run: run && { ...run, ...patch } });
const observing = ({ observation }: AgentRecord, patch: Partial<Observation>): Patch => ({
  observation: { ...observation, ...patch },
});
/** For a change whose fields are the record's own. */
const setting =
  <T extends Patch>() =>
  (_record: AgentRecord, fields: T): Patch =>
    fields;

interface Settled {
  observation: Observation;
  derived: Publication["derived"];
  /** Why its server cannot be read, if that is all there is to say. */
  problem?: string | null | undefined;
  now: number;
}

/** An agent that has just woken is as it was: a turn that nobody has seen stays unseen. */
function withLastTurn(record: AgentRecord, observation: Observation): Observation {
  const last = record.sleep?.before?.observation;
  const isUpNow = record.observation.startingUntil !== null && observation.startingUntil === null;
  return isUpNow && last?.turn === observation.turn
    ? { ...observation, ending: last.ending, unseen: last.unseen }
    : observation;
}

function settled(record: AgentRecord, given: Settled): Patch {
  // What a process shows as it ends is no state. But a turn that it has begun is cut off, and that is no sleep.
  if (record.sleep?.stage === "falling")
    return given.observation.turn === record.observation.turn
      ? {}
      : { ...settled({ ...record, sleep: undefined }, given), sleep: undefined };
  const { derived, problem, now } = given;
  const observation = withLastTurn(record, given.observation);
  const { turn, turnStartedAt, ending, verdict, startingUntil } = observation;
  const { session, endings, run } = record;
  // An error needs the user, whatever the workers are doing.
  const awaiting = ending?.outcome === "error" ? undefined : record.awaiting;
  const last = ending && turnStartedAt === null && { ...ending, turn, ...(awaiting && { yielded: true }) };
  const waiting = awaiting ? ({ state: "waiting", detail: awaiting } as const) : undefined;
  const seen = shown(observation, now, { derived: derived ?? waiting });
  const hold = ["idle", "done", "waiting"].includes(seen.state) ? holdOn(record) : undefined;
  const state = hold && !hold.quiet ? ({ state: "blocked", reason: hold.reason, detail: hold.message } as const) : seen;
  return {
    observation,
    ...(turnStartedAt !== null && !run?.firstTurnAt && inProcess(record, { firstTurnAt: turnStartedAt })),
    endings: last ? [...endings.filter((past) => past.turn !== turn), last].slice(-KEPT_ENDINGS) : endings,
    session: session && turnStartedAt !== null ? { ...session, used: true } : session,
    wasReady: record.wasReady || (startingUntil === null && ["idle", "working"].includes(verdict.activity ?? "")),
    ...showing(record, problem === undefined ? state : { ...state, detail: problem }, now),
  };
}

/** The end of a process that is falling asleep, or has failed to wake, is no end of the agent. */
function asleep(record: AgentRecord, { before, ...sleep }: Sleep, end: End): Patch {
  const resting: AgentRecord = { ...record, ...before, run: null, sleep: { ...sleep, stage: "asleep", end } };
  const { observation, since } = resting;
  const dialog = { ...record.dialog, digest: null };
  return { ...resting, ...settled(resting, { observation, derived: undefined, now: end.at }), since, dialog };
}

/** When the clock is set back, the times that Radar holds go back with it, or they would outweigh all that follows. */
function setBack(record: AgentRecord, { ms }: { ms: number }): Patch {
  const { observation, run, since } = record;
  const back = (time: number | null): number | null => time && time - ms;
  const account = (one: Account | null): Account | null =>
    one && { ...one, at: one.at - ms, subagentsEndedAt: back(one.subagentsEndedAt) };
  return {
    since: since - ms,
    run: run && { ...run, startedAt: run.startedAt - ms, readUntil: Math.max(0, run.readUntil - ms) },
    ...observing(record, {
      status: account(observation.status),
      report: account(observation.report),
      startingUntil: back(observation.startingUntil),
      turnStartedAt: back(observation.turnStartedAt),
    }),
  };
}

/** Each is stored at once, and is an event. */
const TRANSITIONS = {
  launched: (record: AgentRecord, to: Of<"kind" | "socket"> & { run: AgentProcess; upBy: number }): Patch => ({
    kind: to.kind,
    socket: to.socket,
    run: to.run,
    sleep: record.sleep && {
      ...record.sleep,
      stage: "waking",
      before: { observation: record.observation, session: record.session, since: record.since },
    },
    end: null,
    stopped: false,
    registration: null,
    observation: newObservation(record.observation.turn, to.upBy),
    ...showing(record, { state: "starting", reason: null, detail: null }, to.run.startedAt),
  }),
  /** Its time to start runs from when its program did, however long its pane took to open. */
  spawned: (record: AgentRecord, { process, upBy }: { process: Birth; upBy: number }): Patch => ({
    ...inProcess(record, { process }),
    ...observing(record, record.observation.startingUntil === null ? {} : { startingUntil: upBy }),
  }),
  settled,
  /** An agent just found in its conversation is this one, resumed by hand. */
  "resumed-by-hand": (record: AgentRecord, { found, now }: { found: AgentRecord; now: number }): Patch => {
    const { run, registration, cwd, socket, workspace, tab, recipe, state, reason, detail } = found;
    return {
      ...{ run, registration, cwd, socket, workspace, tab, recipe, inner: undefined, end: null, stopped: false },
      ...{ sleep: undefined, holds: { ...record.holds, wake: undefined } },
      observation: { ...found.observation, turn: record.observation.turn + found.observation.turn },
      ...showing(record, { state, reason, detail }, now),
    };
  },
  /** Stopping one that has ended keeps it from being brought back. */
  stopped: (record: AgentRecord): Patch => ({
    stopped: !record.sleep,
    ...(record.end && ended({ ...record, stopped: true }, { ...record.end, lost: null, pendingServer: null })),
  }),
  "stop-failed": (): Patch => ({ stopped: false }),
  /** Someone other than Radar has asked it to quit, or has taken that back. */
  quitting: (record: AgentRecord, { quitting }: { quitting: boolean }): Patch => inProcess(record, { quitting }),
  ended: (record: AgentRecord, { end }: { end: End }): Patch =>
    record.sleep ? asleep(record, record.sleep, end) : ended(record, end),
  /** Without `sleep`, it has woken, or has stayed awake. */
  sleep: setting<{ sleep: Sleep | undefined }>(),
  /** It is stopped in its sleep, and no prompt wakes it now. */
  "sleep-stopped": (record: AgentRecord): Patch => {
    const end = !record.run && record.sleep?.end;
    const stopped = { sleep: undefined, stopped: true, holds: { ...record.holds, wake: undefined } };
    return { ...stopped, ...(end && ended({ ...record, ...stopped }, { ...end, lost: null, pendingServer: null })) };
  },
  /** The pane that it left has gone, or holds something else. */
  "pane-released": ({ end }: AgentRecord): Patch => ({ end: end && { ...end, pane: null } }),
  renamed: (record: AgentRecord, { name }: Of<"name">): Patch => ({
    name,
    tab: record.tab === record.name ? name : record.tab,
  }),
  moved: setting<Of<"workspace"> & Partial<Of<"tab">>>(),
  enrolled: setting<Of<"recipe" | "cwd" | "session">>(),
  "session-restored": setting<Of<"session">>(),
  modes: setting<Of<"modes">>(),
  failure: setting<{ failure: Failure | undefined }>(),
  announced: setting<Of<"announced">>(),
};

/** What is learnt on the way to a transition. Each is stored with the next, and is no event of its own. */
const EVIDENCE = {
  planned: setting<Partial<Of<"kind" | "recipe" | "inner" | "cwd" | "workspace" | "session">>>(),
  placed: (record: AgentRecord, { pane }: { pane: PaneRef }): Patch => inProcess(record, { pane }),
  /** Its launcher has run it a second time, in the same pane. */
  respawned: (record: AgentRecord, { at }: { at: number }): Patch => ({
    ...inProcess(record, { worker: null, hooked: false, quitting: false, startedAt: at }),
    observation: newObservation(record.observation.turn, at),
  }),
  /** Another kind of agent runs inside its shell or wrapper. */
  occupied: (record: AgentRecord, { kind, upBy }: { kind: string; upBy: number | null }): Patch => ({
    kind,
    session: null,
    observation: newObservation(record.observation.turn, upBy),
  }),
  /** That agent has left, and it is a plain program again. */
  vacated: (record: AgentRecord): Patch => ({
    kind: record.recipe.kind,
    model: null,
    observation: newObservation(record.observation.turn, null),
    ...inProcess(record, { worker: null, hooked: false }),
  }),
  "recipe-read": setting<{ recipe: Recipe } | { inner: Recipe }>(),
  process: (record: AgentRecord, patch: Partial<Pick<AgentProcess, "worker" | "delegate" | "hooked" | "readUntil">>) =>
    inProcess(record, patch),
  "still-loading": (record: AgentRecord, { until }: { until: number }): Patch =>
    observing(record, { startingUntil: Math.max(record.observation.startingUntil ?? 0, until) }),
  heard: ({ observation }: AgentRecord, { heard, watched }: { heard: Heard; watched: boolean }): Patch => ({
    observation: hear(observation, heard, watched),
  }),
  "reports-lost": (record: AgentRecord, { keepsStatus }: { keepsStatus: boolean }): Patch =>
    observing(record, keepsStatus ? { report: null } : { report: null, status: null }),
  model: setting<Of<"model">>(),
  session: setting<Of<"session">>(),
  answered: ({ session, observation, answeredTurn }: AgentRecord, { kept }: { kept: boolean }): Patch => ({
    session: session && { ...session, used: true },
    answeredTurn: kept ? observation.turn : answeredTurn,
  }),
  /** `followsAnother`: with no change of state in between to mark it. */
  dialog: ({ dialog, followUps }: AgentRecord, to: { digest: string | null; followsAnother: boolean }): Patch => ({
    dialog: { serial: dialog.serial + (to.digest ? 1 : 0), digest: to.digest },
    followUps: followUps + (to.followsAnother ? 1 : 0),
  }),
  seen: (record: AgentRecord): Patch => observing(record, { unseen: false }),
  dismissed: ({ observation }: AgentRecord): Patch => ({ observation: withoutRefusal(observation) }),
  /** A person has said when its usage limit is over, whatever its notice says. */
  "limit-lifted": (record: AgentRecord, { at }: { at: number }): Patch =>
    observing(record, { limit: record.observation.limit && { ...record.observation.limit, until: at } }),
  held: ({ holds }: AgentRecord, { reason, hold }: { reason: HoldReason; hold: Hold | undefined }): Patch => ({
    holds: { ...holds, [reason]: hold },
  }),
  awaiting: setting<{ awaiting: string | undefined }>(),
  registered: setting<Of<"registration"> & Partial<Of<"name">>>(),
  "clock-set-back": setBack,
};

const CHANGES = { ...TRANSITIONS, ...EVIDENCE };

type Changes = typeof CHANGES;
export type Transition = keyof typeof TRANSITIONS;
export type AgentChange = {
  [T in keyof Changes]: { type: T } & (Parameters<Changes[T]> extends [unknown, infer Fields] ? Fields : unknown);
}[keyof Changes];

export const isTransition = (type: AgentChange["type"]): type is Transition => type in TRANSITIONS;

export function reduce(record: AgentRecord, { type, ...fields }: AgentChange): AgentRecord {
  const change = CHANGES[type] as (record: AgentRecord, fields: object) => Patch;
  return { ...record, ...change(record, fields) };
}
