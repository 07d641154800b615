// Keeps a run tied to its processes, through wrappers, relaunches and agents that come and go inside a shell.

import { randomUUID } from "node:crypto";
import type { Kind } from "../../agents/kind.ts";
import { isShell, recognise } from "../../agents/recognise.ts";
import { type AgentRecord, newProcess, newRecord } from "../../model/agent.ts";
import { newObservation } from "../../model/observation/observation.ts";
import { type Birth, type ProcessInfo, sameBirth } from "../../model/process.ts";
import type { PaneInfo } from "../../mux/multiplexer.ts";
import type { Clock } from "../../system/clock.ts";
import { descendants, living, type ProcessSource } from "../../system/processes/source.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { asPlainAgent, isInteractiveShell, type Located, locateAgent } from "./locate.ts";
import { homeEnvironment, innerRecipeOf, recipeOf } from "./recipes.ts";
import type { ServerWatch } from "./server-watch.ts";
import type { Tracker } from "./tracker.ts";

/** How long an agent with nothing to show counts as starting: one whose input box Radar knows, and any other. */
export function startAllowanceMs(kind: Kind): number {
  return kind.startMs ?? (kind.input ? 10_000 : 400);
}

/** While it is still busy loading, the allowance is stretched up to this many times. */
const BUSY_START_FACTOR = 6;

const AWAY_PACE_MS = 1000;

/** Paused by a signal, or running while a child has its terminal. After Ctrl-Z it is a shell that ends the wait, and draws. */
function mayReturnSilently({ foreground, state }: ProcessInfo): boolean {
  return foreground ? state === "stopped" : state !== "stopped";
}

/** Null if its time to start is over. */
function upByOf({ agent, outer }: Located, now: number): number | null {
  const upBy = outer.startedAt + startAllowanceMs(agent.kind);
  return upBy > now ? upBy : null;
}

export class Occupants {
  /** Runs whose worker needs no more looking for. */
  private readonly pinned = new WeakSet<Tracker>();
  private readonly cpuAtLastLook = new WeakMap<Tracker, number>();

  constructor(
    private readonly processes: ProcessSource,
    private readonly fleet: Fleet,
    private readonly clock: Clock,
    private readonly trackers: ReadonlyMap<string, Tracker>,
  ) {}

  /** A record for an agent that someone started by hand in this pane, if there is one. */
  discover(server: ServerWatch, pane: PaneInfo, serverBirth: string, claimant?: Birth): AgentRecord | null {
    const found = locateAgent(this.processes, pane.pid) ?? (claimant && asPlainAgent(this.processes, claimant));
    // A server that is reachable by two paths shows each agent twice.
    if (!found || this.fleet.all().some(({ run }) => sameBirth(run?.process, found.outer.birth))) return null;
    const { kind } = found.agent;
    const { pid } = found.worker.birth;
    const now = this.clock.now();
    const recipe = recipeOf(this.processes, found);
    const name = this.fleet.freeName(kind.name);
    const { name: workspace, directory } = pane.workspaces[0];
    const cwd = this.processes.cwd(pid) ?? directory;
    return {
      ...newRecord({ id: randomUUID(), name, cwd, socket: server.mux.socket, workspace, recipe }, now),
      tab: pane.tabName,
      run: { ...newProcess(randomUUID(), false, now), pane: { serverBirth, id: pane.id }, process: found.outer.birth },
      observation: newObservation(0, upByOf(found, now)),
    };
  }

  /** Checks a run's processes, and returns false if its agent has gone. */
  check(tracker: Tracker): boolean {
    const { run, record } = tracker;
    // The launcher has not yet said what it started.
    if (!run.process) return true;
    let worker = living(this.processes, run.worker);
    if (worker && this.hasLeftShell(worker)) worker = null;
    if (!worker || !(this.pinned.has(tracker) || run.hooked)) {
      const outer = living(this.processes, run.process);
      if (!outer) return false;
      const found = locateAgent(this.processes, outer.birth.pid);
      // A script's launcher may restart its worker. A shell script that goes on after it is no agent.
      const relaunched =
        found?.agent.via !== "shell" &&
        (found?.outer.birth.startTicks ?? Number.POSITIVE_INFINITY) <= (run.worker?.startTicks ?? 0);
      const outlived = run.worker !== null && !worker && !relaunched;
      if (outlived && !this.vacate(tracker)) return false;
      if (found && !outlived) this.bind(tracker, found);
      worker = living(this.processes, run.worker) ?? (tracker.kind.input ? outer : null);
      if (worker === outer && this.hasLeftShell(outer)) return false;
    }
    if (record.observation.startingUntil !== null) this.stretchStart(tracker, run.process);
    tracker.foreground = !worker || (worker.foreground && worker.state !== "stopped");
    if (worker && mayReturnSilently(worker)) tracker.lookSoon(this.clock.now() + AWAY_PACE_MS);
    if (worker && !tracker.hasFeed) this.openFeed(tracker, worker);
    return true;
  }

