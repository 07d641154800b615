// The one function that turns witnesses into an activity. It knows nothing of turns or of who has looked.
import type { Activity, BlockReason } from "../state.ts";
import type { Account } from "./account.ts";
import type { Sight } from "./sight.ts";
import type { Source } from "./signals.ts";

export interface Witnesses {
  /** False while the agent is suspended, or another program has its terminal. */
  foreground: boolean;
  /** What a registry publisher with a live lease says that it is doing. */
  published?: Verdict | undefined;
  status: Account | null;
  /** Hooks and turn records. */
  report: Account | null;
  sight: Sight | null;
  /** It can work on a conversation that its screen does not show. */
  worksOffscreen?: boolean | undefined;
}

export interface Verdict {
  /** Null: no trustworthy evidence. */
  activity: Activity | null;
  reason: BlockReason | null;
  detail: string | null;
  source: Source | "registry" | "screen" | "process" | null;
  /** Work that is no turn. */
  chore?: boolean;
}

export interface Resolution {
  verdict: Verdict;
  /** The report, once better evidence has corrected it. Null if that left nothing of it. */
  report: Account | null;
  /** The status, or null once it has gone stale. It counts again from its next word. */
  status: Account | null;
  /** When the answer may change with no new evidence. */
  recheckAt: number | null;
}

export const NO_VERDICT: Verdict = { activity: null, reason: null, detail: null, source: null };

/** How long an input box must rest before it outweighs a report that a turn is running. */
const SETTLE_MS = 1000;
/** The same, where the screen itself shows the turn end. It outlasts one half-drawn frame. */
const CONFIRM_MS = 70;
/** The same, under a notice of interruption or error, which an older turn may have left. */
const NOTICE_MS = 300;
/** A draft can hide every sign of work but the growing reply, and a reply can pause. */
const WEAK_SETTLE_MS = 1500;
/** The same, against a transcript that will record the end: an agent can freeze for seconds over a long prompt. */
const FROZEN_MS = 10_000;
/** Agents animate while they work, so a resting input box this old outweighs even a later report. */
const STILL_MS = 30_000;
/** How far an agent's status, its hooks and its screen run apart. */
const SKEW_MS = 700;
/** How long a status may lag behind what both the screen and another witness have said. */
const STALE_MS = 3000;
/** How long a parent may take to wake after its last subagent. */
const WAKE_MS = 1500;
/** How long an unreadable screen keeps the last verdict: redraws pass through such frames. */
const REDRAW_MS = 1000;

type Step = [verdict: Verdict, recheckAt?: number];

function said({ activity, reason, detail, source }: Account): Verdict {
  return { activity, reason, detail, source };
}

function working(source: Verdict["source"], { report, sight }: Witnesses): Verdict {
  const retry = sight?.reading.activity === "working" ? sight.reading.detail : null;
  const count = report?.subagents.length ?? 0;
  const delegated = count > 0 ? `${count} subagent${count === 1 ? "" : "s"} running` : null;
  const tool = report?.activity === "working" ? report.detail : null;
  return { activity: "working", reason: null, detail: tool ?? retry ?? delegated, source };
}

/** A usage-limit notice above a live input box is a resting agent: the turn keeps the limit. */
export function screenActivity(sight: Sight | null): Activity | null {
  if (!sight) return null;
  const { activity, reason, dialog } = sight.reading;
  return reason === "usage-limit" && !dialog ? "idle" : activity;
}

function dialogOnScreen({ status, report, sight }: Witnesses): Verdict | null {
  if (!sight || screenActivity(sight) !== "blocked" || (sight.reading.aside && status)) return null;
  const { reason, detail } = sight.reading;
  const told = [report, status].find((account) => account?.activity === "blocked" && account.reason !== "dialog");
  // The screen shows the dialog that is up now, where a report may name the next one in line.
  const named = reason && reason !== "dialog" ? reason : (told?.reason ?? "dialog");
  return { activity: "blocked", reason: named, detail: detail ?? told?.detail ?? null, source: "screen" };
}

