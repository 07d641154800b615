// Hands each drop in the spool to the agent that it came from.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { knownKind } from "../../agents/kinds.ts";
import { type End, type PaneRef, workerOf } from "../../model/agent.ts";
import type { Heard, Signal, Source } from "../../model/observation/signals.ts";
import type { Birth, ProcessInfo } from "../../model/process.ts";
import type { Clock } from "../../system/clock.ts";
import type { Paths } from "../../system/paths.ts";
import type { ProcessSource } from "../../system/processes/source.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { logFault } from "../log.ts";
import type { Drop } from "./drops.ts";
import { isAncestor, isOwnHook } from "./locate.ts";
import { startAllowanceMs } from "./occupant.ts";
import { withArguments } from "./recipes.ts";
import type { ServerSet } from "./servers.ts";
import { Spool } from "./spool.ts";
import type { Tracker } from "./tracker.ts";

/** An agent started by hand can report before it has been found. Its report waits this long. */
const UNCLAIMED_MS = 5000;

type DropOf<T extends Drop["type"]> = Extract<Drop, { type: T }>;

/** The running agents, as the observer keeps them. */
export interface Runs {
  readonly servers: ServerSet;
  readonly processes: ProcessSource;
  all(): Tracker[];
  check(tracker: Tracker): boolean;
  place(tracker: Tracker, pane: PaneRef): void;
  end(tracker: Tracker, how: Pick<End, "at" | "code" | "lost">): void;
}

export class Reports {
  readonly spool: Spool;
  private readonly startedAt: number;
  /** Runs whose ending is being dealt with, or has been. */
  private readonly endings = new Map<string, "busy" | "over">();

  constructor(
    private readonly observer: Runs,
    private readonly fleet: Fleet,
    private readonly paths: Paths,
    private readonly clock: Clock,
  ) {
    this.startedAt = clock.monotonic();
    this.spool = new Spool(paths.spool, (drop) => this.take(drop));
  }

  private take(drop: Drop): boolean {
    switch (drop.type) {
      case "hook":
        return this.hooked(drop);
      case "signals": {
        const tracker = this.ownerOf(
          ({ run }) => workerOf(run)?.pid === drop.pid && drop.at >= run.startedAt - UNCLAIMED_MS,
        );
        if (tracker && drop.args) tracker.apply(withArguments(tracker.record, drop.args));
        return tracker ? this.deliver(tracker, "status", drop.at, drop.signals) : this.isTooOld(drop);
      }
      case "started":
        return this.started(drop);
      case "ended":
        return this.ended(drop);
      case "outlived":
        for (const tracker of this.observer.all()) tracker.outlived ||= tracker.run.id === drop.run;
        return true;
      case "overflow":
        for (const tracker of this.observer.all()) tracker.forgetReports();
        return true;
    }
  }

  /** A report can be the first sign of a worker beneath a wrapper, so those still looking for theirs look again. */
  private ownerOf(owns: (tracker: Tracker) => boolean): Tracker | undefined {
    const trackers = this.observer.all();
    return (
      trackers.find(owns) ??
      trackers.find(
        (tracker) =>
          !tracker.run.hooked && tracker.record.state === "starting" && this.observer.check(tracker) && owns(tracker),
      )
    );
  }

  private hooked(drop: DropOf<"hook">): boolean {
    const isUnder = (birth: Birth | null = null): boolean => drop.ancestry.some((one) => isAncestor(one, birth));
    const trackers = this.observer.all();
    // A delegate can be a descendant of another agent: the one that started the server which they share.
    const delegating = trackers.find(({ run }) => isUnder(run.delegate));
    const tracker = delegating ?? trackers.find(({ run }) => isUnder(run.process));
    if (!tracker) return this.isTooOld(drop);
    this.observer.check(tracker);
    const speaker = { ...tracker.run, worker: delegating?.run.delegate ?? tracker.run.worker };
    if (drop.kind !== tracker.record.kind || !isOwnHook(drop.ancestry, speaker)) return true;
    return this.deliver(tracker, "hook", drop.at, knownKind(drop.kind)?.decodeHook?.(drop.payload) ?? []);
  }