  /** A wrapper script can end by becoming a shell, or by running one that takes the terminal. */
  private hasLeftShell({ birth, foreground, state }: ProcessInfo): boolean {
    const { processes } = this;
    if (isInteractiveShell(processes, birth)) return true;
    if (foreground || state === "stopped" || !isShell(processes.argv(birth.pid))) return false;
    return descendants(processes, birth.pid).some(
      (child) => child.parent === birth.pid && isInteractiveShell(processes, child.birth),
    );
  }

  private bind(tracker: Tracker, found: Located): void {
    const { run, record } = tracker;
    const kind = found.agent.kind.name;
    if (kind !== record.kind) tracker.apply({ type: "occupied", kind, upBy: upByOf(found, this.clock.now()) });
    if (record.kind !== record.recipe.kind)
      tracker.apply({ type: "recipe-read", inner: innerRecipeOf(this.processes, found, record) });
    // It may have been found while a wrapper of its own name was still setting it up.
    else if (record.recipe.byHand && !record.recipe.enrolled)
      tracker.apply({ type: "recipe-read", recipe: recipeOf(this.processes, found, record.recipe) });
    const isNew = !sameBirth(run.worker, found.worker.birth);
    // A wrapper that has exec'd the real program may have set its variables too.
    if (isNew || found.final) tracker.setFeed(null, 0);
    if (found.final) this.pinned.add(tracker);
    else this.pinned.delete(tracker);
    if (isNew) tracker.apply({ type: "process", worker: found.worker.birth, hooked: false });
    // A worker that its launcher has started again opens what its command line names, wherever the last one had got to.
    const named = record.session && !isNew ? null : tracker.kind.sessionIn?.(found.agent.args);
    if (named && named !== record.session?.id)
      tracker.hear([{ source: "status", at: 0, signal: { type: "session", id: named } }]);
  }

  /** A launched shell whose agent has left is a plain program again. Returns false for any other run. */
  private vacate(tracker: Tracker): boolean {
    const { record } = tracker;
    if (record.kind === record.recipe.kind) return false;
    tracker.apply({ type: "vacated" });
    tracker.setFeed(null, 0);
    tracker.vacated = true;
    tracker.lookSoon();
    return true;
  }

  private stretchStart(tracker: Tracker, outer: Birth): void {
    const { run, kind } = tracker;
    const now = this.clock.now();
    const allowance = startAllowanceMs(kind);
    const family = [living(this.processes, outer) ?? [], descendants(this.processes, outer.pid)].flat();
    const cpuMs = family.reduce((sum, info) => sum + info.cpuMs, 0);
    const isLoading = cpuMs > (this.cpuAtLastLook.get(tracker) ?? 0) || family.some(({ state }) => state === "running");
    this.cpuAtLastLook.set(tracker, cpuMs);
    if (!isLoading || now > run.startedAt + BUSY_START_FACTOR * allowance) return;
    tracker.apply({ type: "still-loading", until: now + allowance / 3 });
  }

  private openFeed(tracker: Tracker, worker: ProcessInfo): void {
    const { record, run, kind } = tracker;
    if (!kind.openFeed) return;
    const { pid } = worker.birth;
    const { startedAt } = worker;
    const isRival = (other: AgentRecord): boolean =>
      other !== record && other.run !== null && other.kind === record.kind && other.cwd === record.cwd;
    const feed = kind.openFeed({
      pid,
      startedAt,
      cwd: this.processes.cwd(pid) ?? record.cwd,
      args: recognise(this.processes.argv(pid))?.args ?? [],
      env: homeEnvironment(record.recipe, this.processes.environment(pid)),
      sessionId: () => record.session?.id ?? null,
      lastActiveAt: () => tracker.lastActiveAt,
      otherSessions: () => this.fleet.all().flatMap((other) => (isRival(other) ? [other.session?.id ?? null] : [])),
      sent: () => tracker.sent,
      turnHasEnded: () => tracker.turnHasEnded,
      rivals: () =>
        [...this.trackers.values()]
          .filter((other) => other !== tracker && other.record.kind === record.kind)
          .map(({ record: { session }, sent, lastActiveAt, sight }) => ({
            ...{ sessionId: session?.id ?? null, sent, activeAt: lastActiveAt },
            transcript: sight?.reading.transcript ?? "",
          })),
      // An agent also reads other conversations as it starts.
      openFiles: () => this.processes.openFiles(pid, true),
      isHooked: () => run.hooked,
      pane: () => ({ title: tracker.title, transcript: tracker.sight?.reading.transcript ?? "" }),
      pollAt: (at) => tracker.lookSoon(at),
      setConversationPid: (other) =>
        tracker.apply({ type: "process", delegate: other === null ? undefined : this.processes.info(other)?.birth }),
      otherProcess: (other) => {
        const info = this.processes.info(other);
        return info && { startedAt: info.startedAt, openFiles: () => this.processes.openFiles(other, true) };
      },
    });
    tracker.setFeed(feed, startedAt);
  }
}
