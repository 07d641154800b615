// Claude Code keeps a status file for each process. Its agent view moves a conversation to a background process,
// under a new id, and leaves the pane's process as a viewer whose own file no longer changes.

import { statSync } from "node:fs";
import { join } from "node:path";
import { listFolder, peekJson } from "../../system/files.ts";
import { currentPlatform } from "../../system/processes/platform.ts";
import { JsonTail } from "../../system/tail.ts";
import { field, numberAt, textAt } from "../json.ts";
import type { ObservedAgent } from "../kind.ts";
import { transcriptPath } from "./transcript.ts";

export interface Status {
  pid: number;
  path: string;
  written: number;
  /** Undefined while it is half written. */
  file: unknown;
}

/** How long after a viewer attaches its conversation may still be marked as unwatched. */
const ATTACH_MS = 300;

const jobOf = ({ file }: Status): string | null => textAt(file, "jobId");

const PARTING_LINES = 12;
const JOB = /^\w[\w-]*$/;

function pidsIn(home: string): number[] {
  return listFolder(join(home, "sessions")).flatMap((name) =>
    /^\d+\.json$/.test(name) ? Number.parseInt(name, 10) : [],
  );
}

const pathOf = (home: string, pid: number): string => join(home, "sessions", `${pid}.json`);

function readStatus(home: string, pid: number, startedAt: number | undefined): Status | null {
  const path = pathOf(home, pid);
  const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  // A killed process leaves its file to the next one with that PID.
  if (written === undefined || startedAt === undefined || written < startedAt - 1000) return null;
  return { pid, path, written, file: peekJson(path) };
}

function holdersOf(home: string, session: string): Status[] {
  const holders = pidsIn(home).filter((pid) => textAt(peekJson(pathOf(home, pid)), "sessionId") === session);
  return holders.flatMap((pid) => readStatus(home, pid, currentPlatform().processes.info(pid)?.startedAt) ?? []);
}

/** A background session does not count: it is attached to, and so not opened twice. */
export function terminalHolder(home: string, session: string): number | null {
  return holdersOf(home, session).find((status) => !jobOf(status))?.pid ?? null;
}

/** The background session in which this conversation is running, if any. */
export function runningJob(home: string, session: string): string | null {
  return (
    holdersOf(home, session)
      .map(jobOf)
      .find((job) => JOB.test(job ?? "")) ?? null
  );
}

/** Where a conversation went on after `/bg`, or after a move that nobody saw. Null if it has since been taken up again. */
export function movedSession(home: string, session: string, lastScreen: string): string | null {
  // A session that was sent off with a prompt does not say where it came from, but Claude's last words name it.
  const named = /^backgrounded · (\w+)/m.exec(lastScreen.split("\n").slice(-PARTING_LINES).join("\n"))?.[1];
  const [job] = listFolder(join(home, "jobs"))
    .map((name) => peekJson(join(home, "jobs", name, "state.json")))
    .filter(
      (state) => textAt(state, "movedFromSessionId") === session || (named && textAt(state, "daemonShort") === named),
    )
    .map((state) => ({ id: textAt(state, "resumeSessionId") ?? "", at: textAt(state, "createdAt") ?? "" }))
    .sort((a, b) => b.at.localeCompare(a.at));
  if (!job || !JOB.test(job.id)) return null;
  const left = transcriptPath(home, session);
  const isLater = (record: unknown): boolean =>
    textAt(record, "origin", "kind") === "human" && (textAt(record, "timestamp") ?? "") > job.at;
  return left && new JsonTail(left).read().some(isLater) ? null : job.id;
}

/** Finds the status file of the process that runs the conversation in one pane. */
export class StatusFinder {
  /** The background session that the pane shows, or last showed. */
  private job: string | null = null;
  private last: { status: Status; title: string } | null = null;

  constructor(
    private readonly agent: ObservedAgent,
    private readonly home: string,
  ) {}

  get ownPath(): string {
    return pathOf(this.home, this.agent.pid);
  }

  find(): Status | null {
    const own = readStatus(this.home, this.agent.pid, this.agent.startedAt);
    const parked = textAt(own?.file, "parkedJobId");
    if (own && !own.file) return own;
    if (own && !parked) {
      this.job = this.last = null;
      return own;
    }
    const { title } = this.agent.pane();
    const same = this.last?.title === title ? this.readLive(this.last.status.pid) : null;
    if (same && (!same.file || (jobOf(same) === this.job && !field(same.file, "unwatched")))) return same;
    this.job ??= parked;
    const status = this.search(title);
    this.job = (status && jobOf(status)) ?? this.job;
    this.last = status && { status, title };
    return status;
  }

  /** The conversation of a background session that has no process just now. */
  dormantSession(): string | null {
    if (!this.job || !JOB.test(this.job)) return null;
    return textAt(peekJson(join(this.home, "jobs", this.job, "state.json")), "resumeSessionId");
  }

  private search(title: string): Status | null {
    const attachedAt = this.attachedAt();
    if (attachedAt === null && this.job === null) return null;
    const jobs = pidsIn(this.home)
      .flatMap((pid) => this.readLive(pid) ?? [])
      .filter((status) => jobOf(status) !== null && !field(status.file, "spare"));
    const known = jobs.find((status) => jobOf(status) === this.job) ?? null;
    // At the list of sessions, the pane still stands for the one that it left.
    if (attachedAt === null || (this.job !== null && Date.now() < attachedAt + ATTACH_MS)) return known;

    // Nothing names the session that a viewer has open. It is one that is watched, and gives the pane its title.
    const watched = jobs.filter(({ file }) => !field(file, "unwatched"));
    const titled = watched.filter(({ file }) => title.replace(/^[^\p{L}\p{N}] /u, "") === textAt(file, "name"));
    const likely = titled.length > 0 ? titled : watched;
    const [own, taken] = [this.agent.sessionId(), this.agent.otherSessions()];
    const kept = likely.find((status) => status === known || textAt(status.file, "sessionId") === own);
    if (kept) return kept;
    const [only, ...others] = likely.filter(
      ({ file, written }) => written >= attachedAt - ATTACH_MS && !taken.includes(textAt(file, "sessionId")),
    );
    return only && others.length === 0 ? only : null;
  }

  /** Since when this pane's process has had a background session open, if it has. */
  private attachedAt(): number | null {
    const folder = join(this.home, "daemon", "attach-journal");
    const times = listFolder(folder)
      .map((name) => peekJson(join(folder, name)))
      .filter((entry) => field(entry, "pid") === this.agent.pid)
      .map((entry) => numberAt(entry, "startedAtEpochMs"))
      .filter((at) => at >= this.agent.startedAt - 1000);
    return times.length > 0 ? Math.max(...times) : null;
  }

  private readLive(pid: number): Status | null {
    return readStatus(this.home, pid, this.agent.otherProcess(pid)?.startedAt);
  }
}
