// What registrations and the task bus add to agents' rows.

import { resumeOf } from "../../../agents/kinds.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import type { Agent, Location } from "../../../protocol/views.ts";
import { freshness } from "../model/channels.ts";
import type { Registration } from "../model/types.ts";
import type { Published, RowRegistration } from "../protocol.ts";
import type { TaskBus } from "./bus.ts";
import { type RegistrationMatcher, sessionOf } from "./matcher.ts";
import type { Registry } from "./registry.ts";

export interface Sources {
  registry: Registry;
  matcher: RegistrationMatcher;
  bus: TaskBus;
}

export function registrationOf({ registration }: AgentRecord, { registry }: Sources): Registration | undefined {
  return registration === null ? undefined : registry.lookUp(registration);
}

export function sessionIdOf(record: AgentRecord, sources: Sources): string | null {
  const registration = registrationOf(record, sources);
  return (registration && sessionOf(registration)) ?? record.session?.id ?? null;
}

/** The bus's list for its exact session, an empty one included; failing that, the ids in its facts. Never both. */
export function tasksOf(record: AgentRecord, sources: Sources): Published["tasks"] {
  const listed = sources.bus.tasksOf(sessionIdOf(record, sources));
  if (listed) return { source: "bus", current: true, tasks: listed };
  const facts = registrationOf(record, sources)?.channels.facts;
  const tasks = facts?.snapshot?.value.background_tasks?.map(({ id, phase }) => ({ id, state: phase }));
  return tasks
    ? { source: "facts", current: !record.end && freshness(facts, sources.registry.clock.now()) === "fresh", tasks }
    : null;
}

const ASSIGNMENT_IN_ROW = 1000;

function registrationRow(
  record: AgentRecord,
  { agent_id, owner, channels }: Registration,
  { matcher, registry }: Sources,
): RowRegistration {
  const now = registry.clock.now();
  const assigned = channels.assignment?.snapshot?.value;
  return {
    id: agent_id,
    join: record.run ? "joined" : record.end ? "ended" : "unresolved",
    problem: matcher.problemOf(record),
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

/** What is published outranks what Radar has seen for itself. */
export function registryRow(record: AgentRecord, sources: Sources): Partial<Agent> {
  const { run, end } = record;
  const registration = registrationOf(record, sources);
  const facts = registration?.channels.facts?.snapshot?.value;
  const tasks = end ? null : tasksOf(record, sources);
  return {
    session_id: sessionIdOf(record, sources),
    ...(registration && !run && !end && { location: reportedLocation(registration) }),
    model: facts?.model ?? record.model,
    thinking: facts?.thinking ?? null,
    ...(tasks && { background: tasks.tasks.length }),
    retained: sources.matcher.isRetained(record),
    registration: registration ? registrationRow(record, registration, sources) : null,
  };
}
