// Records as clients see them.
import { basename } from "node:path";
import { type AgentRecord, isRecoverable } from "../../model/agent.ts";
import type { Multiplexer, PaneInfo } from "../../mux/multiplexer.ts";
import type { Agent, Location } from "../../protocol/views.ts";
import type { Observer } from "../observe/observer.ts";

export const iso = (time: number): string => new Date(time).toISOString();

export function handle({ backend, name }: Multiplexer, id: string): string {
  return `${backend}:${name}:${id}`;
}

export function locationOf(mux: Multiplexer, pane: PaneInfo): Location {
  return {
    backend: mux.backend,
    instance: mux.name,
    workspace: handle(mux, pane.workspaces[0].id),
    tab: handle(mux, pane.tab),
    pane: handle(mux, pane.id),
  };
}

export function agentView(record: AgentRecord, observer: Observer, queued: number): Agent {
  const { run, end, observation } = record;
  const tracker = observer.trackerOf(record);
  const server = observer.servers.at(record.socket);
  const pane = server?.paneAt(run?.pane);
  const dialog = tracker?.dialog();
  const subagents = Math.max(observation.status?.subagents.length ?? 0, observation.report?.subagents.length ?? 0);
  return {
    id: record.id,
    name: record.name,
    host: "local",
    kind: record.kind,
    state: record.state,
    reason: record.reason,
    detail: record.detail,
    since: iso(record.since),
    turn: observation.turn,
    cwd: record.cwd,
    pid: (run?.worker ?? run?.process)?.pid ?? null,
    session_id: record.session?.id ?? null,
    exit: end && { code: end.code, signal: end.signal, at: iso(end.at) },
    supervision: null,
    dialog: dialog ? { id: dialog.id, choices: dialog.choices.map(({ label }) => label) } : null,
    location: server && pane ? locationOf(server.mux, pane) : null,
    workspace: record.workspace,
    tab: record.tab,
    server: server?.mux.name ?? basename(record.socket),
    adopted: !server?.mux.own,
    model: record.model,
    subagents: run ? subagents : 0,
    background: run ? (tracker?.reading?.background ?? observation.background) : 0,
    queued,
    recoverable: isRecoverable(record),
    created_at: iso(record.createdAt),
  };
}
