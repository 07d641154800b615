// Moves each attempt on, one step at a time. Every step can be cut off and taken again.

import { basename } from "node:path";
import { newPrompt } from "../../../daemon/delivery/turns.ts";
import { log, logFault } from "../../../daemon/log.ts";
import { messageOf, RadarError } from "../../../model/errors.ts";
import { turnError } from "../../../model/turn.ts";
import type { Clock } from "../../../system/clock.ts";
import { noteShortage } from "../../../system/shortage.ts";
import type { Worktrees } from "../../worktrees/api.ts";
import { afterRound, deadlineOf, isOver, verdictOf } from "../model/judge.ts";
import { failurePrompt, handOverPrompt } from "../model/prompts.ts";
import { nextStep, type Step } from "../model/step.ts";
import type { Attempt, RunRecord, Session } from "../model/types.ts";
import type { RunBook } from "./book.ts";
import { checkDraft, draftTree } from "./checker.ts";
import { removeCleanCheckout } from "./clean-checkout.ts";
import { draftName, newSession, type Sessions } from "./sessions.ts";

/** These pass by themselves, so the step is tried again. */
const TRANSIENT = new Set(["server_unresponsive", "server_unavailable", "stop_failed", "busy"]);
const RETRY_MS = 3000;
/** Past this many agents, a Run waits for the reset. */
const MAX_HANDS = 10;

export class Driver {
  private readonly inFlight = new Map<Attempt, AbortController>();
  private readonly setbacks = new Map<Attempt, { why: string; retryAt: number }>();
  private open = false;

  constructor(
    private readonly book: RunBook,
    private readonly sessions: Sessions,
    private readonly worktrees: Worktrees,
    private readonly onEnd: (run: RunRecord) => void,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.open = true;
    this.tick();
  }

  /** What is cut short is taken up by the next daemon. */
  close(): void {
    this.open = false;
    for (const step of this.inFlight.values()) step.abort();
  }

  tick(): void {
    for (const run of this.book.live()) {
      const deadline = deadlineOf(run);
      if (deadline && this.clock.now() >= deadline.at) this.end(run, deadline);
      this.advance(run);
    }
  }

  waitingFor(attempt: Attempt): string | null {
    const step = this.stepOf(attempt);
    return this.setbacks.get(attempt)?.why ?? (step.do === "wait" ? step.why : null);
  }

  /** Ends the attempts that still go on, once their sessions are stopped. */
  end(run: RunRecord, { phase, reason }: NonNullable<Attempt["ending"]>): void {
    const going = run.attempts.filter((attempt) => !isOver(attempt) && !attempt.ending);
    for (const attempt of going) {
      attempt.ending = { phase, reason };
      this.setbacks.delete(attempt);
      this.inFlight.get(attempt)?.abort();
    }
    run.tokenDigest = null;
    if (going.length > 0) this.commit(run);
  }

  /** Saves a change, and does whatever follows from it. */
  commit(run: RunRecord): void {
    const verdict = run.verdict ? null : verdictOf(run);
    if (verdict) {
      Object.assign(run, { verdict, endedAt: this.clock.now(), tokenDigest: null, question: null });
      for (const { prompt } of run.attempts.flatMap(({ sessions }) => sessions)) prompt.text = "";
      this.sessions.environments.delete(run.id);
      log("run ended", { run: run.id, verdict });
      this.onEnd(run);
    }
    this.book.save(run);
    this.advance(run);
  }

  advance(run: RunRecord): void {
    for (const attempt of run.attempts) {
      if (!this.open || this.inFlight.has(attempt) || this.clock.now() < (this.setbacks.get(attempt)?.retryAt ?? 0))
        continue;
      if (!attempt.ending && attempt.sessions.length < MAX_HANDS)
        attempt.handingTo ??= this.sessions.standInFor(run, attempt);
      const step = this.stepOf(attempt);
      if (step.do === "wait") continue;
      const control = new AbortController();
      this.inFlight.set(attempt, control);
      this.setbacks.delete(attempt);
      void this.take(run, attempt, step, control.signal)
        .catch((error) => control.signal.aborted || this.onStepFailed(attempt, step, error))
        .then(() => {
          this.inFlight.delete(attempt);
          this.commit(run);
        })
        .catch((error) => logFault("a Run could not be stored", error));
    }
  }

  private stepOf(attempt: Attempt): Step {
    return nextStep(attempt, (session) => this.sessions.factsOf(session));
  }

  private onStepFailed(attempt: Attempt, step: Step, error: unknown): void {
    if (!(error instanceof RadarError)) logFault("a step of a Run failed", error);
    const why = messageOf(error);
    // A fault of the machine's, such as a full disk, says nothing of the work.
    if (step.do === "stop" || !(error instanceof RadarError) || TRANSIENT.has(error.code) || noteShortage(error))
      this.setbacks.set(attempt, { why, retryAt: this.clock.now() + RETRY_MS });
    else this.drop(attempt, "session" in step ? step.session : undefined, why);
  }

