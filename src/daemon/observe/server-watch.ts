import type { PaneRef } from "../../model/agent.ts";
import { messageOf, RadarError } from "../../model/errors.ts";
import type { Birth } from "../../model/process.ts";
import type { Capture, ClientInfo, Inventory, Multiplexer, PaneInfo, WorkspaceInfo } from "../../mux/multiplexer.ts";
import type { Server } from "../../protocol/views.ts";
import { type Clock, Debouncer } from "../../system/clock.ts";
import type { Platform } from "../../system/processes/platform.ts";
import { living } from "../../system/processes/source.ts";
import { logFault } from "../log.ts";
import { type Looker, PaneSampler } from "./pane-sampler.ts";

export interface ServerListener {
  /** The server was listed, or found absent or unavailable. The listing began at `takenAt`, by the monotonic clock. */
  listed(server: ServerWatch, takenAt: number): void;
  paceOf(server: ServerWatch, pane: string): number;
  repeats(server: ServerWatch, pane: string): boolean;
  needs(server: ServerWatch, pane: string): "nothing" | "text" | "styles";
  /** Returns whether the screen had changed. `capture` is null if none was needed, or none could be had. */
  looked(server: ServerWatch, pane: string, capture: Capture | null): boolean;
  /** Whether a glance at one of its panes would clear something unseen. */
  awaitsGlance(server: ServerWatch): boolean;
}

const SWEEP_MS = 2000;
/** Listing costs by the pane, so a large server of Radar's own, which announces most changes, is listed less often. */
const ownSweepMs = (panes: number): number => Math.max(SWEEP_MS, Math.min(panes * 80, 4000), panes * 40);
/** A large server of the user's is listed as seldom as still shows an agent in a new window within 3 s. */
const LARGE_GUEST = { panes: 100, sweepMs: 2700 };
const POLL_MS = 300;
const GLANCE_MS = 700;
const NOTICE_DELAY_MS = 5;
const CLOCK_SLACK_MS = 20;

/** Keeps up with one multiplexer server. A slow or broken one delays no other. */
export class ServerWatch {
  /** Agents that Radar did not launch are shown too. */
  adopts: boolean;
  /** The last good one, kept while the server is unavailable. */
  inventory: Inventory | null = null;
  status: Server["status"] = "absent";
  problem: string | null = null;
  process: Birth | null;
  clients: ClientInfo[] = [];
  listings = 0;
  /** When this life of the server began, near enough to order it with anything that happened in it. */
  startedAt = 0;
  private readonly sampler: PaneSampler;
  private running: Promise<void> = Promise.resolve();
  private queued: Promise<void> | null = null;
  private looking: Promise<unknown> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private closed = false;
  private readonly clock: Clock;

  constructor(
    readonly mux: Multiplexer,
    lastProcess: Birth | null,
    private readonly listener: ServerListener,
    private readonly platform: Platform,
  ) {
    this.clock = platform.clock;
    this.adopts = mux.own;
    this.process = lastProcess;
    const looker: Looker = {
      paceOf: (pane) => listener.paceOf(this, pane),
      repeats: (pane) => listener.repeats(this, pane),
      look: (panes) => this.look(panes),
    };
    this.sampler = new PaneSampler(looker, platform.watchesTerminals, this.clock);
    const notice = new Debouncer(platform.clock, NOTICE_DELAY_MS, () => void this.refresh());
    mux.onChange = () => notice.soon();
  }

  view(): Server {
    const { mux, status, problem, inventory } = this;
    const { name, socket, own } = mux;
    return { name, socket, own, status, problem, pid: inventory?.pid || null, version: inventory?.version ?? null };
  }

  /** Refuses if the last listing failed, so that nothing acts on what is only remembered. */
  checkAvailable(): void {
    if (this.status === "unavailable") throw new RadarError("server_unavailable", this.problem ?? "");
  }

  /** It cannot be read, and that is because its process has ended. */
  hasDied(): boolean {
    return this.status === "unavailable" && !!this.process && !living(this.platform.processes, this.process);
  }

  paneAt(pane: PaneRef | null | undefined): PaneInfo | undefined {
    return pane && pane.serverBirth === this.inventory?.birth ? this.inventory.panes.get(pane.id) : undefined;
  }

  workspaces(): WorkspaceInfo[] {
    const all = [...(this.inventory?.panes.values() ?? [])].flatMap((pane) => pane.workspaces);
    return [...new Map(all.map((workspace) => [workspace.id, workspace])).values()];
  }