/** When the screen will have contradicted a report for long enough; Infinity if it does not contradict it. */
function overruledAt(report: Account, sight: Sight | null): number {
  const shows = screenActivity(sight);
  if (!sight || shows === null || shows === "blocked") return Number.POSITIVE_INFINITY;
  const newer = sight.drawnAt > report.at;

  if (report.activity === "blocked") {
    if (sight.blockedUntil > report.at) return 0;
    return report.at + (newer ? SETTLE_MS : STILL_MS);
  }
  if (report.activity === "idle") {
    const stillDrawingWork = shows === "working" && sight.drawnAt > report.at + (report.screenLagMs ?? SETTLE_MS);
    // Work that is drawn for a subagent contradicts nothing, and the screen can rest before the parent wakes.
    return stillDrawingWork ? reportedBusyUntil(report) : Number.POSITIVE_INFINITY;
  }

  const { weak, ending } = sight.reading;
  // An agent can look at rest while only its subagents run.
  if (shows === "working" || (report.subagents.length > 0 && ending !== "interrupted")) return Number.POSITIVE_INFINITY;
  if (!newer) return report.at + STILL_MS;
  const sawWork = sight.workingUntil > report.at || sight.blockedUntil > report.at;
  const restingSince = Math.max(sight.movedAt, report.at);
  if (sawWork && (ending === "interrupted" || ending === "error")) return restingSince + NOTICE_MS;
  if (report.source === "transcript" && !report.silentEnd) return restingSince + FROZEN_MS;
  if (weak) return restingSince + WEAK_SETTLE_MS;
  return restingSince + (sawWork && report.silentEnd ? CONFIRM_MS : SETTLE_MS);
}

/** When a status will have been contradicted for so long that whatever writes it must have stopped. */
function staleAt(status: Account, { report, sight, worksOffscreen }: Witnesses): number {
  const shows = screenActivity(sight);
  if (!sight || shows === null || shows === "blocked" || shows === status.activity) return Number.POSITIVE_INFINITY;
  const { draft, weak, chore, background } = sight.reading;
  const later = report && report.at > status.at ? report : null;
  const since = Math.max(status.at, sight.since);

  if (status.activity === "idle") {
    if (chore) return Number.POSITIVE_INFINITY;
    // Sooner than the status would outlast that report.
    if (later?.activity === "working") return Math.max(later.at + SKEW_MS, sight.since);
    // A person who types redraws the screen too, so with a draft only the transcript shows life.
    const livedUntil = draft ? sight.movedAt : sight.drawnAt;
    return livedUntil > since + SETTLE_MS ? 0 : Number.POSITIVE_INFINITY;
  }
  if (status.activity === "blocked") {
    // An agent can keep a dialog back while its box has a draft, or show one that no rule knows.
    const closed = sight.blockedUntil > status.at || (later !== null && later.activity !== "blocked");
    return closed && draft === "" ? Math.max(since, later?.at ?? 0) + STALE_MS : Number.POSITIVE_INFINITY;
  }
  const delegating = status.subagents.length + (report?.subagents.length ?? 0) + (background ?? 0) > 0;
  if (weak || delegating || worksOffscreen) return Number.POSITIVE_INFINITY;
  // Agents animate while they work, so only a screen that has stopped counts.
  const stillSince = Math.max(since, sight.drawnAt, report?.at ?? 0);
  if (later?.activity === "idle") return stillSince + STALE_MS;
  return stillSince + (sight.workingUntil > status.at ? FROZEN_MS : STILL_MS);
}

/** When a status of idle will have outlasted a report of work. */
function outlastedAt(report: Account, status: Account, sight: Sight | null): number {
  if (report.activity === "idle" && report.subagents.length === 0) return Number.POSITIVE_INFINITY;
  const interrupted = status.at > report.at && sight?.reading.ending === "interrupted" && sight.movedAt > report.at;
  return interrupted ? 0 : Math.max(status.at, report.at) + SKEW_MS;
}

function correctReport({ status, report, sight }: Witnesses, now: number): [Account | null, recheckAt: number] {
  if (!report) return [null, Number.POSITIVE_INFINITY];
  const byScreen = status && report.activity !== "blocked" ? Number.POSITIVE_INFINITY : overruledAt(report, sight);
  const byStatus = status?.activity === "idle" ? outlastedAt(report, status, sight) : Number.POSITIVE_INFINITY;
  if (byStatus <= now) return [null, Number.POSITIVE_INFINITY];
  if (byScreen > now) return [report, Math.min(byScreen, byStatus)];
  if (report.activity !== "blocked") return [null, Number.POSITIVE_INFINITY];
  // The dialog was answered without a word. The turn goes on until something says otherwise.
  const resumed: Account = { ...report, activity: "working", reason: null, detail: null };
  return correctReport({ foreground: true, status, report: resumed, sight }, now);
}

