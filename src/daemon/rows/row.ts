// Records as clients see them.

import { basename } from "node:path";
import { losesConversation } from "../../agents/kinds.ts";
import { type AgentRecord, isRecoverable, subagentsOf, workerOf } from "../../model/agent.ts";
import { numberOf, takesSeveral } from "../../model/answer.ts";
import type { DialogReading } from "../../model/screen/types.ts";
import type { Agent, Dialog } from "../../protocol/views.ts";
import type { PromptQueue } from "../delivery/queue.ts";
import { iso, locationOf } from "../fleet/handles.ts";
import type { Observer } from "../observe/observer.ts";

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

export function coreRow(record: AgentRecord, observer: Observer, queue: PromptQueue): Partial<Agent> {
  const { run, end, observation } = record;
  const tracker = observer.trackerOf(record);
  const server = observer.servers.at(record.socket);
  const pane = server?.paneAt(run?.pane);
  const dialog = tracker?.shownDialog();
  const subagents = subagentsOf(record);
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
    pid: workerOf(run)?.pid ?? null,
    session_id: record.session?.id ?? null,
    exit: end && { code: end.code, signal: end.signal, at: iso(end.at) },
    supervision: null,
    dialog: dialog ? dialogView(dialog) : null,
    location: server && pane ? locationOf(server.mux, pane) : null,
    workspace: record.workspace,
    tab: record.tab,
    server: server?.mux.name ?? basename(record.socket),
    adopted: !server?.mux.own,
    model: record.model,
    thinking: null,
    subagents: subagents.length,
    subagent_ids: subagents,
    background: run ? (tracker?.reading?.background ?? observation.background) : 0,
    queued: queue.count(record),
    recoverable: isRecoverable(record) && !losesConversation(record),
    asleep: !!record.sleep && !run,
    retained: false,
    created_at: iso(record.createdAt),
  };
}
