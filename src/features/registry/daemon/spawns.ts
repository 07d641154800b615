// Children that the daemon starts for a registered parent, and the edges that say so.

import { randomUUID } from "node:crypto";
import { iso, locationOf } from "../../../daemon/fleet/handles.ts";
import type { Request } from "../../../daemon/operations/operations.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import type { Params, Results } from "../../../protocol/methods.ts";
import { hash } from "../../../system/digest.ts";
import { basicEnvironment, SPAWN_TOKEN_VARIABLE, withoutIdentity } from "../../../system/environment.ts";
import { freshValue, refused } from "../model/channels.ts";
import type { Registration } from "../model/types.ts";
import type { EdgeView } from "../protocol.ts";
import type { RegistrationMatcher } from "./matcher.ts";
import type { Registry } from "./registry.ts";
import type { StoredSpawn } from "./store.ts";

const REQUEST_LIFE_MS = 30_000;

/** Publishers know a reused id as `refused`, and a silent server as `backend_unavailable`. */
function rethrowForPublishers(error: unknown): never {
  if (codeOf(error) === "server_unresponsive") throw new RadarError("backend_unavailable", messageOf(error));
  throw codeOf(error) === "request_id_reused" ? refused(messageOf(error)) : error;
}

export class Spawns {
  private readonly noted = new WeakSet<object>();

  constructor(
    private readonly services: Services,
    private readonly registry: Registry,
    private readonly matcher: RegistrationMatcher,
  ) {
    services.fleet.follow((record) => this.noteExit(record));
  }

  find(requestId: string): StoredSpawn {
    const spawn = this.registry.store.spawnBy("request_id", requestId);
    if (spawn) return spawn;
    throw new RadarError("not_found", `There is no spawn ${requestId}.`);
  }

  view({ edge, agentId, closed }: StoredSpawn): EdgeView {
    const { fleet, observer } = this.services;
    const child = fleet.byId(agentId ?? "");
    const unreadable = observer.servers.at(child?.socket ?? "")?.status === "unavailable";
    // Radar closes the pane of a child that exits. Its edge stands until the parent closes it too.
    const accounted = !edge.location || child?.run || (edge.exit_observation.state === "exited" && !closed);
    const state = !accounted ? "unresolved" : edge.bound ? "bound" : "unbound";
    return { ...edge, state, ...(edge.location && { freshness: unreadable ? "stale" : "fresh" }) };
  }

  async create(call: Request, params: Params<"spawn.create">): Promise<Results["spawn.create"]> {
    const { operations, observer } = this.services;
    try {
      if (!operations.earlier(call)) {
        await observer.servers.own.refresh();
        this.checkParent(params.request);
      }
      await operations.run(call, { name: params.request.parent, agentId: null }, () => this.start(call.id, params));
    } catch (error) {
      // Once there is a record, that is the answer, whatever became of the child.
      if (codeOf(error) === "request_id_reused" || !this.registry.store.spawnBy("request_id", call.id))
        rethrowForPublishers(error);
    }
    const spawn = this.find(call.id);
    return { request: spawn.request, spawn: this.view(spawn) };
  }

  /** Checks a child's token, and returns the id of its spawn. */
  claim(token: string): string {
    const spawn = this.registry.store.spawnBy("token", hash(token));
    if (!spawn || spawn.edge.bound || spawn.closed) throw refused("That spawn token is unknown, or has been used.");
    return spawn.edge.request_id;
  }

  bind({ spawn: id, source, incarnation, agent_id }: Registration): void {
    if (id === undefined || this.find(id).edge.bound) return;
    this.update(id, "spawn.bound", ({ edge }) =>
      Object.assign(edge, { bound: { source, incarnation, agent_id, bound_at: iso(this.services.clock.now()) } }),
    );
  }

  async close(call: Request, params: Params<"spawn.close">): Promise<Results["spawn.close"]> {
    const { operations, lanes } = this.services;
    const { spawn_request_id: id } = params;
    try {
      this.find(id);
      return await operations.run(call, { name: id, agentId: null }, () =>
        lanes.run(`spawn ${id}`, () => this.end(params)),
      );
    } catch (error) {
      if (["server_unresponsive", "stop_failed"].includes(codeOf(error) ?? ""))
        throw new RadarError("outcome_unknown", messageOf(error));
      return rethrowForPublishers(error);
    }
  }

  private checkParent({ parent, parent_session_id, env }: Params<"spawn.create">["request"]): void {
    if (env && SPAWN_TOKEN_VARIABLE in env)
      throw new RadarError("bad_params", `${SPAWN_TOKEN_VARIABLE} is the daemon's to set.`);
    const { location, channels } = this.registry.find(parent);
    if (!location?.pane) throw refused("The parent names no pane.");
    if (freshValue(channels.context, this.services.clock.now())?.session !== parent_session_id)
      throw refused("The parent has no fresh context with that session.");
  }

