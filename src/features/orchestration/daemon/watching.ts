// One caller's fleet, for its widget. The request is held until there is something new, so nothing polls.

import { EventEmitter, once } from "node:events";
import type { HandlersOf } from "../../../daemon/feature.ts";
import { iso } from "../../../daemon/fleet/handles.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { statusOf } from "../../../model/status.ts";
import { hash } from "../../../system/digest.ts";
import type { Worker, WorkersView } from "../protocol.ts";
import type { Caller } from "./callers.ts";
import type { OrchestrationParts } from "./parts.ts";
import { standingOf } from "./tools/reading.ts";

/** A burst of changes costs one answer. */
const SETTLE_MS = 30;

export function workersMethods(
  parts: OrchestrationParts,
): Omit<HandlersOf<"workers">, "radar.workers.equipped" | "radar.workers.report"> {
  const { services, hosts, family, callers, mail, remoteWorkers } = parts;
  const { fleet } = services;
  /** By the key of each caller whose fleet may have changed. */
  const changes = new EventEmitter().setMaxListeners(0);
  const watchedBy = new Map<string, Set<string>>();
  const pids = new WeakMap<AgentRecord, number | undefined>();
  const wakeWatchers = (record: AgentRecord): void => {
    const { id, run } = record;
    // An agent started by hand can ask before it has been found, and then has another key.
    if (pids.get(record) !== run?.process?.pid)
      for (const key of changes.eventNames()) if (key !== "error" && !fleet.byId(String(key))) changes.emit(key);
    pids.set(record, run?.process?.pid);
    for (let key: string | undefined = id; key; key = family.edgeOf(key)?.parent) changes.emit(key);
    for (const key of watchedBy.get(id) ?? []) changes.emit(key);
  };
  fleet.subscribe(({ record }) => wakeWatchers(record));
  mail.on("changed", (parent) => changes.emit(parent));
  hosts.onRow((id) => {
    for (const { seen, parent } of remoteWorkers.all())
      if (seen?.id === id)
        for (let key: string | undefined = parent; key; key = family.edgeOf(key)?.parent) changes.emit(key);
  });

  function workersAway(parent: string): Worker[] {
    const rows = family.remoteWorkersOf(parent).flatMap(({ id }) => hosts.row(id) ?? []);
    return rows.map((row) => ({
      ...{ id: row.id, agent_id: row.name, model: row.model, usage: row.usage ?? null, context: row.context ?? null },
      ...(row.stale ? { status: "unknown", state: "unknown" } : { status: statusOf(row), state: row.state }),
      parent: fleet.byId(parent)?.id ?? null,
      started_at: row.created_at,
      ended_at: row.exit ? row.since : null,
      activity: row.stale ? "its machine is out of touch" : row.detail,
    }));
  }

  function worker(record: AgentRecord): Worker {
    const { agent_id, status, detail } = standingOf(record);
    const { model, usage, context } = services.rows.of(record);
    return {
      id: record.id,
      agent_id,
      model,
      usage,
      context,
      status,
      state: record.state,
      parent: family.parentOf(record.id)?.id ?? null,
      started_at: iso(record.run?.startedAt ?? record.createdAt),
      ended_at: record.end && iso(record.end.at),
      activity: detail,
    };
  }

  function viewFor({ key, record, grant }: Caller): WorkersView {
    const below = (parent: string): AgentRecord[] => family.workersOf(parent).flatMap((one) => [one, ...below(one.id)]);
    const granted = grant.agents.flatMap((id) => fleet.byId(id) ?? []);
    for (const { id } of granted) watchedBy.set(id, (watchedBy.get(id) ?? new Set<string>()).add(key));
    const away = [key, ...below(key).map(({ id }) => id)].flatMap(workersAway);
    const near = [...new Set([...below(key), ...granted])].map(worker);
    const workers = [...near, ...away].filter(({ status }) => status !== "stopped");
    const view = { workers, news: !record && mail.due(key).length > 0 };
    return { version: hash(JSON.stringify(view), 16), ...view };
  }

  function grantOf({ id, name }: AgentRecord): { grant: { agent: string; all: boolean; over: string[] } } {
    const { all, agents } = family.powersOf(id);
    return { grant: { agent: name, all, over: agents.flatMap((one) => family.nameOf(one) ?? []) } };
  }

  return {
    "radar.workers.watch": async ({ from, version }, { connection: { closed } }) => {
      for (;;) {
        const caller = callers.admit(from, "read");
        const view = viewFor(caller);
        if (view.version !== version || closed.aborted) return view;
        await once(changes, caller.key, { signal: closed }).catch(() => {});
        await services.clock.sleep(SETTLE_MS);
      }
    },
    "radar.workers.collect": ({ from }) => {
      const { key, record } = callers.admit(from, "read");
      return { message: record ? null : mail.take(key) };
    },
    "radar.workers.grant": ({ agent, over = [], all }) => {
      const record = fleet.find(agent);
      const had = family.powersOf(record.id);
      const ids = new Set([
        ...had.agents.filter((id) => family.nameOf(id)),
        ...over.map((name) => (hosts.row(name) ?? fleet.find(name)).id),
      ]);
      ids.delete(record.id);
      family.empower(record.id, { all: had.all || !!all, agents: [...ids] });
      return grantOf(record);
    },
    "radar.workers.revoke": ({ agent }) => {
      const record = fleet.find(agent);
      family.empower(record.id, { all: false, agents: [] });
      return grantOf(record);
    },
  };
}
