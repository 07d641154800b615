// Matches what the servers hold against the records: which agents are still there, which are new, which have ended.

import { EventEmitter } from "node:events";
import type { AgentRecord, End, PaneRef } from "../../model/agent.ts";
import type { Heard } from "../../model/observation/signals.ts";
import type { Birth } from "../../model/process.ts";
import type { Capture, PaneInfo } from "../../mux/multiplexer.ts";
import type { Clock } from "../../system/clock.ts";
import { isMacos } from "../../system/processes/platform.ts";
import type { ProcessSource } from "../../system/processes/source.ts";
import { FileWatches } from "../../system/watch.ts";
import { FLEET_IS_FULL, type Fleet } from "../fleet/fleet.ts";
import { log, logFault } from "../log.ts";
import type { Settings } from "../settings.ts";
import { paneAbove } from "./locate.ts";
import { Occupants } from "./occupant.ts";
import { Reports } from "./reports.ts";
import type { ServerListener, ServerWatch } from "./server-watch.ts";
import { ServerSet, type ServerSetOptions } from "./servers.ts";
import type { Spool } from "./spool.ts";
import { type TrackedAgent, Tracker } from "./tracker.ts";

/** How often a pane with no agent is checked for one while it draws, and how many quiet ones at each sweep. */
const SEARCH_PACE_MS = 500;
const SEARCHED_PER_SWEEP = 3;
/** How many quiet agents that were started by hand have their processes checked at each sweep. */
const CHECKED_PER_SWEEP = 10;
/** How long the launcher has to record an exit status. */
const STATUS_WAIT_MS = 1500;
/** An agent that ends this shortly before its server went down with it, as at a shutdown. */
const SHUTDOWN_MS = 5000;
const RECOGNISED_WITHIN_MS = 15_000;

const placeKey = (socket: string, { serverBirth, id }: PaneRef): string => `${id} ${serverBirth} ${socket}`;

/** What a feature may know of the running agents. */
export interface Observing extends Pick<Observer, "servers" | "processes" | "search" | "on"> {
  trackerOf(record: AgentRecord): TrackedAgent | undefined;
  trackerIn(server: ServerWatch, pane: string): TrackedAgent | undefined;
  /** Checks an agent's processes. False if they have gone. */
  isAlive(record: AgentRecord): boolean;
}

export class Observer extends EventEmitter<{ listed: []; heard: [AgentRecord, Heard] }> implements ServerListener {
  readonly servers: ServerSet;
  readonly processes: ProcessSource;
  private readonly occupants: Occupants;
  private readonly spool: Spool;
  private readonly files = new FileWatches(isMacos());
  private readonly trackers = new Map<string, Tracker>();
  private readonly byPlace = new Map<string, Tracker>();
  /** The panes of agents that were found when the fleet was full, each with a test of whether it is still there. */
  private readonly unlisted = new Map<string, () => boolean>();
  private readonly clock: Clock;

  constructor(
    private readonly fleet: Fleet,
    private readonly settings: Settings,
    options: ServerSetOptions,
  ) {
    super();
    this.clock = options.platform.clock;
    this.processes = options.platform.processes;
    this.occupants = new Occupants(this.processes, fleet, this.clock, this.trackers);
    this.servers = new ServerSet(options, settings.config, this);
    this.spool = new Reports(this, fleet, options.paths, this.clock).spool;
    this.configure();
    for (const record of fleet.all()) if (record.run) this.track(record, this.servers.holding(record));
  }

  /** Resolves when every server has been listed and its agents read, having replayed what happened meanwhile. */
  async start(): Promise<void> {
    this.spool.watch();
    await Promise.all(this.servers.all().map((server) => this.catchUp(server)));
  }

  /** Applies changed settings: other servers, and other rules for every screen. */
  reconfigure(): void {
    this.configure();
    for (const server of this.servers.all()) void this.catchUp(server);
  }

  /** Agents found in a server that is no longer adopted are let go. */
  private configure(): void {
    const running = this.fleet.all().filter((record) => record.run);
    this.servers.configure(this.settings.config, running);
    for (const record of running) {
      if (record.run?.launched || this.servers.at(record.socket)?.adopts) continue;
      this.untrack(record);
      this.fleet.remove(record);
    }
  }

  private async catchUp(server: ServerWatch): Promise<void> {
    await server.refresh();
    const panes = [...(server.inventory?.panes.keys() ?? [])];
    await server.look(panes);
    // The first pass found the agents, and the second reads those that it found.
    await server.look(panes.filter((pane) => this.trackerIn(server, pane)?.sight === null));
  }