/** Until when a report has the agent at work: for good, or for the moment in which a parent wakes. */
function reportedBusyUntil({ activity, subagents, subagentsEndedAt }: Account): number {
  if (activity !== "idle" || subagents.length > 0) return Number.POSITIVE_INFINITY;
  return subagentsEndedAt === null ? 0 : subagentsEndedAt + WAKE_MS;
}

function byReport(report: Account, witnesses: Witnesses, now: number): Step {
  const busyUntil = reportedBusyUntil(report);
  return report.activity === "blocked" || now >= busyUntil
    ? [said(report)]
    : [working(report.source, witnesses), busyUntil];
}

function byStatus(status: Account, witnesses: Witnesses, last: Verdict, now: number): Step {
  const { report, sight } = witnesses;
  if (status.activity === "blocked") {
    const told = report?.activity === "blocked" ? report : null;
    return [{ ...said(status), reason: told?.reason ?? status.reason, detail: told?.detail ?? status.detail }];
  }
  if (status.activity === "working") {
    const verdict = working("status", witnesses);
    return [{ ...verdict, detail: status.detail ?? verdict.detail }];
  }
  // The status may not have caught up with a prompt, or the hook that says how the turn ended may be on its way.
  if (report && now < reportedBusyUntil(report)) return byReport(report, witnesses, now);
  // With no hook to say so, only the screen tells a finish from an interruption: let it draw the ending.
  const endIsKnown = report !== null && (report.source === "hook" || report.at > status.at - SKEW_MS);
  const drawing = sight !== null && (sight.seenAt < status.at || screenActivity(sight) === "working");
  if (last.activity === "working" && status.silentEnd && !endIsKnown && drawing && now < status.at + SKEW_MS) {
    return [last, status.at + SKEW_MS];
  }
  return [said(status)];
}

function byScreen(witnesses: Witnesses, last: Verdict, now: number): Step {
  const { sight } = witnesses;
  if (!sight) return [NO_VERDICT];
  const shows = screenActivity(sight);
  if (shows === "working") return [{ ...working("screen", witnesses), chore: sight.reading.chore }];
  if (shows === null) return now < sight.since + REDRAW_MS ? [last, sight.since + REDRAW_MS] : [NO_VERDICT];
  const believedAt = sight.reading.weak ? sight.movedAt + WEAK_SETTLE_MS : sight.since + CONFIRM_MS;
  // Only a second look shows that the screen has held.
  const isChange = last.activity !== "idle" && (last.activity !== null || sight.reading.weak);
  if (isChange && sight.seenAt < believedAt) return [last, believedAt];
  return [{ ...NO_VERDICT, activity: "idle", source: "screen" }];
}

function decide(witnesses: Witnesses, last: Verdict, now: number): Step {
  const { published, status, report } = witnesses;
  const dialog = dialogOnScreen(witnesses);
  if (published)
    return [published.activity === "blocked" && dialog?.detail ? { ...published, detail: dialog.detail } : published];
  if (dialog) return [dialog];
  // A report of work does not say that a dialog has gone, and a frame that is half drawn does not either.
  const { sight } = witnesses;
  const isTorn = sight && screenActivity(sight) === null && now < sight.since + REDRAW_MS;
  const saysOnlyWork = !status && report?.activity === "working" && report.at < (sight?.since ?? 0);
  if (isTorn && saysOnlyWork && last.activity === "blocked") return [last, sight.since + REDRAW_MS];
  if (status) return byStatus(status, witnesses, last, now);
  return report ? byReport(report, witnesses, now) : byScreen(witnesses, last, now);
}

/** `last` is the previous verdict, which stands while evidence is settling. */
export function resolve(given: Witnesses, last: Verdict, now: number): Resolution {
  if (!given.foreground) {
    const detail = "suspended, or not in the foreground of its pane";
    const verdict: Verdict = { ...NO_VERDICT, detail, source: "process" };
    return { verdict, status: given.status, report: given.report, recheckAt: null };
  }
  const expiresAt = given.status ? staleAt(given.status, given) : Number.POSITIVE_INFINITY;
  const status = now < expiresAt ? given.status : null;
  const [report, correctedAt] = correctReport({ ...given, status }, now);
  const [verdict, settlesAt = Number.POSITIVE_INFINITY] = decide({ ...given, status, report }, last, now);
  const recheckAt = Math.min(correctedAt, settlesAt, status ? expiresAt : Number.POSITIVE_INFINITY);
  return { verdict, status, report, recheckAt: Number.isFinite(recheckAt) ? recheckAt : null };
}
