// When a harness runs. Each event gives the next state and what is to be done about it.

import type { Supervision } from "../../../model/supervision.ts";
import type { Schedule } from "./schedule.ts";
import type { ExecutionOutcome, RestartPolicy, Trigger } from "./types.ts";

const FLAPPING = { exits: 3, withinMs: 10_000 };
// Far longer than the flapping window: a job that always dies after 40 s would otherwise be retried for ever.
const HEALTHY_EXECUTION_MS = 5 * 60_000;
const MAX_FAILURES = 6;
const MAX_ERROR = 300;
const BACKOFF = { firstMs: 1000, mostMs: 30_000 };
/** If the machine is going down, the daemon is next, and should start nothing meanwhile. */
const AFTER_LOSS_MS = 1500;
/** A firing that is noticed later than this was missed. */
const LATE_MS = 60_000;
/** A run may outlast a firing or two. One that is this old and still holds up its schedule needs someone. */
const STUCK_MS = 60 * 60_000;

export interface Job {
  phase: "stopped" | "starting" | "running" | "waiting" | "stopping" | "failed";
  since: number;
  /** It is to be started whenever it is stopped. */
  wanted: boolean;
  /** Someone stopped it, which also pauses its schedule. */
  held: boolean;
  /** The file as last seen, so that an edit can be told from a reload. */
  seen: { enabled: boolean; autostart: boolean; schedule: string | null };
  trigger: Trigger;
  startedAt: number | null;
  restarts: number;
  failures: number;
  recentExits: number[];
  /** The last wait. It is flapping unless this is 0. */
  backoffMs: number;
  retryAt: number | null;
  fireAt: number | null;
  lastExit: { code: number | null; at: number } | null;
  /** When its present run of failures began. A failure that a restart is about to mend does not count. */
  failingSince?: number | undefined;
}

export interface Policy {
  enabled: boolean;
  /** It is in a profile that starts with the daemon. */
  autostart: boolean;
  oneShot: boolean;
  restart: RestartPolicy;
  delayMs: number;
  schedule: Schedule | null;
  catchUp: boolean;
  /** Nothing is known to keep it from starting. */
  ready: boolean;
}

export type Event =
  | { type: "clock" | "configured" | "rebooted" | "removed" | "start" | "stop" | "restart" | "refused" }
  | { type: "spawned"; at: number }
  /** `unwatched`: it went down with its server while no daemon ran. `erred`: its last turn ended in an error. */
  | { type: "exited"; at: number; code: number | null; lost: boolean; unwatched: boolean; erred?: boolean };

export interface Execution {
  trigger: Trigger;
  outcome: ExecutionOutcome;
  startedAt: number;
  endedAt: number;
  code: number | null;
}

export type Effect = { type: "spawn" | "halt" } | { type: "record"; execution: Execution };

type Step = [Job, Effect[]];

const CALM = { failures: 0, recentExits: [], backoffMs: 0 };
const UNSEEN = { enabled: false, autostart: false, schedule: null };

export function newJob(now: number): Job {
  return {
    ...CALM,
    phase: "stopped",
    since: now,
    wanted: false,
    held: false,
    seen: UNSEEN,
    trigger: "enabled",
    startedAt: null,
    restarts: 0,
    retryAt: null,
    fireAt: null,
    lastExit: null,
  };
}

export const isActive = ({ phase }: Job): boolean =>
  phase === "starting" || phase === "running" || phase === "stopping";

export function supervisionOf(job: Job, ready: boolean): Supervision {
  const { phase, backoffMs } = job;
  if (!ready && !isActive(job)) return "failed";
  if (phase === "stopped" || phase === "stopping" || phase === "failed") return phase;
  if (backoffMs > 0) return "degraded";
  return phase === "waiting" ? "restarting" : phase;
}

export function failureWords({ phase, failures, lastExit }: Job, problem: string | null, error: string | null): string {
  if (problem !== null) return `cannot start: ${problem}`;
  if (phase === "running") return "its run has lasted an hour or more, so scheduled runs are being skipped";
  const status = lastExit?.code ? `exited with status ${lastExit.code}` : null;
  const how = [status, error?.slice(0, MAX_ERROR)].filter(Boolean).join(": ") || "its last run failed";
  return phase === "failed" ? `gave up after ${failures} failures: ${how}` : how;
}

