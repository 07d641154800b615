// Gathers one agent's recap from its conversation, its checkout, its Run and its record.

import { isAbsolute, relative, resolve } from "node:path";
import { iso } from "../../../../daemon/fleet/handles.ts";
import type { Services } from "../../../../daemon/services.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import type { Diff } from "../../../../model/diff.ts";
import { messageOf } from "../../../../model/errors.ts";
import type { Agent } from "../../../../protocol/views.ts";
import { CONVERSATIONS } from "../../api.ts";
import { type AgentRecap, MAX_LISTED, type RecapFailure, type RecapFile, RecapReader } from "../../model/recap.ts";
import { isWaitState } from "../../model/waits.ts";
import { inSlices } from "../slices.ts";
import type { WaitLog } from "./wait-log.ts";

export interface Recapping {
  services: Services;
  waits: WaitLog;
  since: number;
  closed: AbortSignal;
  /** Asks git once for each checkout. */
  diffOf(name: string, root: string): Promise<Diff>;
}

const timeOf = ({ at }: RecapFailure): number => (at ? Date.parse(at) : 0);

/** Returns whether it has a conversation. A subagent's edits count as its own. */
async function readConversation({ services, since, closed }: Recapping, record: AgentRecord, reader: RecapReader) {
  const conversations = services.use(CONVERSATIONS);
  const present = conversations.of(record);
  const all = [
    ...(present ? [{ conversation: present, leftAt: Infinity }] : []),
    ...conversations.earlierOf(record, since),
  ];
  /** A conversation can begin as a copy of the one before, with the same times. */
  let takenAt = new Set<number | null>();
  for (const { conversation, leftAt } of all.filter((one) => one.conversation.updatedAt() >= since)) {
    const copied = takenAt;
    takenAt = new Set(copied);
    reader.turnToEarlier();
    await inSlices(conversation.before(), closed, (step) => {
      const entries = step.entries.filter(({ at }) => at === null || (at <= leftAt && !copied.has(at)));
      if (all.length > 1) for (const { at } of entries) takenAt.add(at);
      return reader.take({ ...step, entries });
    });
    for (const subagent of conversation.subagents()) {
      const inner = new RecapReader(since, String);
      if (subagent.updatedAt() >= since) await inSlices(subagent.before(), closed, (step) => inner.take(step));
      for (const path of inner.edited) reader.edited.add(path);
    }
  }
  return all.length > 0;
}

async function failedChecks({ services, since }: Recapping, { run }: Agent): Promise<RecapFailure[]> {
  if (run?.role !== "coding") return [];
  const { attempts } = (await services.call("radar.run.get", { run: run.id })).run;
  const rounds = (attempts[run.attempt - 1]?.rounds ?? []).filter(({ at }) => Date.parse(at) >= since);
  return rounds.flatMap(({ results, number, at }) =>
    results
      .filter(({ outcome }) => outcome !== "passed")
      .map(({ name, outcome }): RecapFailure => {
        const detail = `${outcome.replaceAll("_", " ")} in round ${number} of ${run.name}`;
        return { what: "check", text: name, detail, at };
      }),
  );
}

/** What went wrong with its process. `turnsUnknown`: no transcript tells of its turns, so its last one's error does. */
function ownFailures(record: AgentRecord, since: number, turnsUnknown: boolean): RecapFailure[] {
  const { end, stopped, failure, detail, state, reason } = record;
  const one = (what: RecapFailure["what"], text: string, at: number): RecapFailure[] =>
    at >= since ? [{ what, text, detail: null, at: iso(at) }] : [];
  if (failure) return one("agent", failure.message, Math.max(Date.parse(failure.since), end?.at ?? 0));
  if (end && !stopped && (end.lost || end.code || end.signal)) return one("agent", detail ?? state, end.at);
  return turnsUnknown && reason === "error" ? one("turn", detail ?? "It ended in an error.", record.since) : [];
}

function filesOf({ cwd, git }: Agent, edited: Iterable<string>, diff: Diff | null): RecapFile[] {
  const changed = new Map((diff?.files ?? []).map(({ path, added, removed }) => [path, { path, added, removed }]));
  const inCheckout = (given: string): string => {
    const path = relative(git?.root ?? cwd, resolve(cwd, given));
    return path.startsWith("../") || isAbsolute(path) ? resolve(cwd, given) : path;
  };
  const paths = new Set([...(git?.worktree ? changed.keys() : []), ...[...edited].map(inCheckout).sort()]);
  return [...paths].map((path) => changed.get(path) ?? { path, added: null, removed: null });
}

/** Null if it did nothing in that time. */
export async function recapAgent(recapping: Recapping, record: AgentRecord): Promise<AgentRecap | null> {
  const { services, waits, since, closed } = recapping;
  const problems: string[] = [];
  const noting = <T>(what: string, work: Promise<T>): Promise<T | null> =>
    work.catch((error) => {
      if (closed.aborted) throw error;
      problems.push(`${what} could not be read: ${messageOf(error)}`);
      return null;
    });
  const mask = (text: string): string => services.fleet.store.censored(record.id, text);
  const reader = new RecapReader(since, mask);
  const wasRead = await noting("Its conversation", readConversation(recapping, record, reader));
  const row = services.rows.of(record);
  const { id, name, kind, state, reason, failure, title = null, cwd, git, last_prompt, last_answer } = row;
  const more = [
    ...((await noting("Its Run", failedChecks(recapping, row))) ?? []),
    ...ownFailures(record, since, !reader.failures.some(({ what }) => what === "turn")),
  ];
  const waited = waits.waited(record, since);
  const hadTurn = !wasRead && record.observation.turn > 0 && (record.since >= since || state === "working");
  if (!hadTurn && state !== "working" && reader.turnCount + more.length + waited.total_ms + problems.length === 0)
    return null;
  if (wasRead === false && hadTurn) problems.push("Its conversation cannot be found, so only its last turn is known.");

  // A turn that goes on, or whose end has not been seen, is given however old it is.
  const isCurrent = reader.turnCount === 0 && (state === "working" || isWaitState(state));
  const told = (hadTurn || isCurrent) && (last_prompt || last_answer);
  const diff = git ? await noting("Its changes", recapping.diffOf(name, git.root)) : null;
  const files = filesOf(row, reader.edited, diff);
  const changedFiles = Math.max(git?.files ?? 0, diff?.files.length ?? 0);
  const failures = [...reader.failures.toReversed(), ...more].sort((a, b) => timeOf(a) - timeOf(b));
  return {
    ...{ id, name, kind, state, reason, failure: failure ?? null, title, cwd },
    turns: told ? [{ asked: last_prompt ?? null, answered: last_answer ?? null, at: null }] : reader.turns.toReversed(),
    turn_count: wasRead ? reader.turnCount : null,
    files: files.slice(0, MAX_LISTED.files),
    file_count: Math.max(files.length, git?.worktree && diff?.truncated ? changedFiles : 0),
    checkout: diff && {
      files: diff.truncated ? changedFiles : diff.files.length,
      ...{ added: diff.added, removed: diff.removed, base: diff.base, own: !!git?.worktree },
    },
    failures: failures.slice(-MAX_LISTED.failures),
    failure_count: reader.failureCount + more.length,
    waited,
    unread: reader.unread,
    problems,
  };
}