  private deliver(tracker: Tracker, source: Source, at: number, signals: readonly Signal[]): true {
    if (!tracker.hasFeed) this.observer.check(tracker);
    if (!tracker.run.hooked) tracker.apply({ type: "process", hooked: true });
    tracker.hear(signals.map((signal): Heard => ({ source, at, signal })));
    tracker.settleIfSeen();
    return true;
  }

  private isTooOld(drop: Drop): boolean {
    return Math.min(Math.abs(this.clock.now() - drop.at), this.clock.monotonic() - this.startedAt) > UNCLAIMED_MS;
  }

  private started(drop: DropOf<"started">): boolean {
    const tracker = this.observer.all().find(({ run }) => run.id === drop.run);
    if (!tracker || tracker.run.process?.pid === drop.pid) return true;
    if (tracker.run.process) this.startedAgain(tracker, drop.at);
    const info = this.observer.processes.info(drop.pid);
    // By now the PID may be another's. An agent that has already gone keeps an identity that nothing matches.
    const isIt = info && this.isOfRun(info, info.parent, drop);
    const process = isIt ? info.birth : { bootId: "", pid: drop.pid, startTicks: -1 };
    tracker.apply({ type: "spawned", process, upBy: drop.at + startAllowanceMs(tracker.kind) });
    this.observer.check(tracker);
    this.fleet.refresh(tracker.record);
    tracker.lookSoon();
    return true;
  }

  /** Its launcher has run it a second time, in the same pane. */
  private startedAgain(tracker: Tracker, at: number): void {
    tracker.apply({ type: "respawned", at });
    Object.assign(tracker, { goneAt: null, sight: null });
    tracker.setFeed(null, 0);
  }

  /** A launcher names its run, whatever the clock has done since the drop was written. */
  private isOfRun(info: ProcessInfo, launcherPid: number, { at, run }: DropOf<"started" | "ended">): boolean {
    return info.startedAt < at + 1000 || this.observer.processes.argv(launcherPid).includes(run);
  }

  /** The drop stays until the pane that its launcher holds has been closed, so that a crash in between loses nothing. */
  private ended(drop: DropOf<"ended">): boolean {
    const stage = this.endings.get(drop.run);
    if (stage === "over") return this.endings.delete(drop.run);
    if (stage === "busy") return false;
    this.endings.set(drop.run, "busy");
    const tracker = this.observer.all().find(({ run }) => run.id === drop.run);
    if (tracker) Object.assign(tracker, { closing: true, goneAt: tracker.goneAt ?? this.clock.now() });
    this.collect(drop, tracker).then(
      () => {
        this.endings.set(drop.run, "over");
        this.spool.drain();
      },
      (error) => {
        this.endings.delete(drop.run);
        logFault("an ended pane could not be closed", error);
      },
    );
    return false;
  }

  private async collect(drop: DropOf<"ended">, tracker: Tracker | undefined): Promise<void> {
    const { observer } = this;
    const servers = tracker ? [tracker.server] : observer.servers.all();
    await Promise.all(servers.map((server) => server.refresh()));
    const held = servers.flatMap((server) => {
      const pane = [...(server.inventory?.panes.values() ?? [])].find(({ pid }) => pid === drop.launcherPid);
      const info = pane && observer.processes.info(pane.pid);
      const isLauncher = pane && (!info || this.isOfRun(info, pane.pid, drop));
      return isLauncher ? { server, pane: { serverBirth: server.inventory?.birth ?? "", id: pane.id } } : [];
    });
    if (tracker) {
      if (!tracker.run.pane && held[0]) observer.place(tracker, held[0].pane);
      await tracker.readLastScreen();
      const pid = tracker.run.worker?.pid;
      if (pid) rmSync(join(this.paths.inbox, String(pid)), { recursive: true, force: true });
    }
    try {
      for (const { server, pane } of held) await server.mux.closePanes([pane]);
      await Promise.all(held.map(({ server }) => server.refresh()));
    } finally {
      if (tracker) observer.end(tracker, { at: drop.at, code: drop.status, lost: null });
    }
  }
}