  /** Recorded as unknown first, which is the truth if the daemon dies in between. */
  private async start(id: string, { request, requester }: Params<"spawn.create">): Promise<object> {
    const { registry, matcher } = this;
    const { env, argv = [], ...shown } = request;
    const [token, now] = [randomUUID(), this.services.clock.now()];
    const { parent, parent_session_id } = request;
    registry.store.saveSpawn({
      edge: {
        version: 2,
        request_id: id,
        parent,
        parent_session_id,
        created: "unknown",
        launched: "unknown",
        exit_observation: { state: "unknown" },
        recorded_at: iso(now),
      },
      request: {
        id,
        method: "spawn.create",
        requester,
        params: { request: shown },
        requested_at: iso(now),
        expires_at: iso(now + REQUEST_LIFE_MS),
        state: "started",
        effects: [],
      },
      token: hash(token),
      agentId: null,
      closed: false,
    });
    const finish = (outcome: "completed" | "refused" | "unknown", more: (spawn: StoredSpawn) => void): void =>
      this.update(id, "spawn.recorded", (spawn) => {
        Object.assign(spawn.edge, { created: outcome, launched: outcome });
        Object.assign(spawn.request, { state: "completed", outcome, completed_at: iso(this.services.clock.now()) });
        more(spawn);
      });

    try {
      matcher.rejoin([registry.find(parent)]);
      const beside = matcher.paneOf(registry.find(parent));
      if (!beside) throw new RadarError("pane_gone", "The parent's pane is not there.");
      const variables = {
        ...basicEnvironment(process.env),
        ...withoutIdentity(env ?? {}),
        [SPAWN_TOKEN_VARIABLE]: token,
      };
      const child = await this.services.launches.spawn(
        beside,
        [request.executable, ...argv],
        request.cwd,
        variables,
        ({ id: agentId }) => this.update(id, null, (spawn) => Object.assign(spawn, { agentId })),
      );
      const pane = { ...beside.info, id: (child.run?.pane ?? child.end?.pane)?.id ?? "" };
      const location = locationOf(beside.server.mux, pane);
      finish("completed", (spawn) => {
        spawn.edge.location = location;
        Object.assign(spawn.request, { effects: ["create", "launch"], created: { kind: "pane", id: location.pane } });
      });
      return {};
    } catch (error) {
      const certain = error instanceof RadarError && error.code !== "server_unresponsive";
      finish(certain ? "refused" : "unknown", (spawn) =>
        Object.assign(spawn.request, { category: certain ? "backend_refused" : undefined, message: messageOf(error) }),
      );
      throw error;
    }
  }

  private async end({
    spawn_request_id: id,
    source,
    incarnation,
    intent,
  }: Params<"spawn.close">): Promise<Results["spawn.close"]> {
    const { fleet, observer } = this.services;
    const { registry, matcher } = this;
    const { edge, agentId } = this.find(id);
    const { bound, location } = edge;
    if (bound?.source !== source || bound.incarnation !== incarnation || !location)
      throw refused("That spawn is not bound to this child.");
    const registration = registry.find(bound.agent_id);
    if (!registration.process) throw refused("The child claimed no process.");
    const child = fleet.byId(agentId ?? "");
    const tracker = child && observer.trackerOf(child);
    await tracker?.server.refresh();
    if (child && tracker && !observer.isAlive(child))
      await fleet.until(child, () => child.end, AbortSignal.timeout(REQUEST_LIFE_MS));

    const pane = tracker?.server.paneAt(child?.run?.pane);
    if (child && tracker && pane) {
      const now = locationOf(tracker.server.mux, pane);
      if (now.tab !== location.tab || now.workspace !== location.workspace)
        throw refused("The child's pane has been moved.");
      if (!matcher.holds({ server: tracker.server, info: pane }, registration.process))
        throw refused("The process that the child claimed does not hold its pane.");
      await this.services.launches.stop(child);
    } else if (this.find(id).edge.exit_observation.state !== "exited")
      throw refused("The child's pane has gone, and no exit was recorded.");
    this.update(id, "spawn.closed", (spawn) => Object.assign(spawn, { closed: true }));
    const exited = pane ? {} : { exit_observation: this.find(id).edge.exit_observation };
    return { close: { outcome: pane ? "completed" : "already_exited", intent, pane: location.pane, ...exited } };
  }

  private noteExit({ id, recipe, end }: AgentRecord): void {
    if (!recipe.spawned || !end || end.code === null || this.noted.has(recipe)) return;
    this.noted.add(recipe);
    const edge = this.registry.store.spawnBy("agent_id", id)?.edge;
    if (edge?.exit_observation.state !== "unknown") return;
    const observation = {
      state: "exited",
      code: end.signal === null ? end.code : null,
      signal: end.signal,
      observed_at: iso(end.at),
    };
    this.update(edge.request_id, "spawn.exited", (spawn) =>
      Object.assign(spawn.edge, { exit_observation: observation }),
    );
  }

  /** Read afresh, because a child can bind or exit while its own launch is still being recorded. */
  private update(id: string, event: string | null, change: (spawn: StoredSpawn) => unknown): void {
    const { store, journal } = this.registry;
    const spawn = this.find(id);
    change(spawn);
    store.saveSpawn(spawn);
    if (event) journal.append(event, { spawn: id, request_id: id });
  }
}
