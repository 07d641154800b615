// The tools that only look: at the fleet, at one agent, or at several until they come to rest.
import { setMaxListeners } from "node:events";
import type { AgentRecord } from "../../../../model/agent.ts";
import { RadarError } from "../../../../model/errors.ts";
import { whyNoAnswer } from "../../../../model/last-answer.ts";
import { byUrgency, statusOf } from "../../../../model/status.ts";
import { judgeWait } from "../../../../model/wait.ts";
import type { Agent } from "../../../../protocol/views.ts";
import { cutTo } from "../../model/notices.ts";
import type { Listed, Said, Standing } from "../../protocol.ts";
import type { Caller } from "../callers.ts";
import type { OrchestrationParts, Tools } from "../parts.ts";

const PAGE_ROWS = 50;
/** The most text in one result, in characters. */
export const RESULT_LENGTH = 12_000;
const SCREEN_LINES = 60;
const WAITED_SCREEN_LINES = 30;
/** An answer can be reported a moment after the end of its turn. */
const ANSWER_MS = 150;

const toSecond = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19)}Z`;

export function page<T>(all: readonly T[], offset = 0): [T[], { next_offset: number | null }] {
  const end = offset + PAGE_ROWS;
  return [all.slice(offset, end), { next_offset: end < all.length ? end : null }];
}

export function standingOf(record: AgentRecord): Standing {
  const { name, state, reason, end, detail, observation, failure } = record;
  const { ending } = observation;
  // A person's look clears `done`, and changes nothing for the parent.
  if (state === "idle" && ending && ending.outcome !== "interrupted")
    return { agent_id: name, status: ending.outcome === "error" ? "failed" : "completed", detail: ending.detail };
  const said = state === "waiting" ? `waiting ${detail ?? ""}`.trim() : detail;
  return { agent_id: name, status: statusOf({ state, reason, failure, exit: end }), detail: said };
}

function listedRemote(agent: Agent, hosts: OrchestrationParts["hosts"]): Listed {
  return {
    agent_id: agent.name,
    workspace: agent.workspace,
    model: agent.model,
    status: statusOf(agent),
    created: toSecond(Date.parse(agent.created_at)),
    last_activity: toSecond(Date.parse(agent.since)),
    kind: agent.kind,
    parent: (agent.parent && hosts.row(agent.parent)?.name) || null,
    ...(agent.stale && { stale: true }),
  };
}

export function readingTools(parts: OrchestrationParts): Tools<"list_agents" | "read_agent" | "wait_agent"> {
  const { services, hosts, family, callers, mail, completions } = parts;
  const { fleet, prompts, observer } = services;

  function listed(record: AgentRecord, caller: Caller): Listed {
    const { status, report } = record.observation;
    const drewAt = record.state === "working" ? observer.trackerOf(record)?.sight?.drawnAt : 0;
    return {
      agent_id: record.name,
      workspace: record.workspace,
      model: services.rows.of(record).model,
      status: standingOf(record).status,
      created: toSecond(record.createdAt),
      last_activity: toSecond(Math.max(record.since, status?.at ?? 0, report?.at ?? 0, drewAt ?? 0)),
      kind: record.kind,
      parent: family.edgeOf(record.id)?.parent === caller.key ? "you" : (family.parentOf(record.id)?.name ?? null),
    };
  }

  async function answerOf(record: AgentRecord, offset: number, length: number): Promise<Said> {
    const rest = (await services.call("radar.agent.read", { agent: record.id, source: "answer" })).text.slice(offset);
    const text = rest.length > length ? cutTo(rest, length, "start").slice(0, -1) : rest;
    return { source: "answer", text, next_offset: text.length < rest.length ? offset + text.length : null };
  }

  async function screenOf(record: AgentRecord, lines: number, length: number): Promise<Said> {
    const { text } = await services.call("radar.agent.read", { agent: record.id, source: "recent-unwrapped", lines });
    return { source: "screen", text: cutTo(text.replace(/\n{3,}/g, "\n\n").trim(), length, "end"), next_offset: null };
  }

  const hasAnswered = (record: AgentRecord): boolean =>
    record.answeredTurn === record.observation.turn && whyNoAnswer(record) === null;

  /** Its answer, if that is the last thing that happened in it. */
  const endsInAnswer = (record: AgentRecord): boolean =>
    hasAnswered(record) && standingOf(record).status === "completed";

  async function resultOf(record: AgentRecord, length: number): Promise<Standing & Said> {
    const standing = standingOf(record);
    const said = endsInAnswer(record) ? answerOf(record, 0, length) : screenOf(record, WAITED_SCREEN_LINES, length);
    // The standing is what was waited for, and is worth having without the pane.
    return { ...standing, ...(await said.catch((): Said => ({ source: "screen", text: "", next_offset: null }))) };
  }

  function awaited(caller: Caller, names: readonly string[] | undefined): AgentRecord[] {
    const unheard = mail.noticesFor(caller.key).map(({ worker }) => worker);
    const records = names?.length
      ? [...new Set(names.map((name) => callers.find(name)))]
      : family.workersOf(caller.key).filter((worker) => completions.isBusy(worker) || unheard.includes(worker.id));
    // Either would wait for the other for ever.
    for (let own = caller.record ?? undefined; own; own = family.parentOf(own.id)) {
      if (!records.includes(own)) continue;
      const who = own === caller.record ? "is you" : "is waiting for you";
      throw new RadarError("bad_params", `${own.name} ${who}, so that wait could never end. Leave it out.`);
    }
    return records;
  }

  return {
    "radar.tool.list_agents": ({ from, mine, offset }) => {
      const caller = callers.admit(from, "read");
      const own = new Set(family.workersOf(caller.key));
      const others = mine ? [] : fleet.all().filter((record) => !own.has(record) && record !== caller.record);
      const near = (record: AgentRecord) => ({ status: standingOf(record).status, row: () => listed(record, caller) });
      const away = new Set(family.remoteWorkersOf(caller.key).map(({ id }) => id));
      const far = (isOwn: boolean) =>
        (mine && !isOwn ? [] : hosts.rows())
          .filter(({ id }) => away.has(id) === isOwn)
          .map((one) => ({
            status: statusOf(one),
            row: (): Listed => ({ ...listedRemote(one, hosts), ...(isOwn && { parent: "you" }) }),
          }));
      const ordered = [
        ...byUrgency([...[...own].map(near), ...far(true)]),
        ...byUrgency([...others.map(near), ...far(false)]),
      ];
      const [shown, more] = page(ordered, offset);
      return { agents: shown.map(({ row }) => row()), ...more };
    },

    "radar.tool.read_agent": async ({ from, agent_id, source, lines, offset }) => {
      callers.admit(from, "read");
      const record = callers.find(agent_id);
      observer.trackerOf(record)?.hear([]);
      const wantsAnswer = offset !== undefined || (lines === undefined && endsInAnswer(record));
      if (source === "screen" || (source === undefined && !wantsAnswer))
        return {
          ...standingOf(record),
          ...(await screenOf(record, lines ?? SCREEN_LINES, RESULT_LENGTH)),
          current: true,
        };
      if (record.answeredTurn === null && whyNoAnswer(record) === null)
        throw new RadarError("no_answer", `${record.name} has reported no answer. Read it with source "screen".`);
      const said = await answerOf(record, offset ?? 0, RESULT_LENGTH);
      return { ...standingOf(record), ...said, current: hasAnswered(record) };
    },

    "radar.tool.wait_agent": async ({ from, agent_ids, mode = "all", timeout_ms }, { connection: { closed } }) => {
      const caller = callers.admit(from, "read");
      const records = awaited(caller, agent_ids);
      const release = mail.hold(
        caller.key,
        records.map(({ id }) => id),
      );
      const over = new AbortController();
      const giveUp = (): void => over.abort();
      setMaxListeners(0, over.signal);
      closed.addEventListener("abort", giveUp);
      try {
        const reached = new Set<AgentRecord>();
        const waits = records.map(async (record) => {
          const { wait } = await services.call(
            "radar.agent.wait",
            { agent: record.id, timeout_ms },
            { signal: over.signal },
          );
          if (wait.outcome !== "reached" && wait.outcome !== "exited") return;
          reached.add(record);
          const isWhole = (): boolean => hasAnswered(record) || standingOf(record).status !== "completed";
          await fleet.until(record, isWhole, AbortSignal.timeout(ANSWER_MS));
        });
        await (mode === "any" && waits.length > 0 ? Promise.race(waits) : Promise.all(waits));
        const isOver = mode === "any" ? reached.size > 0 || records.length === 0 : reached.size === records.length;

        const resting = records.filter((one) =>
          judgeWait(one, undefined, prompts.count(one) > 0 ? "queued" : "nothing"),
        );
        const pending = records.filter((record) => !resting.includes(record)).map(standingOf);
        const seen = mail.noticesFor(caller.key).filter(({ worker }) => resting.some(({ id }) => id === worker));
        const share = Math.floor(RESULT_LENGTH / Math.max(resting.length, 1));
        const agents = await Promise.all(resting.map((record) => resultOf(record, share)));
        // A caller that gave up never sees this result, and is still owed its messages.
        if (!closed.aborted) completions.collect(caller.key, seen);
        return { outcome: isOver ? "reached" : "timeout", agents, pending };
      } finally {
        closed.removeEventListener("abort", giveUp);
        giveUp();
        release();
      }
    },
  };
}
