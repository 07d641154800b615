// One host: keeps a link to it, and says how far its rows can be trusted.

import { EventEmitter } from "node:events";
import { hostname } from "node:os";
import { log } from "../../../daemon/log.ts";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import type { Agent } from "../../../protocol/views.ts";
import type { Clock } from "../../../system/clock.ts";
import { until } from "../../../system/until.ts";
import { SHARED_SECTIONS, type SharedSections } from "../model/bridge.ts";
import { judgePulse, mayHurry, retryMs } from "../model/pace.ts";
import { type Route, unstarted } from "../model/transport.ts";
import type { Host, HostProblem } from "../protocol.ts";
import { Link, type News } from "./link.ts";
import type { Mirror } from "./mirror.ts";

export interface HostRecord extends Route, Pick<Host, "identity" | "home" | "version"> {
  variables: Record<string, string>;
}

interface MachineContext {
  /** That of this daemon, by which it knows itself at the far end. */
  stateDir: string;
  clock: Clock;
  /** Its standing has changed, and perhaps its rows. */
  onChange(): void;
  onAttention(agent: Agent): void;
  onCaughtUp(missed: Agent[]): void;
  onSections(sections: SharedSections): void;
}

/** A link that has lasted this long was not one more failure in a row. */
const STEADY_MS = 10_000;

export class Machine {
  link: Link | null = null;
  /** Null while it is current, and during the first try. */
  problem: HostProblem | null = null;
  closed = false;
  /** Its daemon's snapshot has come over this link. */
  private following = false;
  private slow = false;
  private older = false;
  readonly clock: Clock;
  private since: number;
  private failures = 0;
  private failedAt = 0;
  private retry: NodeJS.Timeout | undefined;
  private readonly waiters = new EventEmitter().setMaxListeners(0);

  constructor(
    readonly record: HostRecord,
    readonly mirror: Mirror,
    private readonly context: MachineContext,
  ) {
    this.clock = context.clock;
    this.since = this.clock.now();
  }

  get name(): string {
    return this.record.name;
  }

  get isCurrent(): boolean {
    return this.following && !this.slow;
  }

  /** Commands can be run there, whether or not its daemon is up. */
  get isLinked(): boolean {
    return !!this.link?.greeting && !this.slow;
  }

  get isTrying(): boolean {
    return this.link !== null && !this.link.settled;
  }

  view(): Host {
    const { name, destination, command, identity, home, version } = this.record;
    const { problem, mirror } = this;
    const away = !problem ? "connecting" : mirror.everFilled ? "stale" : "unavailable";
    const [status, since] = [this.isCurrent ? "current" : away, new Date(this.since).toISOString()] as const;
    return {
      name,
      destination,
      command,
      status,
      since,
      problem,
      identity,
      home,
      version,
      agents: mirror.size,
      ...(this.older && { older: true }),
    };
  }

  /** Drops any link, and makes another. `start`: a person asked, so a daemon that was stopped there is started. */
  connect(start = false): void {
    clearTimeout(this.retry);
    if (this.isCurrent) this.since = this.clock.now();
    this.following = false;
    this.slow = false;
    this.link?.end();
    try {
      this.link = new Link(this.record, this.record.variables, this.clock.now(), {
        onNews: (news) => this.hear(news, start),
        onHeard: () => this.setSlow(false),
        onEnd: (why) => this.fail(why),
      });
      this.changed();
    } catch (error) {
      // Node throws some failures to start, and reports the others later.
      this.fail(unstarted(this.record, codeOf(error) ?? messageOf(error)));
    }
  }

  /** Whatever was true of the network before is no guide now. */
  wake(): void {
    this.failures = 0;
    this.connect();
  }

  hurry(): void {
    if (!this.link && !this.closed && mayHurry(this.clock.now() - this.failedAt, this.problem?.code ?? ""))
      this.connect();
  }

  tick(now: number): void {
    const { link, name } = this;
    if (!link) return;
    const { health, ping } = judgePulse(link, now);
    if (health === "dead") {
      const way = link.settled ? "Reconnecting." : "Check the network, and that its login shell asks nothing.";
      return void link.end(new RadarError("host_silent", `${name} does not answer. ${way}`));
    }
    if (health === "slow") this.setSlow(true);
    if (ping) link.ping(now);
  }

  /** Resolves once `holds` is true, or `signal` has aborted, or the host has been removed. */
  until(holds: () => boolean, signal: AbortSignal, withinMs?: number): Promise<void> {
    return until(this.waiters, () => holds() || this.closed, signal, withinMs);
  }

  close(): void {
    this.closed = true;
    this.following = false;
    clearTimeout(this.retry);
    this.link?.end();
    this.link = null;
    this.waiters.emit("changed");
  }

  private hear(news: News, start: boolean): void {
    const { link, mirror, name } = this;
    if (!link) return;
    switch (news.type) {
      case "radar-bridge":
        Object.assign(this.record, {
          identity: `${news.user}@${news.hostname}`,
          home: news.home,
          version: news.version,
        });
        this.older = SHARED_SECTIONS.some((section) => !news.shares?.includes(section));
        link.send({ type: "follow", start });
        return void this.changed();
      case "snapshot": {
        if (
          news.pid === process.pid &&
          link.greeting?.hostname === hostname() &&
          news.state_dir === this.context.stateDir
        )
          return void link.end(
            new RadarError("host_is_local", `${name} is this same Radar, whose agents are already listed.`),
          );
        if (!this.following) log("host is current", { host: name });
        if (!this.following) this.since = this.clock.now();
        Object.assign(this, { following: true, slow: false, problem: null });
        link.settled = true;
        const missed = mirror.replace(news.agents);
        this.changed();
        return void this.context.onCaughtUp(missed);
      }
      case "changes": {
        const { size } = mirror;
        mirror.change(news.changed, news.removed);
        return void (mirror.size === size || this.context.onChange());
      }
      case "attention": {
        const agent = mirror.announce(news.id);
        return void (agent && this.context.onAttention(agent));
      }
      case "sections":
        return void this.context.onSections(news.sections);
      case "down": {
        const { code, message } = news.problem;
        const stopped = `The daemon on ${name} was stopped. Start it with "radar daemon start --host ${name}".`;
        link.settled = true;
        return void this.setAway({ code, message: code === "daemon_stopped" ? stopped : `On ${name}: ${message}` });
      }
    }
  }

  private setSlow(slow: boolean): void {
    if (slow === this.slow) return;
    this.slow = slow;
    if (this.following) {
      this.since = this.clock.now();
      this.problem = slow ? { code: "host_slow", message: `${this.name} is slow to answer.` } : null;
    }
    this.changed();
  }

  private setAway(problem: HostProblem): void {
    if (problem.code !== this.problem?.code) log("host is away", { host: this.name, code: problem.code });
    if (this.isCurrent) this.since = this.clock.now();
    this.following = false;
    this.problem = problem;
    this.changed();
  }

  private fail({ code, message }: RadarError): void {
    this.failedAt = this.clock.now();
    const steady = this.link?.settled && this.failedAt - this.link.openedAt > STEADY_MS;
    this.failures = steady ? 1 : this.failures + 1;
    this.link = null;
    this.retry = setTimeout(() => this.connect(), retryMs(this.failures, code));
    this.setAway({ code, message });
  }

  private changed(): void {
    this.mirror.setStale(!this.isCurrent);
    this.context.onChange();
    this.waiters.emit("changed");
  }
}
