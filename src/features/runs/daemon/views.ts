// Runs as clients see them.

import { iso } from "../../../daemon/fleet/handles.ts";
import type { Services } from "../../../daemon/services.ts";
import { shortRef } from "../../../system/git/repository.ts";
import type { Worktrees } from "../../worktrees/api.ts";
import { isOver, shortfall } from "../model/judge.ts";
import type { Attempt, Round, RunRecord, Session } from "../model/types.ts";
import type { AttemptView, RoundView, RunState, RunView, SessionView } from "../protocol.ts";
import type { RunBook } from "./book.ts";
import type { Driver } from "./driver.ts";
import { type Sessions, workspaceOf } from "./sessions.ts";

const MAX_EVIDENCE_BYTES = 4 << 20;
const MAX_LISTED_TEXT = 300;

function progressOf({ state, reason, waiting_for, rounds }: AttemptView, most: number): string {
  const round =
    state === "coding" || state === "checking" ? `, round ${(rounds.at(-1)?.number ?? 0) + 1} of ${most}` : "";
  const more = reason ?? waiting_for;
  return `${state}${round}${more ? `: ${more}` : ""}`;
}

export class RunViews {
  constructor(
    private readonly services: Services,
    private readonly parts: { book: RunBook; sessions: Sessions; driver: Driver; worktrees: Worktrees },
  ) {}

  /** With its evidence, the latest first for as long as that fits in a reply. */
  whole(run: RunRecord): RunView {
    const view = this.of(run, false);
    const rounds = view.attempts.flatMap((attempt) =>
      attempt.rounds.map((round, index) => ({ attempt, round, age: attempt.rounds.length - index })),
    );
    let room = MAX_EVIDENCE_BYTES;
    for (const { attempt, round } of rounds.sort((a, b) => a.age - b.age)) {
      const evidence = this.parts.book.evidenceOf(run, attempt.number, round.number);
      room -= Buffer.byteLength(JSON.stringify(evidence));
      if (room < 0) break;
      round.evidence = evidence;
    }
    return view;
  }

  brief(run: RunRecord): RunView {
    return this.of(run, true);
  }

  /** Every Run that goes on, and the latest of the others. */
  latest(ended: number): RunView[] {
    const all = this.parts.book.all();
    const recent = new Set(all.filter(({ verdict }) => verdict).slice(-ended));
    return all
      .filter((run) => !run.verdict || recent.has(run))
      .reverse()
      .map((run) => this.brief(run));
  }

  session(session: Session): SessionView {
    const { role, spec, authorisedBy, prompt, problem } = session;
    const agent = this.parts.sessions.agentOf(session);
    return {
      role,
      name: agent?.name ?? session.name,
      agent: session.agent,
      kind: spec.kind,
      state: agent?.state ?? null,
      authorised_by: authorisedBy === null ? "user" : "orchestrator",
      parent: authorisedBy,
      prompt: prompt.id,
      problem,
      created_at: iso(session.createdAt),
    };
  }

  private of(run: RunRecord, brief: boolean): RunView {
    const clip = (text: string): string =>
      brief && text.length > MAX_LISTED_TEXT ? `${text.slice(0, MAX_LISTED_TEXT)}…` : text;
    const { target, version, verdict } = run;
    const attempts = run.attempts.map((attempt) => this.attempt(run, attempt, attempt.rounds.slice(brief ? -1 : 0)));
    const leading = attempts.find(({ state }, index) =>
      verdict ? state === verdict : !isOver(run.attempts[index] as Attempt),
    );
    const launched = run.attempts.some(({ sessions }) => sessions.some((session) => session.launched));
    const down = !verdict && launched && this.services.observer.servers.own.status !== "running";
    const lines = attempts.map(
      (one) => `${attempts.length > 1 ? `#${one.number} ` : ""}${progressOf(one, target.rounds)}`,
    );
    return {
      id: run.id,
      name: target.name,
      state: verdict ?? leading?.state ?? "stopping",
      reason: verdict ? (leading?.reason ?? null) : null,
      progress: `${down ? "tmux is down; " : ""}${lines.join("; ")}`,
      runtime: verdict ? null : down ? "down" : "up",
      goal: clip(target.goal),
      repository: run.repository.root,
      base: run.base.ref && shortRef(run.base.ref),
      base_commit: run.base.commit,
      workspace: workspaceOf(run),
      rounds: target.rounds,
      checks: target.checks.map((check) => ({
        name: check.name,
        command: clip(check.run),
        timeout_ms: check.timeoutMs,
      })),
      protect: target.protect,
      variables: Object.keys(target.variables),
      question: run.question && clip(run.question),
      summary: run.summary && clip(run.summary),
      attempts,
      version: version?.published
        ? {
            ref: version.ref,
            number: version.number,
            attempt: version.attempt,
            commit: version.commit,
            tree: version.tree,
            accepted_at: iso(version.at),
          }
        : null,
      notes: run.notes,
      created_at: iso(run.createdAt),
      ended_at: run.endedAt === null ? null : iso(run.endedAt),
    };
  }

  private attempt(run: RunRecord, attempt: Attempt, rounds: readonly Round[]): AttemptView {
    const { driver, worktrees } = this.parts;
    const sessions = attempt.sessions.map((session) => this.session(session));
    const record = attempt.draft && worktrees.records.at(attempt.draft.path);
    const occupants = sessions.filter(({ state }) => state !== null);
    return {
      number: attempt.number,
      kind: attempt.spec.kind,
      model: attempt.spec.model,
      state: stateOf(run, attempt, sessions),
      reason: attempt.reason,
      waiting_for: run.question?.slice(0, MAX_LISTED_TEXT) ?? driver.waitingFor(attempt),
      draft:
        record?.group === run.id
          ? { name: worktrees.names.nameOf(record, occupants), path: record.path, branch: record.branch }
          : null,
      sessions,
      rounds: rounds.map((round) => roundView(run, round)),
    };
  }
}

function stateOf({ target, question }: RunRecord, attempt: Attempt, sessions: readonly SessionView[]): RunState {
  if (attempt.ending && !isOver(attempt)) return "stopping";
  if (attempt.phase !== "working") return attempt.phase;
  if (!target.orchestrator) return "coding";
  if (question !== null) return "escalated";
  const busy = sessions.findLast(
    ({ state }) => state === "starting" || state === "working" || state === "blocked",
  )?.role;
  return busy === "coding" ? "coding" : busy === "evaluation" ? "evaluating" : "orchestrating";
}

function roundView({ target }: RunRecord, round: Round): RoundView {
  const { number, tree, results, files, added, removed } = round;
  const reason = shortfall(round, target);
  return {
    number,
    passed: reason === null,
    reason,
    tree,
    at: iso(round.at),
    results,
    redefined: round.redefined ?? [],
    evidence: null,
    files,
    added,
    removed,
  };
}
