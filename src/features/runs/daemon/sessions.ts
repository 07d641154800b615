import { newPrompt, type TurnOwner } from "../../../daemon/delivery/turns.ts";
import { inheritable, missingVariables, type Variables } from "../../../daemon/lifecycle/launch-plan.ts";
import { asRadar } from "../../../daemon/operations/operations.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import type { TurnFacts } from "../../../model/turn.ts";
import { listing } from "../../../model/words.ts";
import type { Params } from "../../../protocol/methods.ts";
import { loginEnvironment } from "../../../system/login-shell.ts";
import { QUOTA } from "../../quota/api.ts";
import { WORKTREES } from "../../worktrees/api.ts";
import { firstPrompt } from "../model/prompts.ts";
import type { AgentSpec, Attempt, Role, RunRecord, Session } from "../model/types.ts";
import type { RunBook, Seat } from "./book.ts";

const asRun = ({ id }: RunRecord) => ({ principal: asRadar(`Run ${id}`) });

export function draftName({ id, target, attempts }: RunRecord, { number }: Attempt): string {
  if (target.owner) return target.name;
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

  constructor(
    private readonly services: Services,
    private readonly book: RunBook,
  ) {}

  agentOf(session: Session): AgentRecord | undefined {
    return this.services.turns.agentOf(session);
  }

  factsOf(session: Session): TurnFacts {
    const facts = this.services.turns.factsOf(session);
    const agent = this.agentOf(session);
    return agent ? { ...facts, agent: { ...agent, detail: this.services.use(WORKTREES).detailOf(agent) } } : facts;
  }

  /** A new daemon reads the caller's variables back from a session that still runs, or else asks the login shell. */
  async environmentOf(run: RunRecord): Promise<Variables> {
    const { processes } = this.services.observer;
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
    if (!run.verdict) this.environments.set(run.id, env);
    return { ...env, ...run.target.variables };
  }

  launch({ run, attempt, session }: Seat, signal: AbortSignal): Promise<void> {
    const { kind, model, args } = session.spec;
    const where = { cwd: attempt.draft?.path ?? "", workspace: workspaceOf(run), here: false };
    const plan = async (): Promise<Params<"radar.agent.launch">> => ({
      kind,
      args,
      model: model ?? undefined,
      env: await this.environmentOf(run),
      ...where,
    });
    return this.services.turns.launch(session, this.ownerOf(run), plan, signal);
  }

  take(step: "send" | "repair", { run, session }: Seat): Promise<void> {
    return this.services.turns[step](session, this.ownerOf(run));
  }

  async revive(run: RunRecord): Promise<void> {
    const agent = run.attempts[0]?.sessions[0]?.agent;
    if (agent) await this.services.call("radar.agent.start", { agent, env: await this.environmentOf(run) }, asRun(run));
  }

  /** Who is to take the work, if its agent is at a usage limit and another has quota. */
  standInFor(run: RunRecord, { phase, sessions: [lead], spec }: Attempt): AgentSpec | undefined {
    const { standIns } = run.target;
    if (!standIns || phase !== "working" || !lead || this.agentOf(lead)?.reason !== "usage-limit") return undefined;
    const env = this.environments.get(run.id) ?? process.env;
    const isOther = ({ kind, model }: AgentSpec): boolean => kind !== spec.kind || model !== spec.model;
    return standIns.find((one) => isOther(one) && this.services.use(QUOTA).spentUntil(one, env) === null);
  }

  private ownerOf(run: RunRecord): TurnOwner {
    return { ...asRun(run), save: () => this.book.save(run) };
  }

  /** The workers, and then whoever started them. */
  async stopAll(run: RunRecord, { sessions: [lead, ...workers] }: Attempt): Promise<void> {
    const stop = async (session: Session | undefined): Promise<void> => {
      const agent = session && this.agentOf(session);
      if (agent) await this.services.call("radar.agent.stop", { agent: agent.id }, asRun(run));
    };
    await Promise.all(workers.map(stop));
    await stop(lead);
  }
}
