// The registry's and the task bus's part of `agent get`: each fact beside its source.

import type { AgentFacts, SheetRow } from "../../../commands/command.ts";
import { age, joined } from "../../../model/words.ts";
import type { Agent, AgentDetails } from "../../../protocol/views.ts";
import type { Task } from "../model/types.ts";
import type { ChannelView } from "../protocol.ts";

function channelRow<V>(name: string, channel: ChannelView<V> | null, describe: (value: V) => string): SheetRow {
  const said = channel?.snapshot;
  if (!said) return [name, "unknown: never published"];
  return [name, `${describe(said.snapshot) || "nothing"} (${said.freshness}, from ${said.source})`];
}

function taskLine({ id, state, command, cwd, pid, started_at, output_bytes, exit_code }: Task): string {
  return joined(
    id,
    state,
    command,
    cwd,
    pid !== undefined && `pid ${pid}`,
    started_at !== undefined && age(Date.now() - started_at),
    output_bytes !== undefined && `${output_bytes} bytes of output`,
    exit_code !== undefined && `exit ${exit_code}`,
  );
}

function taskRows({ tasks, bus_off }: Partial<AgentDetails>): SheetRow[] {
  const source =
    tasks &&
    `${tasks.tasks.length || "none"} unresolved (from the ${tasks.source}${tasks.current ? "" : ", last observed"})`;
  return [
    ["tasks", joined(source, bus_off) || null],
    ...(tasks?.tasks ?? []).map((task): SheetRow => ["", taskLine(task)]),
  ];
}

function rows(agent: Agent & Partial<AgentDetails>): SheetRow[] {
  const { registration, registry, spawn } = agent;
  if (!registration || !registry) return taskRows(agent);
  const { id, join, problem, enrolled, owner } = registration;
  return [
    [
      "registration",
      joined(id, problem ? `${join}: ${problem}` : join, enrolled && "enrolled", agent.retained && "retained"),
    ],
    ["claim", registry.process.claim && `pid ${registry.process.claim.pid}, ${registry.process.verification}`],
    ["owner", owner],
    ["spawned by", spawn && `${spawn.parent} (request ${spawn.request_id})`],
    channelRow("execution", registry.execution, ({ activity, waiting_reason, last_outcome }) =>
      joined(activity, waiting_reason, last_outcome && `last turn ${last_outcome.result}`),
    ),
    channelRow("assignment", registry.assignment, ({ activity, role, definition, assignment, awaited, ask }) =>
      joined(
        activity,
        role,
        definition,
        assignment,
        awaited?.length ? `awaits ${awaited.join(", ")}` : "",
        ask && `asks ${ask}`,
      ),
    ),
    channelRow("facts", registry.facts, ({ session_name, model, provider, thinking, context_window: usage }) =>
      joined(session_name, model, provider, thinking, usage && `${usage.tokens} of ${usage.window} tokens`),
    ),
    ...taskRows(agent),
  ];
}

export const REGISTRY: AgentFacts = {
  detail: ({ registration, retained }) => [
    registration?.problem && `unresolved: ${registration.problem}`,
    registration?.execution === "stale" && "execution stale",
    retained && "retained",
  ],
  rows,
};