  all(): Tracker[] {
    return [...this.trackers.values()];
  }

  problems(): string[] {
    for (const [key, isThere] of this.unlisted) if (!isThere()) this.unlisted.delete(key);
    const { size } = this.unlisted;
    const agents = size === 1 ? "An agent that was started by hand is" : `${size} agents that were started by hand are`;
    return size > 0 ? [`${agents} not shown. ${FLEET_IS_FULL}`] : [];
  }

  trackerOf(record: AgentRecord): Tracker | undefined {
    return this.trackers.get(record.id);
  }

  trackerIn(server: ServerWatch, pane: string): Tracker | undefined {
    const serverBirth = server.inventory?.birth ?? "";
    return this.byPlace.get(placeKey(server.mux.socket, { serverBirth, id: pane }));
  }

  /** Begins to follow a record's process, or the one that it is about to have, so that no event finds it untracked. */
  track(record: AgentRecord, server: ServerWatch, run = record.run): Tracker {
    if (!run) throw new Error("only a running agent can be tracked");
    const { fleet, settings, files, clock } = this;
    const onHeard = (heard: Heard): void => void this.emit("heard", record, heard);
    const takeReports = (): void => this.spool.drain();
    const tracker = new Tracker(record, run, server, { fleet, settings, files, clock, onHeard, takeReports });
    this.trackers.set(record.id, tracker);
    if (run.pane) this.place(tracker, run.pane, 0);
    return tracker;
  }

  place(tracker: Tracker, pane: PaneRef, at = this.clock.monotonic()): void {
    tracker.apply({ type: "placed", pane });
    tracker.placedAt = at;
    this.byPlace.set(placeKey(tracker.record.socket, pane), tracker);
  }

  /** Checks a run's processes. If they have gone, the next listing says how. */
  check(tracker: Tracker): boolean {
    if (tracker.goneAt === null && !this.occupants.check(tracker)) {
      tracker.followClock();
      tracker.goneAt = this.clock.now();
      void tracker.server.refresh();
    }
    return tracker.goneAt === null;
  }

  isAlive(record: AgentRecord): boolean {
    const tracker = this.trackerOf(record);
    return !!tracker && this.check(tracker);
  }

  /** Looks for an agent that was started by hand in a pane that has none. A `claimant` has said that it is one. */
  search(server: ServerWatch, pane: PaneInfo, claimant?: Birth): void {
    const serverBirth = server.inventory?.birth;
    const current = this.trackerIn(server, pane.id);
    if (!serverBirth || pane.dead || (current && !this.yieldsPane(current))) return;
    const launching = this.all().find(({ run }) => !run.pane && this.processes.argv(pane.pid).includes(run.id));
    if (launching) {
      this.place(launching, { serverBirth, id: pane.id }, 0);
      return;
    }
    const record = server.adopts ? this.occupants.discover(server, pane, serverBirth, claimant) : null;
    const key = placeKey(server.mux.socket, { serverBirth, id: pane.id });
    this.unlisted.delete(key);
    if (!record) return;
    if (this.fleet.isFull) {
      this.unlisted.set(key, () => server.paneAt({ serverBirth, id: pane.id }) !== undefined);
      return;
    }
    this.fleet.add(record);
    log("agent found", { agent: record.id, kind: record.kind });
    if (current) current.sight = null;
    const tracker = this.track(record, server);
    this.check(tracker);
    tracker.catchUp();
    this.spool.drain();
  }

  end(tracker: Tracker, how: Pick<End, "at" | "code" | "lost">): void {
    const { record, run } = tracker;
    if (this.trackers.get(record.id) !== tracker) return;
    tracker.hear([]);
    this.untrack(record);
    const deliberate = record.stopped || run.quitting;
    const lost = deliberate ? null : how.lost;
    // The launcher is a shell, and has a signal only as 128 plus its number.
    const signal = how.code !== null && how.code > 128 && how.code <= 192 ? how.code - 128 : null;
    const pendingServer = lost === "server" || deliberate || tracker.outlived ? null : (run.pane?.serverBirth ?? null);
    const processes = how.lost ? [run.worker, run.process].filter((birth) => birth !== null) : [];
    const end = { ...how, lost, signal, pendingServer, pane: run.pane, processes, delegate: run.delegate };
    this.fleet.apply(record, { type: "ended", end });
    log("agent ended", { agent: record.id, state: record.state, code: how.code });
  }

