// Gives each registration its row: the agent that Radar itself sees in its pane, or an unresolved row of its own.

import { resumeOf } from "../../../agents/kinds.ts";
import { isShell } from "../../../agents/recognise.ts";
import { handle, locationOf } from "../../../daemon/fleet/handles.ts";
import { foregroundOf } from "../../../daemon/observe/locate.ts";
import { type PaneTarget, panesOf } from "../../../daemon/observe/server-watch.ts";
import type { TrackedAgent } from "../../../daemon/observe/tracker.ts";
import type { Services } from "../../../daemon/services.ts";
import { type AgentRecord, newRecord } from "../../../model/agent.ts";
import { freeName, hasDefaultName } from "../../../model/names.ts";
import { advance } from "../../../model/observation/observation.ts";
import { type Birth, sameBirth } from "../../../model/process.ts";
import { Debouncer } from "../../../system/clock.ts";
import { freshness } from "../model/channels.ts";
import { derivePublication } from "../model/derive.ts";
import { birthOf, judgeJoins } from "../model/join.ts";
import { type Claim, OWN_SOURCE, type Registration } from "../model/types.ts";
import type { Registry } from "./registry.ts";
import { verify } from "./wire-views.ts";

interface Standing {
  /** The pane that it names, in the life of the server in which it registered. */
  pane: PaneTarget | undefined;
  tracker: TrackedAgent | null;
  problem: string | null;
  /** Its own row, while it is unresolved and shown. */
  row: AgentRecord | null;
  wasJoined: boolean;
}

/** One that has never published is kept at hand this long. */
const NEW_FOR_MS = 60_000;

export function sessionOf({ channels, session }: Registration): string | null {
  return channels.context?.snapshot ? channels.context.snapshot.value.session : (session ?? null);
}

export class RegistrationMatcher {
  private readonly standings = new Map<string, Standing>();
  private readonly retained = new WeakSet<AgentRecord>();
  /** After a listing. Many in one turn of the event loop cost one pass. */
  readonly rematch: Debouncer;

  constructor(
    private readonly services: Services,
    private readonly registry: Registry,
  ) {
    this.rematch = new Debouncer(services.clock, 0, () => {
      this.rejoin(registry.all());
      this.markRetained();
    });
    registry.onChange = (registration) => {
      if (!this.standings.has(registration.agent_id)) this.rejoin([registration]);
      else this.apply(registration);
    };
  }

  /** Why a row's registration is unresolved; null for any other row. */
  problemOf(record: AgentRecord): string | null {
    const standing = this.standings.get(record.id);
    return standing?.row === record ? standing.problem : null;
  }

  isRetained(record: AgentRecord): boolean {
    return this.retained.has(record) && record.end !== null;
  }

  /** Joined or not, a registration protects the pane that it names. */
  naming(panes: readonly PaneTarget[]): Registration[] {
    this.rejoin(this.registry.all());
    return this.registry.all().filter((registration) => {
      const named = this.paneOf(registration);
      return (
        registration.source !== OWN_SOURCE &&
        panes.some(({ server, ref }) => named?.server === server && named.ref.id === ref.id)
      );
    });
  }

  holds(pane: Pick<PaneTarget, "server" | "info">, claim: Claim): boolean {
    return this.holdersOf(pane).some((holder) => sameBirth(holder, birthOf(claim)));
  }

  paneOf({ agent_id }: Registration): PaneTarget | undefined {
    return this.standings.get(agent_id)?.pane;
  }

  rejoin(changed: readonly Registration[]): void {
    const handles = new Set(changed.flatMap(({ location }) => location?.pane ?? []));
    const servers = handles.size > 0 ? this.services.observer.servers.all() : [];
    const panes = new Map(servers.flatMap(panesOf).map((pane) => [handle(pane.server.mux, pane.ref.id), pane]));
    const byPane = new Map<PaneTarget, Registration[]>();
    const rivals =
      handles.size > 0 ? this.registry.all().filter(({ location }) => handles.has(location?.pane ?? "")) : [];
    for (const registration of new Set([...changed, ...rivals])) {
      const pane = panes.get(registration.location?.pane ?? "");
      const problem = registration.location?.pane ? "its pane is not there" : "it reported no pane";
      // A server that started later gave that pane id to another.
      if (pane && registration.registeredAt >= pane.server.startedAt)
        byPane.set(pane, [...(byPane.get(pane) ?? []), registration]);
      else this.setStanding(registration, undefined, null, problem);
    }
    for (const [pane, registrations] of byPane) this.joinPane(pane, registrations);
  }

