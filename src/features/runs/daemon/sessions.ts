// A Run's agents, through the runtime's own operations.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { inheritable, missingVariables, type Variables } from "../../../daemon/lifecycle/launch-plan.ts";
import { asRadar } from "../../../daemon/lifecycle/operations.ts";
import type { Jobs } from "../../../daemon/server/handlers.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { boxHolds } from "../../../model/input-box.ts";
import { freeName } from "../../../model/names.ts";
import { listing } from "../../../model/words.ts";
import { loginEnvironment } from "../../../system/login-shell.ts";
import { firstPrompt } from "../model/prompts.ts";
import { MAX_REPAIRS, type SessionFacts } from "../model/step.ts";
import type { AgentSpec, Attempt, Prompt, Role, RunRecord, Session } from "../model/types.ts";
import type { RunBook, Seat } from "./book.ts";

/** How long a turn has to show itself after a daemon has come back. */
const TURN_SHOWS_MS = 1500;
/** The one way to empty an input box that every agent shares, and that does nothing once it is empty. */
const ERASE: string[] = Array(256).fill("BSpace");
const REDRAW_MS = 200;

const asRun = ({ id }: RunRecord) => ({ asker: asRadar(`Run ${id}`) });

export const newPrompt = (text: string): Prompt => ({
  id: `run.${randomUUID()}`,
  text,
  afterTurn: null,
  repairs: 0,
  looked: false,
});

export function draftName({ id, target, attempts }: RunRecord, { number }: Attempt): string {
  return `${target.name}-${id.slice(0, 4)}${attempts.length > 1 ? `-${number}` : ""}`;
}

export const workspaceOf = ({ target, repository }: RunRecord): string => target.workspace ?? repository.name;

export function newSession(run: RunRecord, attempt: Attempt, role: Role, brief?: string): Session {
  const { orchestrator, evaluator } = run.target;
  const spec: AgentSpec = { orchestrator, coding: null, evaluation: evaluator }[role] ?? attempt.spec;
  const [lead] = attempt.sessions;
  const suffix = lead ? `-${role === "coding" ? "code" : "eval"}-${attempt.sessions.length}` : "";
  return {
    role,
    spec,
    name: draftName(run, attempt) + suffix,
    agent: null,
    launched: false,
    authorisedBy: lead?.agent ?? null,
    prompt: newPrompt(firstPrompt(run.target, role, brief)),
    problem: null,
    createdAt: Date.now(),
  };
}

export class Sessions {
  /** The variables of whoever started each Run. They are never stored. */
  readonly environments = new Map<string, Variables>();
  private readonly jobs: Jobs;
  private readonly book: RunBook;
  private readonly launching = new Set<Seat>();

  constructor(jobs: Jobs, book: RunBook) {
    this.jobs = jobs;
    this.book = book;
    jobs.launcher.preparers.push((_params, { name, cwd }) => {
      const seat = [...this.launching].find(
        ({ session, attempt }) => session.name === name && attempt.draft?.path === cwd,
      );
      if (!seat) return null;
      const onRecorded = ({ id }: AgentRecord): void => {
        seat.session.agent = id;
        book.save(seat.run);
      };
      return { workspace: workspaceOf(seat.run), onRecorded };
    });
  }

  agentOf({ agent }: Session): AgentRecord | undefined {
    return agent === null ? undefined : this.jobs.fleet.byId(agent);
  }

  factsOf(session: Session): SessionFacts {
    const agent = this.agentOf(session);
    const { id, afterTurn } = session.prompt;
    const delivery = afterTurn === null ? null : (this.jobs.operations.store.get(id)?.delivery ?? null);
    // The row's detail says more than the record's: it names the step that answers a trust dialog for good.
    const shown = agent?.reason === "trust" ? { ...agent, detail: this.jobs.viewOf(agent).detail } : agent;
    return { agent: shown, delivery, queued: agent ? this.jobs.queue.count(agent) : 0 };
  }