  /** An attempt outlives any session but its first. */
  private drop(attempt: Attempt, session: Session | undefined, why: string): void {
    if (session) session.problem = why;
    if (!session || session === attempt.sessions[0]) Object.assign(attempt, { phase: "failed", reason: why });
  }

  private async take(run: RunRecord, attempt: Attempt, step: Step, signal: AbortSignal): Promise<void> {
    switch (step.do) {
      case "prepare":
        return this.prepare(run, attempt, signal);
      case "check":
        return this.check(run, attempt, signal);
      case "stop":
        await this.sessions.stopAll(run, attempt);
        await removeCleanCheckout(run, attempt);
        return void Object.assign(attempt, attempt.ending);
      case "hand-over":
        return this.handOver(run, attempt);
      case "drop":
        return this.drop(attempt, step.session, step.why);
      case "resend":
        step.session.prompt = {
          ...newPrompt(step.session.prompt.text),
          resends: (step.session.prompt.resends ?? 0) + 1,
        };
        return;
      case "launch":
        return this.sessions.launch({ run, attempt, session: step.session }, signal);
      case "send":
      case "repair":
        return this.sessions.take(step.do, { run, attempt, session: step.session });
    }
  }

  private async prepare(run: RunRecord, attempt: Attempt, signal: AbortSignal): Promise<void> {
    const { records, maker } = this.worktrees;
    const { repository, base, id: group } = run;
    const name = draftName(run, attempt);
    const earlier = attempt.draft && records.at(attempt.draft.path);
    if (earlier && !earlier.ready) await maker.discard(earlier);
    if (!earlier?.ready) {
      const env = await this.sessions.environmentOf(run);
      const onRecorded = ({ path, branch }: { path: string; branch: string }): void => {
        attempt.draft = { path, branch };
        this.book.save(run);
      };
      const { notes } = await maker.make({ name, repository, base, group, env, signal, onRecorded });
      run.notes = [...new Set([...run.notes, ...notes])];
    }
    attempt.idleTree = await draftTree(attempt, this.worktrees.checkouts.scratches);
    attempt.sessions.push(newSession(run, attempt, run.target.orchestrator ? "orchestrator" : "coding"));
    attempt.phase = "working";
  }

  /** The old agent ends first, so that it cannot go on by itself at the reset, beside the new one. */
  private async handOver(run: RunRecord, attempt: Attempt): Promise<void> {
    const {
      handingTo: spec,
      sessions: [old],
    } = attempt;
    if (!spec || !old) return;
    this.book.save(run);
    // The variables may be known only from the process that is about to end.
    await this.sessions.environmentOf(run);
    await this.sessions.stopAll(run, attempt);
    Object.assign(attempt, { spec, handingTo: undefined });
    const prompt = newPrompt(handOverPrompt(run.target, old.prompt.text));
    old.problem = `it met a usage limit, and ${spec.kind} took over`;
    const name = `${draftName(run, attempt)}-${basename(spec.kind)}`;
    attempt.sessions.unshift({ ...newSession(run, attempt, "coding"), name, authorisedBy: null, prompt });
  }

  private async check(run: RunRecord, attempt: Attempt, signal: AbortSignal): Promise<void> {
    const tree = await draftTree(attempt, this.worktrees.checkouts.scratches);
    attempt.phase = "checking";
    attempt.checkedTurn = attempt.sessions[0] && this.sessions.agentOf(attempt.sessions[0])?.observation.turn;
    attempt.wasIdle ??= tree === attempt.idleTree;
    this.book.save(run);
    const env = await this.sessions.environmentOf(run);
    const coder = attempt.sessions.findLast(({ role, problem }) => role === "coding" && !problem);
    const errorNow = (): string | undefined => coder && turnError(this.sessions.agentOf(coder));
    const { round, evidence } = await checkDraft(
      { run, attempt, tree, error: errorNow(), env, signal },
      this.worktrees,
    );
    signal.throwIfAborted();
    // An agent can report its error a moment after its screen has come to rest.
    round.error ??= errorNow();
    this.book.putEvidence(run, attempt.number, round.number, evidence);
    attempt.rounds.push(round);
    if (attempt.wasIdle) attempt.idleTree = round.tree;
    attempt.wasIdle = undefined;
    Object.assign(attempt, afterRound(round, run.target));
    const [first] = attempt.sessions;
    // An orchestrator reads the failure from the command with which it asked to finish.
    if (isOver(attempt) || first?.role !== "coding") return;
    // After an error, the model may never have seen its prompt.
    first.prompt = newPrompt(
      round.error === undefined ? failurePrompt(run.target, round, evidence) : first.prompt.text,
    );
  }
}