  private joinPane(pane: PaneTarget, naming: Registration[]): void {
    const { observer } = this.services;
    const givesWay = ({ source, process }: Registration): boolean =>
      source === OWN_SOURCE && naming.some((other) => other.source !== source && other.process?.pid === process?.pid);
    for (const own of naming.filter(givesWay))
      this.setStanding(own, pane, null, "another publisher speaks for its agent");
    const registrations = naming.filter((registration) => !givesWay(registration));
    const { server, info } = pane;
    const location = locationOf(server.mux, info);
    const workspaces = info.workspaces.map(({ id }) => handle(server.mux, id));
    const problems = judgeJoins(registrations, { location, workspaces, holders: this.holdersOf(pane) });
    const claim = registrations[problems.indexOf(null)]?.process;
    if (claim) observer.search(server, info, birthOf(claim));
    const tracker = observer.trackerIn(server, info.id) ?? null;
    for (const [index, registration] of registrations.entries()) {
      const problem = problems[index] ?? (tracker ? null : "its server is not adopted");
      this.setStanding(registration, pane, problem === null ? tracker : null, problem);
    }
  }

  /** Where Radar knows the agent, its children do not count: they inherit its pane and its terminal. */
  private holdersOf({ server, info }: Pick<PaneTarget, "server" | "info">): Birth[] {
    const { observer } = this.services;
    const tracker = observer.trackerIn(server, info.id);
    if (tracker && tracker.goneAt !== null) return [];
    if (!tracker?.run.worker) return foregroundOf(observer.processes, info.pid).map(({ birth }) => birth);
    return tracker.foreground ? [tracker.run.worker, tracker.run.process].filter((birth) => birth !== null) : [];
  }

  private setStanding(
    registration: Registration,
    pane: PaneTarget | undefined,
    tracker: TrackedAgent | null,
    problem: string | null,
  ): void {
    const { agent_id, label } = registration;
    const before = this.standings.get(agent_id);
    const standing = { pane, tracker, problem, row: before?.row ?? null, wasJoined: !!tracker || !!before?.wasJoined };
    this.standings.set(agent_id, standing);
    const left = before?.tracker !== tracker ? before?.tracker : null;
    // An agent that is ending keeps its registration, as the record of what it last said. Its end may be news here.
    if (
      left?.record.registration === agent_id &&
      left.record.run === left.run &&
      this.services.observer.isAlive(left.record)
    ) {
      this.services.fleet.apply(left.record, { type: "registered", registration: null });
      left.publish(null);
    }
    if (tracker && before?.tracker !== tracker) {
      this.dropRow(standing);
      const { record } = tracker;
      const isDefaultName = hasDefaultName(record) && (record.recipe.byHand || record.recipe.spawned);
      const name = label && isDefaultName ? this.nameFor(label, agent_id) : record.name;
      this.services.fleet.apply(record, { type: "registered", registration: agent_id, name });
    }
    const same = before && before.tracker === tracker && before.problem === problem && !!before.pane === !!pane;
    if (!same || (!tracker && !standing.row)) this.apply(registration);
  }

