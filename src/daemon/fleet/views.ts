// Records as clients see them.
import { basename } from "node:path";
import { resumeOf } from "../../agents/kinds.ts";
import type { TaskBus } from "../../features/registry/daemon/bus.ts";
import { type Joiner, sessionOf } from "../../features/registry/daemon/joiner.ts";
import type { Registry } from "../../features/registry/daemon/registry.ts";
import { freshness } from "../../features/registry/model/channels.ts";
import type { Registration } from "../../features/registry/model/types.ts";
import { type AgentRecord, isRecoverable } from "../../model/agent.ts";
import { numberOf, takesSeveral } from "../../model/answer.ts";
import type { DialogReading } from "../../model/screen/types.ts";
import type { Agent, AgentDetails, Dialog, Location, RowRegistration } from "../../protocol/views.ts";
import type { PromptQueue } from "../delivery/queue.ts";
import type { Observer } from "../observe/observer.ts";
import { iso, locationOf } from "./handles.ts";

export interface ViewSources {
  observer: Observer;
  queue: PromptQueue;
  registry: Registry;
  joiner: Joiner;
  bus: TaskBus;
}

export function registrationOf(
  { registration }: AgentRecord,
  { registry }: Pick<ViewSources, "registry">,
): Registration | undefined {
  return registration === null ? undefined : registry.lookUp(registration);
}

export function sessionIdOf(record: AgentRecord, sources: ViewSources): string | null {
  const registration = registrationOf(record, sources);
  return (registration && sessionOf(registration)) ?? record.session?.id ?? null;
}

/** The bus's list for its exact session, an empty one included; failing that, the ids in its facts. Never both. */
export function tasksOf(record: AgentRecord, sources: ViewSources): AgentDetails["tasks"] {
  const listed = sources.bus.tasksOf(sessionIdOf(record, sources));
  if (listed) return { source: "bus", current: true, tasks: listed };
  const facts = registrationOf(record, sources)?.channels.facts;
  const tasks = facts?.snapshot?.value.background_tasks?.map(({ id, phase }) => ({ id, state: phase }));
  return tasks ? { source: "facts", current: !record.end && freshness(facts, Date.now()) === "fresh", tasks } : null;
}

const ASSIGNMENT_IN_ROW = 1000;

function registrationRow(
  record: AgentRecord,
  { agent_id, owner, channels }: Registration,
  joiner: Joiner,
): RowRegistration {
  const now = Date.now();
  const assigned = channels.assignment?.snapshot?.value;
  return {
    id: agent_id,
    join: record.run ? "joined" : record.end ? "ended" : "unresolved",
    problem: joiner.problemOf(record),
    owner: owner ?? null,
    enrolled: !!record.recipe.enrolled || (!record.recipe.byHand && owner === undefined && !!resumeOf(record.recipe)),
    role: assigned?.role ?? null,
    assignment_text: assigned?.assignment?.slice(0, ASSIGNMENT_IN_ROW) ?? null,
    execution: freshness(channels.execution, now),
    assignment: freshness(channels.assignment, now),
    facts: freshness(channels.facts, now),
  };
}

function reportedLocation({ location }: Registration): Location | null {
  return location?.pane ? { instance: "", workspace: "", tab: "", ...location, pane: location.pane } : null;
}

function dialogView({ id, text, cut, choices }: DialogReading & { id: string }): Dialog {
  const numbers = choices.map(numberOf);
  return {
    id,
    text,
    cut: !!cut,
    choices: choices.map(({ label }) => label),
    ...(numbers.some((number, index) => number !== index + 1) && { numbers }),
    ...(takesSeveral(choices) && { multiple: true }),
  };
}

export function agentView(record: AgentRecord, sources: ViewSources): Agent {
  const { observer, queue, joiner } = sources;
  const { run, end, observation } = record;
  const tracker = observer.trackerOf(record);
  const server = observer.servers.at(record.socket);
  const pane = server?.paneAt(run?.pane);
  const dialog = tracker?.dialog();
  const registration = registrationOf(record, sources);
  const [listed = [], reported = []] = run ? [observation.status?.subagents, observation.report?.subagents] : [];
  const subagents = listed.length > reported.length ? listed : reported;
  const facts = registration?.channels.facts?.snapshot?.value;
  const tasks = end ? null : tasksOf(record, sources);
  return {
    id: record.id,
    name: record.name,
    host: "local",
    ...(run && server?.mux.backend === "herdr" && server.status === "unavailable" && { stale: true }),
    kind: record.kind,
    state: record.state,
    reason: record.reason,
    detail: record.detail,
    since: iso(record.since),
    turn: observation.turn,
    cwd: record.cwd,
    pid: (run?.worker ?? run?.process)?.pid ?? null,
    session_id: sessionIdOf(record, sources),
    exit: end && { code: end.code, signal: end.signal, at: iso(end.at) },
    supervision: null,
    dialog: dialog ? dialogView(dialog) : null,
    location:
      server && pane
        ? locationOf(server.mux, pane)
        : registration && !run && !end
          ? reportedLocation(registration)
          : null,
    workspace: record.workspace,
    tab: record.tab,
    server: server?.mux.name ?? basename(record.socket),
    adopted: !server?.mux.own,
    model: facts?.model ?? record.model,
    thinking: facts?.thinking ?? null,
    subagents: subagents.length,
    subagent_ids: subagents,
    background: tasks?.tasks.length ?? (run ? (tracker?.reading?.background ?? observation.background) : 0),
    queued: queue.count(record),
    recoverable: isRecoverable(record),
    retained: joiner.isRetained(record),
    registration: registration ? registrationRow(record, registration, joiner) : null,
    created_at: iso(record.createdAt),
  };
}
