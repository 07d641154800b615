import { recognise } from "../../agents/recognise.ts";
import type { AgentProcess, AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import type { Birth, ProcessInfo } from "../../model/process.ts";
import { RUN_VARIABLE } from "../../system/environment.ts";
import { descendants, living, signalBirth } from "../../system/processes/source.ts";
import type { Core } from "../core.ts";
import { interrupt } from "../delivery/interrupt.ts";
import { isInteractiveShell } from "../observe/locate.ts";
import type { ServerWatch } from "../observe/server-watch.ts";
import { Lanes } from "../operations/lanes.ts";

const DEFAULT_GRACE_MS = 5000;
const CHILD_GRACE_MS = 1000;
const END_TIMEOUT_MS = 10_000;
const POLL_MS = 20;
const NO_TERMINAL = /^(0|\?+|-)$/;

function stillRunning({ name }: AgentRecord): RadarError {
  return new RadarError(
    "stop_failed",
    `${name} is still running after SIGKILL. It may be stuck in the kernel, or belong to another user.`,
  );
}

export class Stopper {
  constructor(private readonly core: Core) {}

  /** Only Herdr knows which of its panes hold someone's workers, so no agent there is stopped without its word. */
  check(record: AgentRecord): void {
    const { run, name } = record;
    const server = this.herdrOf(record);
    if (!server || !run) return;
    server.checkAvailable();
    if (!run.launched && server.paneAt(run.pane)?.containment?.owner === "parent")
      throw new RadarError(
        "managed",
        `${name} is marked as a worker of a Pi Herdsman session. Have its owner close it.`,
      );
  }

  /** The caller holds the agent's lane. Stopping one that has ended keeps it from being brought back. */
  halt(record: AgentRecord, graceMs = DEFAULT_GRACE_MS): Promise<void> {
    if (record.sleep) this.core.fleet.apply(record, { type: "sleep-stopped" });
    return this.suspend(record, graceMs);
  }

  /** The same, except that one that is falling asleep or waking is then asleep. */
  async suspend(record: AgentRecord, graceMs = DEFAULT_GRACE_MS): Promise<void> {
    const herdr = this.herdrOf(record);
    if (herdr) await herdr.refresh();
    this.check(record);
    const isOver = await this.endTurnInServer(record);
    await this.endProcesses(record, graceMs);
    if (!isOver)
      throw new RadarError(
        "stop_failed",
        `${record.name} has ended, but its turn could not be interrupted, and may still be running in the server that runs it. "radar start ${record.name}" shows it again.`,
      );
  }

  private async endProcesses(record: AgentRecord, graceMs: number): Promise<void> {
    const { fleet, observer } = this.core;
    const { run } = record;
    fleet.apply(record, { type: "stopped" });
    if (!run) return this.endSurvivors(record, true, graceMs);

    await fleet.until(record, () => run.process ?? record.run !== run, AbortSignal.timeout(END_TIMEOUT_MS));
    // Its conversation may have only just moved.
    observer.trackerOf(record)?.hear([]);
    const agent = [run.worker, run.process, run.delegate].flatMap((birth) => birth ?? []);
    // Noted first, because a child is given to another parent when its own ends.
    const family = this.familyOf(run, agent);
    await this.terminate(agent, graceMs, () => family.push(...this.familyOf(run, agent)));
    await this.terminate([...family, ...this.familyOf(run, family)], CHILD_GRACE_MS);

    const tracker = observer.trackerOf(record);
    if (tracker) observer.check(tracker);
    const ended = await fleet.until(record, () => record.run !== run, AbortSignal.timeout(END_TIMEOUT_MS));
    // Its pane can go while it stays.
    const isGone = !agent.some((birth) => living(observer.processes, birth));
    if (ended && isGone) return;
    if (tracker?.goneAt && isGone) {
      observer.end(tracker, { at: tracker.goneAt, code: null, lost: null });
      return;
    }
    fleet.apply(record, { type: "stop-failed" });
    throw stillRunning(record);
  }

  /** An agent can outlive its pane, and go on with its conversation open. Unasked, only one with no terminal is ended. */
  async endSurvivors(record: AgentRecord, asked: boolean, graceMs = DEFAULT_GRACE_MS): Promise<void> {
    const { processes } = this.core.observer;
    // An agent that is started again finds its delegate by itself.
    const births = [...(record.end?.processes ?? []), (asked && record.end?.delegate) || null];
    const survivors = (): ProcessInfo[] => births.flatMap((one) => living(processes, one) ?? []);
    const left = survivors();
    if (left.length === 0) return;
    const reachable = left.find(({ terminal }) => !NO_TERMINAL.test(terminal));
    if (reachable && !asked)
      throw new RadarError(
        "cannot_resume",
        `${record.name} still runs (pid ${reachable.birth.pid}), in a terminal that Radar cannot see. "radar stop ${record.name}" ends it.`,
      );
    const agent = left.map(({ birth }) => birth);
    const family = this.familyOf(null, agent);
    await this.terminate(agent, graceMs);
    await this.terminate(family, CHILD_GRACE_MS);
    if (survivors().length > 0) throw stillRunning(record);
  }

  /** No signal to a client reaches the turn that a server runs for it. False if such a turn goes on. */
  private async endTurnInServer(record: AgentRecord): Promise<boolean> {
    const { processes } = this.core.observer;
    const worker = living(processes, record.run?.worker ?? null);
    const agent = worker && record.state === "working" ? recognise(processes.argv(worker.birth.pid)) : null;
    if (!agent?.kind.isClient?.(agent.args)) return true;
    // The caller already holds the agent's lane.
    await interrupt({ ...this.core, lanes: new Lanes() }, record).catch(() => {});
    return record.state !== "working";
  }

  private herdrOf(record: AgentRecord): ServerWatch | undefined {
    const server = this.core.observer.trackerOf(record)?.server;
    return server?.mux.backend === "herdr" ? server : undefined;
  }

  /** What the agent started: its descendants, and those that left the tree with its mark still on them. */
  familyOf(run: AgentProcess | null, parents: readonly Birth[]): Birth[] {
    const { processes, servers } = this.core.observer;
    processes.refresh();
    const isShared = (pid: number): boolean => {
      const agent = recognise(processes.argv(pid));
      return !!agent?.kind.isSharedServer?.(agent.args);
    };
    const marked = run?.launched ? processes.marked(RUN_VARIABLE, run.id) : [];
    // The daemon, a tmux server that it watches, or a server that other agents use can have been started by this agent.
    const spared = [
      process.pid,
      ...servers.all().flatMap((server) => server.process?.pid ?? []),
      ...marked.filter(isShared),
    ];
    const theirs = new Set([
      ...spared,
      ...spared.flatMap((pid) => descendants(processes, pid).map(({ birth }) => birth.pid)),
    ]);
    const below = parents
      .filter((birth) => living(processes, birth))
      .flatMap(({ pid }) =>
        descendants(processes, pid, ({ birth }) => !spared.includes(birth.pid) && !isShared(birth.pid)),
      );
    const strays = marked.filter((pid) => !theirs.has(pid));
    return [...below, ...strays.flatMap((pid) => processes.info(pid) ?? [])].map(({ birth }) => birth);
  }

  private async terminate(births: readonly Birth[], graceMs: number, beforeKill?: () => void): Promise<void> {
    const { clock, observer } = this.core;
    const { processes } = observer;
    const left = (): Birth[] =>
      [...new Map(births.map((birth) => [birth.pid, birth])).values()].filter((birth) => living(processes, birth));
    const outlast = async (ms: number): Promise<void> => {
      const deadline = clock.monotonic() + ms;
      while (left().length > 0 && clock.monotonic() < deadline) await clock.sleep(POLL_MS);
    };
    for (const birth of left()) {
      // An interactive shell ignores SIGTERM.
      signalBirth(processes, birth, isInteractiveShell(processes, birth) ? "SIGHUP" : "SIGTERM");
      signalBirth(processes, birth, "SIGCONT");
    }
    await outlast(graceMs);
    if (left().length === 0) return;
    beforeKill?.();
    for (const birth of left()) signalBirth(processes, birth, "SIGKILL");
    await outlast(CHILD_GRACE_MS);
  }
}