  listed(server: ServerWatch, takenAt: number): void {
    this.servers.remember(server);
    this.spool.drain();
    if (server.status === "running") this.searchSome(server);
    const trackers = this.all().filter((tracker) => tracker.server === server);
    const rounds = Math.ceil(trackers.length / CHECKED_PER_SWEEP);
    for (const [index, tracker] of trackers.entries())
      this.reconcile(tracker, takenAt, index % rounds === server.listings % rounds);
    if (server.status !== "unavailable") this.judgeRecentEnds(server, this.wallTime(takenAt));
    this.emit("listed");
  }

  paceOf(server: ServerWatch, pane: string): number {
    return this.trackerIn(server, pane)?.pace() ?? SEARCH_PACE_MS;
  }

  repeats(server: ServerWatch, pane: string): boolean {
    return !!this.trackerIn(server, pane)?.repeats(this.processes);
  }

  /** Styles tell a draft from a placeholder, and which button of a dialog is selected. */
  needs(server: ServerWatch, pane: string): "nothing" | "text" | "styles" {
    const tracker = this.trackerIn(server, pane);
    return !tracker ? "nothing" : tracker.wantsStyles || tracker.record.state === "blocked" ? "styles" : "text";
  }

  looked(server: ServerWatch, pane: string, capture: Capture | null): boolean {
    try {
      const tracker = this.trackerIn(server, pane);
      const info = server.inventory?.panes.get(pane);
      if (!tracker && info) this.search(server, info);
      if (capture && tracker?.skim(capture)) return true;
      // The tracker was made during this very look, or the look was cut off. Its pane may never draw again.
      const missed = !capture && server.status === "running";
      if (missed) tracker?.lookSoon(this.clock.now() + SEARCH_PACE_MS);
      if (!tracker || missed || !this.check(tracker)) return false;
      const changed = tracker.update(capture);
      if (!tracker.foreground && info) this.search(server, info);
      else this.continueEarlier(tracker);
      return changed;
    } catch (error) {
      logFault("a look failed", error);
      return false;
    }
  }

  awaitsGlance(server: ServerWatch): boolean {
    return this.all().some((tracker) => tracker.server === server && tracker.record.state === "done");
  }

  close(): void {
    this.spool.close();
    for (const server of this.servers.all()) server.close();
    for (const tracker of this.all()) tracker.close();
  }

  /** An agent that its user has suspended lets another have the pane: a new one, or one suspended before it. */
  private yieldsPane(current: Tracker): boolean {
    const { foreground, run, server } = current;
    if (foreground || run.launched || !run.pane) return false;
    const back = this.sharing(current).find((other) => this.check(other) && other.foreground);
    if (!back) return true;
    current.sight = null;
    this.byPlace.set(placeKey(server.mux.socket, run.pane), back);
    back.lookSoon();
    return false;
  }

  private sharing(tracker: Tracker): Tracker[] {
    const keyOf = ({ record, run }: Tracker): string | null => run.pane && placeKey(record.socket, run.pane);
    return this.all().filter((other) => other !== tracker && keyOf(other) === keyOf(tracker));
  }

  /** An agent just found in the conversation of one that has ended is that agent, resumed by hand. */
  private continueEarlier({ record, run, server }: Tracker): void {
    const { session, kind, registration } = record;
    if (run.launched || !session || registration || this.clock.now() > record.createdAt + RECOGNISED_WITHIN_MS) return;
    const earlier = this.fleet
      .all()
      .find(
        (other) =>
          (other.end || (other.sleep && !other.run)) && other.kind === kind && other.session?.id === session.id,
      );
    if (!earlier) return;
    this.untrack(record);
    this.fleet.remove(record);
    this.track(earlier, server, run).lookSoon();
    this.fleet.apply(earlier, { type: "resumed-by-hand", found: record, now: this.clock.now() });
  }

  /** A program can start without drawing, so quiet panes take turns; and a launch cut short by a crash finds its pane. */
  private searchSome(server: ServerWatch): void {
    const vacant = [...(server.inventory?.panes.values() ?? [])].filter(({ id }) => !this.trackerIn(server, id));
    const rounds = this.all().some(({ run }) => !run.pane) ? 1 : Math.ceil(vacant.length / SEARCHED_PER_SWEEP);
    const round = server.listings % rounds;
    for (const pane of vacant.filter((_, index) => index % rounds === round)) this.search(server, pane);
  }

