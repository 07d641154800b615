// What Radar has made of one live agent so far: its witnesses' accounts, its turns, and what is unseen.

import { isAccountError } from "../account-errors.ts";
import { resetTime } from "../screen/reset-time.ts";
import type { BlockReason, Outcome, State } from "../state.ts";
import { type Account, foldAccount } from "./account.ts";
import { NO_VERDICT, resolve, screenActivity, type Verdict } from "./resolve.ts";
import type { Sight } from "./sight.ts";
import type { Heard } from "./signals.ts";

export interface Ending {
  outcome: Outcome;
  detail: string | null;
  /** The agent said so. Otherwise it was inferred, and a late report corrects it. */
  reported: boolean;
  limited: boolean;
  /** The provider turned the account away, and no person has seen to that yet. `shown`: the screen has had the error. */
  refusal?: "told" | "shown" | undefined;
}

export interface Observation {
  status: Account | null;
  report: Account | null;
  verdict: Verdict;
  /** Until when a launched agent with nothing to show counts as starting. Null once it is up. */
  startingUntil: number | null;
  turn: number;
  /** Null between turns. */
  turnStartedAt: number | null;
  /** How the last turn ended; during a turn, how the agent has said that it will. */
  ending: Ending | null;
  unseen: boolean;
  /** The last usage-limit notice. Kept past its reset, because it stays on the screen. */
  limit: { notice: string; until: number | null; onScreen: boolean } | null;
  /** The screen has shown a usage-limit notice at every look since before the latest turn began. */
  oldNotice?: true | undefined;
  background: number;
  /** Prompts that it has scheduled for itself, if it says. */
  scheduled?: number | undefined;
}

/** What the registry's fresh snapshots say of an agent. */
export interface Publication {
  /** Absent with no fresh `execution`: the other witnesses then decide. */
  verdict?: Verdict;
  /** How its last turn ended. */
  ending?: Ending;
  /** `lost` stands over everything. The others stand only over an agent at rest. */
  derived?: { state: "lost" | "settling" | "waiting"; detail: string | null };
}

/** What the daemon knows at this moment and does not store. */
export interface Present {
  sight: Sight | null;
  foreground: boolean;
  /** Its own files show that it is not up yet, whatever its screen says. */
  loading?: boolean;
  firstBoxMs?: number | undefined;
  worksOffscreen?: boolean | undefined;
  /** When its pane last drew, to the second. */
  drewAt?: number | undefined;
  publication?: Publication | null;
  /** A person has the pane in front of them. */
  watched: boolean;
  now: number;
}

export interface Shown {
  state: State;
  reason: BlockReason | "error" | null;
  detail: string | null;
}

export function newObservation(turn: number, startingUntil: number | null): Observation {
  return {
    status: null,
    report: null,
    verdict: NO_VERDICT,
    startingUntil,
    turn,
    turnStartedAt: null,
    ending: null,
    unseen: false,
    limit: null,
    background: 0,
  };
}

function refusalIn(outcome: Outcome, detail: string | null, said = false): Pick<Ending, "refusal"> {
  return outcome === "error" && (said || isAccountError(detail ?? "")) ? { refusal: "told" } : {};
}

/** A person says that the account is in order again, so prompts go in. */
export function withoutRefusal(observation: Observation): Observation {
  const { ending } = observation;
  return ending?.refusal ? { ...observation, ending: { ...ending, refusal: undefined }, unseen: false } : observation;
}

/** A refusal holds until something follows it on the screen, such as a login. */
function followRefusal(observation: Observation, sight: Sight | null): Observation {
  const { ending, turnStartedAt } = observation;
  if (!ending?.refusal || turnStartedAt !== null || sight?.reading.activity !== "idle") return observation;
  if (sight.reading.ending === "error") return { ...observation, ending: { ...ending, refusal: "shown" } };
  // A list of completions can cover the error.
  return ending.refusal === "shown" && sight.reading.draft === "" ? withoutRefusal(observation) : observation;
}

/** Takes in one signal. Call `advance` after each, so that no turn is too short to count. */
export function hear(observation: Observation, heard: Heard, watched: boolean): Observation {
  const channel = heard.source === "status" ? "status" : "report";
  const next = { ...observation, [channel]: foldAccount(observation[channel], heard) };
  const { signal } = heard;
  if (signal.type === "prompt" && next.turnStartedAt !== null) next.ending = null;
  if (signal.type !== "idle") return next;
  next.background = signal.background ?? next.background;
  if (signal.scheduled !== undefined) next.scheduled = signal.scheduled;
  if (!signal.outcome) return next;

  // A transcript is written late, and by then a status may have begun the next turn.
  if (heard.source === "transcript" && next.status && heard.at < (next.turnStartedAt ?? 0)) return observation;

  const { outcome, detail = null, limited = false, refused } = signal;
  const ending = { outcome, detail, reported: true, limited, ...(!limited && refusalIn(outcome, detail, refused)) };
  if (next.turnStartedAt !== null) return { ...next, ending };
  if (next.ending?.reported) return next;
  // The turn was already taken as over, or was never seen to start. Only news is announced.
  const news = next.ending?.outcome !== ending.outcome;
  const unseen = news ? ending.outcome !== "interrupted" && !watched : next.unseen;
  return { ...next, ending, unseen, turn: next.ending ? next.turn : next.turn + 1 };
}

function isTurnInFlight({ verdict, status }: Observation): boolean {
  const { activity, reason } = verdict;
  if (activity === "working") return !verdict.chore;
  // A picker opened at rest can look like a question.
  return (reason === "permission" || reason === "question") && status?.reason !== "dialog";
}

