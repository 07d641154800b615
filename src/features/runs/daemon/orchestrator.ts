// The commands that only a Run's orchestrator can give, and the token that proves them its own.

import { randomBytes } from "node:crypto";
import type { Call, HandlersOf } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import { RadarError } from "../../../model/errors.ts";
import { hasEnded } from "../../../model/state.ts";
import { hash } from "../../../system/digest.ts";
import { RUN_TOKEN_VARIABLE } from "../model/prompts.ts";
import type { Attempt, RunRecord, Session } from "../model/types.ts";
import type { RunBook } from "./book.ts";
import type { RunParts } from "./methods.ts";
import { newSession } from "./sessions.ts";

const MAX_SESSIONS = 50;

/** Only the digest is stored, so each start of the orchestrator gets a new token, and the old one ends. */
export function tokenFor(book: RunBook, id: string): { env: Record<string, string> } | null {
  const seat = book.seatOf(id);
  if (seat?.session.role !== "orchestrator" || seat.run.verdict || seat.attempt.ending) return null;
  const token = randomBytes(32).toString("hex");
  seat.run.tokenDigest = hash(token);
  book.save(seat.run);
  return { env: { [RUN_TOKEN_VARIABLE]: token } };
}

export function orchestratorMethods(
  services: Services,
  { book, driver, sessions, views }: RunParts,
): HandlersOf<`run.${"status" | "session" | "escalate" | "finish"}`> {
  function authenticate(token: string): RunRecord {
    const run = book.live().find(({ tokenDigest }) => tokenDigest === hash(token));
    if (run) return run;
    throw new RadarError(
      "not_authorised",
      "This token is not for an active Run. Only a Run's orchestrator has one, and it ends with the Run.",
    );
  }

  function command<T>(call: Call, token: string, act: (run: RunRecord, attempt: Attempt) => T): Promise<T> {
    return services.operations.run(call, { name: null, agentId: null }, async (target) => {
      const run = authenticate(token);
      const attempt = run.attempts[0] as Attempt;
      target.name = run.id;
      if (attempt.phase === "checking")
        throw new RadarError("checking", 'The checks are running. "radar run status" shows when they have ended.');
      return act(run, attempt);
    });
  }

  function isBusy(session: Session): boolean {
    const { agent, queued, delivery } = sessions.factsOf(session);
    if (session.role === "orchestrator" || session.problem) return false;
    if (!session.launched) return true;
    if (!agent || hasEnded(agent.state)) return false;
    return !delivery || queued > 0 || (agent.state !== "idle" && agent.state !== "done");
  }

  return {
    "radar.run.status": ({ token }) => ({ run: views.whole(authenticate(token)) }),
    "radar.run.session": async ({ token, role, brief }, call) => {
      const { id, index } = await command(call, token, (run, attempt) => {
        if (role === "coding" && !brief?.trim())
          throw new RadarError("usage", "A coding session needs a brief: --brief TEXT.");
        if (role === "evaluation" && !attempt.sessions.some((session) => session.role === "coding"))
          throw new RadarError("refused", "There is nothing to evaluate yet. Start a coding session first.");
        if (attempt.sessions.length > MAX_SESSIONS)
          throw new RadarError("too_many_agents", `A Run starts at most ${MAX_SESSIONS} sessions. Ask to finish.`);
        const count = attempt.sessions.push(newSession(run, attempt, role, brief));
        run.question = null;
        driver.commit(run);
        return { id: run.id, index: count - 1 };
      });
      const run = book.find(id);
      const session = run.attempts[0]?.sessions[index] as Session;
      const isSettled = (): boolean => !!(sessions.factsOf(session).delivery ?? session.problem ?? run.verdict);
      await book.until(run, isSettled, call.connection.closed);
      if (!sessions.factsOf(session).delivery)
        throw new RadarError(
          "session_failed",
          session.problem ?? `The Run ended before ${session.name} had its brief.`,
        );
      return { run: views.brief(run), session: views.session(session) };
    },
    "radar.run.escalate": ({ token, question }, call) =>
      command(call, token, (run) => {
        run.question = question;
        driver.commit(run);
        return { run: views.brief(run) };
      }),
    "radar.run.finish": ({ token, verdict = "pass", summary }, call) =>
      command(call, token, (run, attempt) => {
        const busy = attempt.sessions.find(isBusy);
        if (busy)
          throw new RadarError(
            "agent_working",
            `${busy.name} is still busy. Wait for it, or stop it: radar agent wait ${busy.name}`,
          );
        Object.assign(run, { question: null, summary: summary ?? null });
        if (verdict === "pass") attempt.phase = "checking";
        else Object.assign(attempt, { phase: "needs_review", reason: "its orchestrator asks for a review" });
        driver.commit(run);
        return { run: views.brief(run) };
      }),
  };
}