/** When it next needs the event `clock`. */
export function dueAt({ phase, backoffMs, startedAt, retryAt, fireAt }: Job): number {
  const calmAt = phase === "running" && backoffMs > 0 && startedAt !== null ? startedAt + FLAPPING.withinMs : null;
  return Math.min(...[calmAt, retryAt, fireAt].filter((at) => at !== null));
}

function enter(job: Job, phase: Job["phase"], now: number): Job {
  return phase === job.phase ? job : { ...job, phase, since: now, retryAt: null };
}

function begin(job: Job, trigger: Trigger, now: number): Step {
  return [{ ...enter(job, "starting", now), trigger }, [{ type: "spawn" }]];
}

function recording(trigger: Trigger, outcome: ExecutionOutcome, at: number): Effect {
  return { type: "record", execution: { trigger, outcome, startedAt: at, endedAt: at, code: null } };
}

function windDown(job: Job, now: number): Job {
  return enter({ ...job, ...CALM, wanted: false, fireAt: null }, isActive(job) ? "stopping" : "stopped", now);
}

function configured(job: Job, policy: Policy, now: number): Job {
  const { enabled, autostart } = policy;
  const { seen } = job;
  const schedule = policy.schedule?.text ?? null;
  const next = {
    ...job,
    seen: { enabled, autostart, schedule },
    fireAt: schedule === seen.schedule ? job.fireAt : null,
  };
  // Writing `enabled = true` is a later word than any stop. Joining a profile is not.
  if ((enabled && !seen.enabled) || (autostart && !seen.autostart && !job.held))
    return {
      ...(job.phase === "failed" ? enter({ ...next, ...CALM }, "stopped", now) : next),
      wanted: true,
      held: false,
    };
  const withdrawn = (seen.enabled || seen.autostart) && !enabled && !autostart;
  if (!withdrawn && schedule === null) return next;
  return { ...(job.phase === "waiting" ? enter({ ...next, ...CALM }, "stopped", now) : next), wanted: false };
}

function exited(job: Job, exit: Extract<Event, { type: "exited" }>, policy: Policy, now: number): Step {
  const { at, code, lost } = exit;
  // Some agents exit with status 0 after an API error.
  const succeeded = code === 0 && !(policy.oneShot && exit.erred);
  const { startedAt, trigger, phase } = job;
  if (!isActive(job)) return [job, []];
  if (startedAt === null) return [enter(job, "stopped", now), []];
  const outcome = phase === "stopping" ? "cancelled" : succeeded ? "success" : lost ? "interrupted" : "failed";
  const effects: Effect[] = [{ type: "record", execution: { trigger, outcome, startedAt, endedAt: at, code } }];
  const ended = { ...job, startedAt: null, lastExit: { code, at } };
  if (phase === "stopping") return [enter(ended, "stopped", now), effects];
  if (exit.unwatched && job.wanted && !policy.oneShot)
    return [enter({ ...ended, ...CALM, trigger: "restart" }, "stopped", now), effects];
  const again = policy.restart !== "no" && (policy.restart !== "on-failure" || !succeeded);
  if (!job.wanted || !again) return [enter({ ...ended, ...CALM, wanted: false }, "stopped", now), effects];

  const ranMs = at - startedAt;
  const failures = succeeded ? 0 : ranMs > HEALTHY_EXECUTION_MS ? 1 : job.failures + 1;
  if (failures >= MAX_FAILURES) return [enter({ ...ended, ...CALM, failures, wanted: false }, "failed", now), effects];
  const recentExits = [...job.recentExits, at].filter((past) => at - past <= FLAPPING.withinMs).slice(-FLAPPING.exits);
  const flapping = ranMs < FLAPPING.withinMs && (job.backoffMs > 0 || recentExits.length >= FLAPPING.exits);
  const backoffMs = flapping ? Math.min(job.backoffMs * 2 || BACKOFF.firstMs, BACKOFF.mostMs) : 0;
  const retryAt = at + Math.max(policy.delayMs, backoffMs, lost ? AFTER_LOSS_MS : 0);
  return [{ ...enter(ended, "waiting", now), failures, recentExits, backoffMs, retryAt }, effects];
}