  private reconcile(tracker: Tracker, takenAt: number, itsTurn: boolean): void {
    const { server, record, run } = tracker;
    tracker.followClock();
    if (server.status === "unavailable") {
      // The tracker is about to forget it, and there may never be another.
      tracker.saveScreen();
      // A server's silence says nothing of its agents. Its end and theirs do.
      if (run.process && !tracker.closing && server.hasDied() && !this.check(tracker))
        this.end(tracker, { at: this.clock.now(), code: null, lost: "server" });
      else if (tracker.goneAt === null) tracker.update(null);
      return;
    }
    if (takenAt < tracker.placedAt || tracker.closing) return;
    const pane = server.paneAt(run.pane) ?? this.followMove(tracker);
    if (!pane) {
      tracker.saveScreen();
      const lost = run.pane?.serverBirth === server.inventory?.birth ? "pane" : "server";
      this.end(tracker, { at: this.clock.now(), code: null, lost });
      return;
    }
    const [workspace, tab] = [pane.workspaces[0].name, pane.tabName];
    if (workspace !== record.workspace || tab !== record.tab) tracker.apply({ type: "moved", workspace, tab });
    // A launched agent's end is announced by its launcher. Any other, or one inside it, can die without a sound.
    const unannounced = !run.launched || record.kind !== record.recipe.kind;
    if ((unannounced && itsTurn) || pane.dead || tracker.goneAt !== null) this.check(tracker);
    if (tracker.goneAt === null) tracker.relisted();
    else this.endGone(tracker, tracker.goneAt, pane, this.wallTime(takenAt));
  }

  private wallTime(monotonic: number): number {
    return Math.floor(this.clock.now() - (this.clock.monotonic() - monotonic));
  }

  /** Herdr gives a pane a new id in another workspace, and can hand its panes, running, to a new server. */
  private followMove(tracker: Tracker): PaneInfo | undefined {
    const { run, record, server } = tracker;
    if (!server.inventory) return undefined;
    const pane = paneAbove(this.processes, run.process, server.inventory.panes.values());
    if (!pane) return undefined;
    const left = run.pane && placeKey(record.socket, run.pane);
    if (left && this.byPlace.get(left) === tracker) this.byPlace.delete(left);
    this.place(tracker, { serverBirth: server.inventory.birth, id: pane.id }, tracker.placedAt);
    this.fleet.refresh(record);
    tracker.lookSoon();
    return pane;
  }

  /** Its process has gone, and its pane was still listed. */
  private endGone(tracker: Tracker, goneAt: number, pane: PaneInfo, takenAt: number): void {
    const { run, server } = tracker;
    // tmux closes a pane just after its first process ends.
    const paneMayClose = run.process?.pid === pane.pid && !pane.dead;
    const decidedAt = goneAt + (run.launched || paneMayClose ? STATUS_WAIT_MS : 0);
    if (takenAt > decidedAt)
      void tracker.readLastScreen().then(() => this.end(tracker, { at: goneAt, code: null, lost: null }));
    else setTimeout(() => void server.refresh(), Math.min(decidedAt - takenAt + 1, 200)).unref();
  }

  private judgeRecentEnds(server: ServerWatch, takenAt: number): void {
    for (const record of this.fleet.all()) {
      const { end } = record;
      if (!end?.pendingServer || record.socket !== server.mux.socket) continue;
      // An end that lies ahead came before the clock was set back.
      const sinceMs = end.at > this.clock.now() + SHUTDOWN_MS ? SHUTDOWN_MS : takenAt - end.at;
      const died = end.pendingServer !== server.inventory?.birth;
      if (sinceMs < (died ? 0 : SHUTDOWN_MS)) continue;
      const lost = died ? "server" : end.lost;
      this.fleet.apply(record, { type: "ended", end: { ...end, lost, pendingServer: null } });
    }
  }

  private untrack(record: AgentRecord): void {
    const tracker = this.trackers.get(record.id);
    tracker?.close();
    this.trackers.delete(record.id);
    const key = tracker?.run.pane && placeKey(record.socket, tracker.run.pane);
    if (!key || this.byPlace.get(key) !== tracker) return;
    const [heir] = this.sharing(tracker);
    if (heir) this.byPlace.set(key, heir);
    else this.byPlace.delete(key);
  }
}