  /** A new daemon reads the caller's variables back from a session that still runs, or else asks the login shell. */
  async environmentOf(run: RunRecord): Promise<Variables> {
    const { processes } = this.jobs.observer;
    const births = run.attempts.flatMap(({ sessions }) =>
      sessions.flatMap((session) => this.agentOf(session)?.run?.process ?? []),
    );
    const base =
      this.environments.get(run.id) ??
      births.map(({ pid }) => processes.environment(pid)).find((env) => env?.PATH) ??
      (await loginEnvironment(run.repository.root));
    const env = { ...inheritable(base), ...(run.path !== null && { PATH: run.path }) };
    if (!this.environments.has(run.id)) {
      const missing = missingVariables(run.variableNames, env);
      const note = `The daemon restarted, and these variables of the caller's are missing now: ${listing(missing, 20)}.`;
      if (missing.length > 0 && !run.notes.includes(note)) run.notes.push(note);
    }
    this.environments.set(run.id, env);
    return { ...env, ...run.target.variables };
  }

  async launch(seat: Seat, signal: AbortSignal): Promise<void> {
    const { run, attempt, session } = seat;
    const { fleet } = this.jobs;
    // What a crash left of an earlier try: an agent that has a pane, or one that never will.
    const earlier = this.agentOf(session);
    if (earlier) await fleet.until(earlier, () => !earlier.run || earlier.run.process, signal);
    signal.throwIfAborted();
    if (!earlier?.run) {
      if (earlier) await this.jobs.call("radar.agent.forget", { agent: earlier.id }, asRun(run));
      const env = await this.environmentOf(run);
      const { kind, model, args } = session.spec;
      session.name = freeName(session.name, (name) => fleet.isTaken(name));
      this.launching.add(seat);
      const where = { cwd: attempt.draft?.path ?? "", env, here: false };
      await this.jobs
        .call("radar.agent.launch", { kind, args, name: session.name, model: model ?? undefined, ...where }, asRun(run))
        .finally(() => this.launching.delete(seat));
    }
    session.launched = true;
  }

  async send({ run, session }: Seat): Promise<void> {
    const agent = this.agentOf(session);
    if (!agent) return;
    const { prompt } = session;
    prompt.afterTurn = agent.observation.turn;
    this.book.save(run);
    const request = { id: prompt.id, method: "radar.agent.prompt", params: { agent: agent.id }, ...asRun(run) };
    await this.jobs.queue.submit(request, agent, prompt.text, { ifBusy: "always", asCommand: false });
  }

  /** A delivery was cut short. Unless it began a turn, what is left of it in the input box is erased, and it goes again. */
  async repair({ run, session }: Seat): Promise<void> {
    const { fleet, observer } = this.jobs;
    const { prompt } = session;
    const agent = this.agentOf(session);
    const tracker = agent && observer.trackerOf(agent);
    prompt.repairs++;
    prompt.looked = true;
    if (!tracker) return;
    const begun = (): boolean => agent.observation.turn > (prompt.afterTurn ?? 0);
    await fleet.until(agent, begun, AbortSignal.timeout(TURN_SHOWS_MS));
    for (let erased = 0; erased <= 2 * prompt.text.length + ERASE.length; erased += ERASE.length) {
      tracker.wantsStyles = true;
      await tracker.lookNow();
      const { draft, dialog } = tracker.reading ?? {};
      if (dialog || typeof draft !== "string" || (agent.state !== "idle" && agent.state !== "done")) return;
      if (draft === "" && !begun() && prompt.repairs <= MAX_REPAIRS)
        session.prompt = { ...newPrompt(prompt.text), repairs: prompt.repairs };
      // Anything else in the box is a person's.
      if (!boxHolds(draft, prompt.text)) return;
      // It was never sent, so no turn so far was its own.
      prompt.afterTurn = agent.observation.turn;
      this.book.save(run);
      await this.jobs.call("radar.agent.send_keys", { agent: agent.id, keys: ERASE }, asRun(run));
      await sleep(REDRAW_MS);
    }
  }

  /** The workers, and then whoever started them. */
  async stopAll(run: RunRecord, { sessions: [lead, ...workers] }: Attempt): Promise<void> {
    const stop = async (session: Session | undefined): Promise<void> => {
      const agent = session && this.agentOf(session);
      if (agent) await this.jobs.call("radar.agent.stop", { agent: agent.id }, asRun(run));
    };
    await Promise.all(workers.map(stop));
    await stop(lead);
  }
}