function react(job: Job, event: Event, policy: Policy, now: number): Step {
  const asked = { ...job, ...CALM, held: false, trigger: "request" as const };
  switch (event.type) {
    case "clock":
      return [job, []];
    case "configured":
      return [configured(job, policy, now), []];
    case "rebooted": {
      const starts = (policy.enabled || policy.autostart) && !job.held && job.phase === "stopped";
      return [starts ? { ...job, wanted: true, trigger: "enabled" } : job, []];
    }
    case "removed":
      return [{ ...windDown(job, now), seen: UNSEEN }, isActive(job) ? [{ type: "halt" }] : []];
    case "stop":
      return [{ ...windDown(job, now), held: true }, []];
    case "start":
      return isActive(job) ? [job, []] : begin({ ...asked, wanted: !policy.schedule }, "request", now);
    // It is `wanted` until the new run begins, even if it has a schedule.
    case "restart":
      return [enter({ ...asked, wanted: true }, isActive(job) ? "stopping" : "stopped", now), []];
    case "spawned":
      return [{ ...(job.phase === "stopping" ? job : enter(job, "running", now)), startedAt: event.at }, []];
    case "refused":
      return isActive(job) ? [enter(job, "stopped", now), [recording(job.trigger, "failed", now)]] : [job, []];
    case "exited":
      return exited(job, event, policy, now);
  }
}

/** However many firings have passed, they count as one. */
function fire(job: Job, { schedule, catchUp, ready }: Policy, now: number): Step {
  if (!schedule || job.held) return [job.fireAt === null ? job : { ...job, fireAt: null }, []];
  const { fireAt } = job;
  if (fireAt === null) return [{ ...job, fireAt: schedule.next(now) }, []];
  if (now < fireAt) return [job, []];
  const following = schedule.next(fireAt);
  const next = { ...job, fireAt: following !== null && following > now ? following : schedule.next(now) };
  const late = now - fireAt > LATE_MS;
  const missed = late ? [recording("schedule", "missed", fireAt)] : [];
  const alsoDue = (schedule.next(now - LATE_MS) ?? Number.POSITIVE_INFINITY) <= now;
  if (late && !catchUp && !alsoDue) return [next, missed];
  if (isActive(job)) return [next, [...missed, recording("schedule", "skipped", now)]];
  if (!ready) return [next, [...missed, recording("schedule", "failed", now)]];
  const [started, effects] = begin(next, "schedule", now);
  return [started, [...missed, ...effects]];
}

function proceed(job: Job, policy: Policy, now: number): Step {
  const { phase, retryAt, startedAt } = job;
  if (phase === "running" && job.backoffMs > 0 && now >= (startedAt ?? now) + FLAPPING.withinMs)
    return [{ ...job, backoffMs: 0 }, []];
  if (phase === "waiting" && now >= (retryAt ?? now)) {
    const again = { ...job, restarts: job.restarts + 1, trigger: "restart" as const };
    return policy.ready ? begin(again, "restart", now) : [enter(again, "stopped", now), []];
  }
  if (phase === "stopped" && job.wanted && policy.ready)
    return begin({ ...job, wanted: !policy.schedule }, job.trigger, now);
  return [job, []];
}

function followFailures(before: Job, [job, effects]: Step, event: Event, policy: Policy, now: number): Job {
  const outcomes = effects.flatMap((effect) => (effect.type === "record" ? effect.execution.outcome : []));
  const isOver =
    ["start", "stop", "restart", "removed"].includes(event.type) ||
    outcomes.includes("success") ||
    (event.type === "configured" && before.wanted && !job.wanted) ||
    // A schedule's next firing is only a retry. Anything else that runs again has been mended.
    (!policy.schedule && job.phase === "running");
  const fails =
    (job.phase === "failed" && before.phase !== "failed") ||
    (outcomes.includes("skipped") && now - (job.startedAt ?? now) >= STUCK_MS) ||
    (job.phase === "stopped" && (outcomes.includes("failed") || (job.wanted && !policy.ready)));
  const failingSince = (isOver ? undefined : job.failingSince) ?? (fails ? now : undefined);
  return failingSince === job.failingSince ? job : { ...job, failingSince };
}

export function step(job: Job, event: Event, policy: Policy, now: number): Step {
  const [reacted, first] = react(job, event, policy, now);
  const [proceeded, second] = proceed(reacted, policy, now);
  const [fired, third] = fire(proceeded, policy, now);
  const effects = [...first, ...second, ...third];
  return [followFailures(job, [fired, effects], event, policy, now), effects];
}