  isWatched(pane: string): boolean {
    return this.clients.some((client) => client.focused && client.pane === pane);
  }

  want(pane: string, at: number): void {
    this.sampler.want(pane, at);
  }

  /** Resolves after a listing that began after this call. */
  refresh(): Promise<void> {
    this.queued ??= this.running.then(() => {
      this.queued = null;
      this.running = this.list().catch((error) => logFault("listing failed", error));
      return this.running;
    });
    return this.queued;
  }

  /** Reads these panes, and returns those that had changed. In turn, so that no old screen overtakes a newer one. */
  look(panes: readonly string[]): Promise<Set<string>> {
    const result = this.looking.then(() => this.capture(panes));
    this.looking = result.catch(() => {});
    return result;
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
    this.sampler.follow(new Map());
    this.mux.close();
  }

  private async capture(panes: readonly string[]): Promise<Set<string>> {
    const needs = panes.map((pane) => this.listener.needs(this, pane));
    const wanted = panes.filter((_, index) => needs[index] !== "nothing");
    const look = wanted.length > 0 ? await this.mux.look(wanted, needs.includes("styles")).catch(() => null) : null;
    const current = look?.birth === this.inventory?.birth ? look : null;
    if (current) this.clients = current.clients;
    // A pane that cannot be read has usually gone. The listing says so, and the agent is not shown as unknown first.
    if ((current?.captures.size ?? 0) < wanted.length) await this.refresh();
    return new Set(panes.filter((pane) => this.listener.looked(this, pane, current?.captures.get(pane) ?? null)));
  }

  private async list(): Promise<void> {
    if (this.closed) return;
    clearTimeout(this.timer);
    const takenAt = this.clock.monotonic();
    let found: Inventory | null | Error = await this.mux.inventory().catch((error: Error) => error);
    // A server that has just died fails the first try, and is plainly absent at the second.
    if (found instanceof Error && this.clock.monotonic() - takenAt < 1000)
      found = await this.mux.inventory().catch((error: Error) => error);
    if (this.closed) return;
    try {
      this.take(found);
      this.listings++;
      this.listener.listed(this, takenAt);
    } finally {
      this.timer = setTimeout(() => void this.refresh(), this.nextSweepMs());
    }
  }

  private take(found: Inventory | null | Error): void {
    const { processes } = this.platform;
    // While its process lives, so do its agents, whatever has become of its socket.
    const orphaned = found === null && living(processes, this.process);
    if (found instanceof Error || orphaned) {
      const unreachable = `Its process (pid ${this.process?.pid}) runs, but its socket is gone. tmux binds it again on: kill -USR1 ${this.process?.pid}`;
      Object.assign(this, { status: "unavailable", problem: found ? messageOf(found) : unreachable, clients: [] });
      return;
    }
    const sameLife = found !== null && found.birth === this.inventory?.birth;
    // Every pane is read afresh: its id may be an old one reused, or it drew while it could not be read.
    if (!sameLife || this.status !== "running") this.sampler.follow(new Map());
    if (found && (!sameLife || found.pid !== this.inventory?.pid)) {
      const info = found.pid ? processes.info(found.pid) : null;
      Object.assign(this, { process: info?.birth ?? null, startedAt: (info?.startedAt ?? 0) - CLOCK_SLACK_MS });
    }
    this.inventory = found;
    this.status = found ? "running" : "absent";
    this.problem = found ? null : this.mux.absence();
    this.clients = found?.clients ?? [];
    if (found) this.sampler.follow(found.panes);
  }

  private nextSweepMs(): number {
    const panes = this.inventory?.panes.size ?? 0;
    if (this.status === "unavailable") return GLANCE_MS;
    if (panes > 0 && !this.platform.watchesTerminals) return POLL_MS + panes;
    if (this.mux.own) return ownSweepMs(panes);
    // A guest hears nothing when its user turns to a pane.
    if (this.clients.length > 0 && this.listener.awaitsGlance(this)) return GLANCE_MS;
    return panes > LARGE_GUEST.panes ? LARGE_GUEST.sweepMs : SWEEP_MS;
  }
}

export interface PaneTarget {
  server: ServerWatch;
  ref: PaneRef;
  info: PaneInfo;
}

export function panesOf(server: ServerWatch): PaneTarget[] {
  const { birth: serverBirth = "", panes = [] } = server.inventory ?? {};
  return [...panes.values()].map((info) => ({ server, info, ref: { serverBirth, id: info.id } }));
}