  /** Brings its row in line with what it has published. */
  private apply(registration: Registration): void {
    const { fleet } = this.services;
    const standing = this.standings.get(registration.agent_id);
    if (!standing) return;
    const now = this.services.clock.now();
    const isOwn = registration.source === OWN_SOURCE;
    const publication = isOwn ? null : derivePublication(registration.channels, now);
    const { tracker } = standing;
    if (tracker && tracker.record.run === tracker.run) {
      const { record } = tracker;
      const id = sessionOf(registration);
      if (id && !isOwn && id !== record.session?.id && resumeOf(record.recipe))
        fleet.apply(record, { type: "session", session: { id, used: false } });
      tracker.publish(publication);
      return;
    }

    const former = fleet
      .all()
      .find((record) => record.registration === registration.agent_id && record !== standing.row);
    if (former) {
      const { end, stopped } = former;
      if (end && !end.lost && !stopped && publication?.derived?.state === "lost")
        fleet.apply(former, { type: "ended", end: { ...end, lost: "owner" } });
      else fleet.refresh(former);
    }
    const leased = Object.values(registration.channels).some((channel) => freshness(channel, now) === "fresh");
    // The last lease of an agent that was restarted or forgotten must not show it alive.
    const over =
      former || (standing.wasJoined && verify(registration, this.services.observer.processes) !== "verified");
    if (
      over ||
      isOwn ||
      !this.isOurs(registration) ||
      !(standing.pane || leased || this.isRunningChild(registration))
    ) {
      this.dropRow(standing);
      if (standing.pane || leased || now < registration.registeredAt + NEW_FOR_MS || this.awaitsListing()) return;
      this.standings.delete(registration.agent_id);
      this.registry.release(registration);
      return;
    }
    standing.row ??= this.makeRow(registration, now);
    const { row, pane } = standing;
    const [observation] = advance(row.observation, { sight: null, foreground: true, watched: false, publication, now });
    fleet.apply(row, { type: "settled", observation, derived: publication?.derived, now });
    const [workspace, tab] = [pane?.info.workspaces[0].name ?? "unplaced", pane?.info.tabName ?? row.name];
    if (workspace !== row.workspace || tab !== row.tab) fleet.apply(row, { type: "moved", workspace, tab });
  }

  /** A server that has not been read yet may hold its pane. */
  private awaitsListing(): boolean {
    return this.services.observer.servers
      .all()
      .some(({ listings, status }) => listings === 0 || status === "unavailable");
  }

  private isOurs({ location }: Registration): boolean {
    const isThere = ({ mux }: PaneTarget["server"]): boolean =>
      location?.backend === mux.backend && (location.instance ?? mux.name) === mux.name;
    return !location || this.services.observer.servers.all().some(isThere);
  }

  private isRunningChild({ spawn }: Registration): boolean {
    const agentId = spawn && this.registry.store.spawnBy("request_id", spawn)?.agentId;
    return !!agentId && !!this.services.fleet.byId(agentId)?.run;
  }

  private makeRow({ agent_id, label, source }: Registration, now: number): AgentRecord {
    const { fleet, observer } = this.services;
    const recipe = { kind: source, program: "", args: [], homeVariables: {}, variableNames: [], byHand: true };
    const name = label ? this.nameFor(label, agent_id) : agent_id;
    const { socket } = this.standings.get(agent_id)?.pane?.server.mux ?? observer.servers.own.mux;
    const row = {
      ...newRecord({ id: agent_id, name, cwd: "", socket, workspace: "", recipe }, now),
      registration: agent_id,
    };
    fleet.addUnstored(row);
    return row;
  }

  private nameFor(label: string, agentId: string): string {
    const { fleet } = this.services;
    const name = freeName(label, () => false);
    return fleet.isTaken(name)
      ? freeName(`${name.slice(0, 48)}-${agentId.slice(0, 4)}`, (other) => fleet.isTaken(other))
      : name;
  }

  private dropRow(standing: Standing): void {
    if (standing.row) this.services.fleet.remove(standing.row);
    standing.row = null;
  }

  /** An ended agent is retained while its pane holds nothing but the shell that it left. */
  private markRetained(): void {
    const { fleet, observer } = this.services;
    const { processes } = observer;
    const ended = fleet.all().filter(({ end }) => end?.pane);
    const latest = new Map(
      ended
        .toSorted((a, b) => a.since - b.since)
        .map((record) => [JSON.stringify([record.socket, record.end?.pane]), record]),
    );
    const candidates = new Set(latest.values());
    for (const record of ended) {
      const server = observer.servers.at(record.socket);
      const pane = candidates.has(record) && !server?.hasDied() ? server?.paneAt(record.end?.pane) : undefined;
      const vacant = !!server && !!pane && !observer.trackerIn(server, pane.id);
      const retained =
        vacant && foregroundOf(processes, pane.pid).every(({ birth }) => isShell(processes.argv(birth.pid)));
      if (retained) this.retained.add(record);
      else this.retained.delete(record);
      if (retained || server?.status === "unavailable" || !server?.listings) fleet.refresh(record);
      else fleet.apply(record, { type: "pane-released" });
    }
  }
}