function inferEnding(before: Observation, after: Observation, sight: Sight | null): Ending {
  const fresh = sight !== null && sight.movedAt >= (before.turnStartedAt ?? 0);
  // A witness that announces every finish, and announced none, saw an interruption.
  const unannounced = before.report !== null && after.report === null && !before.report.silentEnd;
  const shown = fresh ? sight.reading.ending : null;
  const outcome = shown === "error" ? shown : unannounced ? "interrupted" : (shown ?? "finished");
  const detail = outcome === "error" ? (sight?.reading.detail ?? null) : null;
  return { outcome, detail, reported: false, limited: false, ...refusalIn(outcome, detail) };
}

const showsLimit = (sight: Sight | null): boolean => sight?.reading.reason === "usage-limit";

function followTurn(before: Observation, next: Observation, present: Present): Observation {
  const { sight, watched, publication, now } = present;
  const inFlight = next.turnStartedAt !== null;
  if (!inFlight && isTurnInFlight(next)) {
    const oldNotice = showsLimit(sight) || undefined;
    return { ...next, turn: next.turn + 1, turnStartedAt: now, ending: null, unseen: false, limit: null, oldNotice };
  }
  if (!inFlight || next.verdict.activity !== "idle") return next;
  const ending = publication?.ending ?? next.ending ?? inferEnding(before, next, sight);
  return { ...next, turnStartedAt: null, ending, unseen: ending.outcome !== "interrupted" && !watched };
}

function followLimit(given: Observation, { sight, drewAt, now }: Present): Observation {
  const observation = given.oldNotice && !showsLimit(sight) ? { ...given, oldNotice: undefined } : given;
  if (observation.verdict.activity !== "idle") return observation;
  const { limit, ending } = observation;
  // A short turn can be over before the screen is read again.
  const onScreen = showsLimit(sight) && (!observation.oldNotice || ending?.outcome === "error");
  const notice = onScreen ? (sight?.reading.detail ?? "usage limit reached") : ending?.limited ? ending.detail : null;
  if (notice === null) {
    const cleared = limit?.onScreen && screenActivity(sight) === "idle";
    return cleared ? { ...observation, limit: null } : observation;
  }
  if (limit && (limit.notice === notice || !onScreen)) return observation;
  // A notice that was there before Radar names a time after it was drawn, which may have passed.
  const shownAt = ending ? now : Math.min(now, observation.status?.at ?? drewAt ?? now);
  const until = resetTime(notice, shownAt);
  // No reset will lift what the agent itself has put down to its account.
  if (ending?.refusal && ending.reported && until === null) return observation;
  return {
    ...observation,
    limit: { notice, until, onScreen },
    ending: { outcome: "error", detail: notice, reported: true, limited: false },
    unseen: false,
  };
}

/** An agent can say that it is ready a moment before it has drawn anything to type into. */
const FIRST_DRAW_MS = 2000;
/** An input box drawn at start-up can still give way to a dialog. */
const FIRST_BOX_MS = 250;

/** When a starting agent will count as up, on the evidence so far. */
function upAt(observation: Observation, sight: Sight | null, firstBoxMs = FIRST_BOX_MS): number | null {
  const { startingUntil, verdict, status, report, ending } = observation;
  if (startingUntil === null || verdict.activity === null || verdict.chore) return startingUntil;
  if (verdict.activity !== "idle" || ending) return 0;
  const said = status ?? report;
  if (!sight || screenActivity(sight) !== "idle") return said ? said.at + FIRST_DRAW_MS : startingUntil;
  return said ? 0 : sight.since + firstBoxMs;
}

export function advance(before: Observation, present: Present): [Observation, recheckAt: number | null] {
  const { sight, foreground, worksOffscreen, watched, now } = present;
  const published = present.publication?.verdict;
  const witnesses = { foreground, sight, published, status: before.status, report: before.report, worksOffscreen };
  const { verdict, status, report, recheckAt } = resolve(witnesses, before.verdict, now);
  const turned = followTurn(before, { ...before, verdict, status, report }, present);
  const limited = followRefusal(followLimit(turned, present), sight);
  const isLoading = present.loading && verdict.activity === "idle";
  const up = (isLoading ? limited.startingUntil : upAt(limited, sight, present.firstBoxMs)) ?? 0;
  const next = now >= up ? { ...limited, startingUntil: null } : limited;

  const deadlines = [recheckAt, now < up ? up : null, isLimited(next, now) ? next.limit?.until : null];
  const due = Math.min(...deadlines.map((at) => at ?? Number.POSITIVE_INFINITY));
  return [watched && next.unseen ? { ...next, unseen: false } : next, Number.isFinite(due) ? due : null];
}

function isLimited({ limit }: Observation, now: number): boolean {
  return limit !== null && (limit.until === null || now < limit.until);
}

export function shown(observation: Observation, now: number, publication?: Publication | null): Shown {
  const { verdict, ending, limit } = observation;
  const derived = publication?.derived;
  if (derived?.state === "lost") return { ...derived, reason: null };
  if (observation.startingUntil !== null) return { state: "starting", reason: null, detail: null };
  if (verdict.activity === null) return { state: "unknown", reason: null, detail: verdict.detail };
  if (verdict.activity !== "idle") return { state: verdict.activity, reason: verdict.reason, detail: verdict.detail };
  if (limit && isLimited(observation, now)) return { state: "blocked", reason: "usage-limit", detail: limit.notice };
  if (ending?.refusal) return { state: "blocked", reason: "account", detail: ending.detail };
  if (derived) return { ...derived, reason: null };
  if (!observation.unseen) return { state: "idle", reason: null, detail: null };
  const failed = ending?.outcome === "error";
  return { state: "done", reason: failed ? "error" : null, detail: failed ? ending.detail : null };
}
