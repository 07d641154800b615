// Runs an ended agent again, in its own conversation.

import { kindNamed, resumeOf } from "../../agents/kinds.ts";
import { type AgentProcess, type AgentRecord, type End, isRecoverable, type Recipe } from "../../model/agent.ts";
import { codeOf, messageOf, RadarError, relayedError } from "../../model/errors.ts";
import { loginEnvironment } from "../../system/login-shell.ts";
import type { Env } from "../../system/paths.ts";
import type { Core } from "../core.ts";
import { keeperOf, wake } from "../core.ts";
import type { StartOptions } from "../feature.ts";
import { log } from "../log.ts";
import { homeEnvironment, recipeEnvironments } from "../observe/recipes.ts";
import { StartCheck } from "./confirm.ts";
import {
  checkDirectory,
  inheritable,
  missingNote,
  relocateProgram,
  type Variables,
  withHomeVariables,
  withoutRemoved,
  wrapperNote,
} from "./launch-plan.ts";
import type { Launcher, Site } from "./launcher.ts";
import { noWider } from "./permissions.ts";
import { checkNotOpen, outlastRestore } from "./rivals.ts";
import type { Stopper } from "./stopper.ts";

export interface Recovery {
  started: AgentRecord[];
  notes: string[];
  failed: { name: string; code: string; message: string }[];
}

export interface Plan {
  recipe: Recipe;
  program: string;
  env: Variables;
  sessionId: string | null;
  notes: string[];
  /** For a new conversation, in place of the recipe's. */
  firstArgs?: string[];
  site?: Site;
  /** The agent that the program, a wrapper, is to run and pass the arguments to. */
  inner?: Recipe;
  cwd?: string;
}

export function notSettled({ name }: AgentRecord): RadarError {
  return new RadarError("not_settled", `${name} is busy, or has a draft or a queued prompt, so it was left running.`);
}

export function alreadyRunning({ name }: AgentRecord): RadarError {
  return new RadarError("already_running", `${name} is running. "radar restart ${name}" starts it again.`);
}

/** Agents are heavy as they load, so a fleet comes back a few at a time. */
const STARTED_AT_ONCE = 3;
const NEVER_SAVED =
  /no (\w+ ){0,2}(conversation|session)s? found|invalid session|session not found|Session "[^"]+" not\s+found|no session, task, or name matched/i;
/** If the machine is going down, the daemon is next, and should start nothing meanwhile. */
const SHUTDOWN_WAIT_MS = 1500;

function followMove(fleet: Core["fleet"], record: AgentRecord): void {
  const lastScreen = fleet.store.text(record.id, "screen") ?? "";
  const recipe = record.inner ?? record.recipe;
  const env = homeEnvironment(recipe);
  const id = record.session && resumeOf(recipe)?.movedTo?.(record.session.id, env, lastScreen);
  if (id) fleet.apply(record, { type: "session", session: { id, used: true } });
}

/** Most agents refuse a conversation that has gone, and say so themselves. */
function checkSaved(name: string, recipe: Recipe, sessionId: string, base: Env, cwd: string): void {
  const { resume, transcripts } = kindNamed(recipe.kind);
  if (!resume?.opensEmpty || !transcripts) return;
  const env = { ...base, ...recipe.homeVariables };
  if (transcripts.find(sessionId, { ...env, ...transcripts.homeOf?.({ args: recipe.args, env, cwd }) })) return;
  throw new RadarError(
    "cannot_resume",
    `${name} cannot be resumed: its conversation (${sessionId}) has been deleted. "radar start ${name} --fresh" begins a new one.`,
  );
}

/** The conversation to resume, or null for a new one. Never a guess. */
function conversationOf(record: AgentRecord, fresh: boolean): { sessionId: string | null; notes: string[] } {
  const { name, session, recipe, observation } = record;
  const resume = resumeOf(recipe);
  if (fresh) return { sessionId: null, notes: [] };
  if (session && resume) return { sessionId: session.id, notes: [] };
  if (!session && observation.turn === 0 && !recipe.byHand) {
    return { sessionId: null, notes: resume ? [`${name} had no conversation yet, so it begins a new one.`] : [] };
  }
  const why = resume
    ? "Radar does not know which conversation was its own"
    : `Radar cannot resume a conversation of ${recipe.kind}`;
  throw new RadarError(
    "cannot_resume",
    `${name} cannot be resumed: ${why}. "radar start ${name} --fresh" begins a new one.`,
  );
}

export class Starter {
  private readonly check: StartCheck;
  /** The conversation that each run was to open. */
  private readonly resumed = new WeakMap<AgentProcess, AgentRecord["session"]>();
  private readonly tried = new WeakSet<End>();

  constructor(
    private readonly core: Core,
    private readonly launcher: Launcher,
    private readonly stopper: Stopper,
  ) {
    this.check = new StartCheck(core, launcher, stopper);
  }

  /** Returns notes for the user. */
  start(record: AgentRecord, options: StartOptions): Promise<string[]> {
    const keeper = keeperOf(this.core, record);
    if (keeper) return keeper.start(options);
    if (!record.sleep) return this.resume(record, options);
    if (!options.fresh) return wake(this.core, record, options);
    return this.core.lanes
      .run(record.id, async () => {
        if (record.sleep) await this.stopper.halt(record);
      })
      .then(() => this.resume(record, options));
  }

  /** Starts an agent that has no process and no keeper. */
  resume(record: AgentRecord, options: StartOptions): Promise<string[]> {
    return this.confirmed(record, options, async () => {
      if (record.run) throw alreadyRunning(record);
      if (record.session && !options.fresh) await outlastRestore(this.core, record, record.session.id);
      if (record.run)
        return [`Herdr has resumed ${record.name} by itself, without the flags that it was launched with.`];
      await options.check?.();
      const plan = await this.plan(record, options);
      await this.stopper.endSurvivors(record, false);
      return this.execute(record, plan);
    });
  }

  /** Everything that could refuse is checked before the agent is stopped. Its queue is kept. */
  restart(record: AgentRecord, options: StartOptions): Promise<string[]> {
    const keeper = keeperOf(this.core, record);
    if (keeper) return keeper.restart(options);
    if ((record.sleep || !record.run) && !options.isSettled) return this.start(record, options);
    return this.confirmed(record, options, async () => {
      const plan = await this.plan(record, options);
      // Its mode may have been changed just now.
      await this.core.observer.trackerOf(record)?.lookNow();
      if (options.isSettled && !(await options.isSettled())) throw notSettled(record);
      await this.stopper.halt(record);
      // Its last words may have named another conversation.
      return this.execute(record, { ...plan, sessionId: plan.sessionId && (record.session?.id ?? null) });
    });
  }

  private async confirmed(
    record: AgentRecord,
    options: StartOptions,
    begin: () => Promise<string[]>,
  ): Promise<string[]> {
    const { notes, run } = await this.core.lanes.run(record.id, async () => ({
      notes: await begin(),
      run: record.run,
    }));
    const checked = this.check.confirm(record, run, (run && this.resumed.get(run)) ?? null);
    if (options.no_wait) {
      checked.catch((error) => log("a start failed", { agent: record.id, code: codeOf(error) ?? null }));
      return notes;
    }
    const more = await checked.catch((error) => {
      // What is missing may be why.
      throw relayedError(codeOf(error), [messageOf(error), ...notes].join("\n"));
    });
    return [...this.lessSupplied(record, notes), ...more];
  }

  /** Its program can be a wrapper that sets again what seemed to be missing. */
  private lessSupplied({ name, recipe, run }: AgentRecord, notes: string[]): string[] {
    const given = inheritable(recipeEnvironments.get(recipe) ?? {});
    const [foreseen] = missingNote(name, recipe, given);
    const actual = foreseen && run?.worker && this.core.observer.processes.environment(run.worker.pid);
    return notes.flatMap((note) =>
      actual && note === foreseen ? missingNote(name, recipe, { ...given, ...actual }) : note,
    );
  }

  async recover(options: StartOptions, wanted: (record: AgentRecord) => boolean = () => true): Promise<Recovery> {
    const isDown = (record: AgentRecord): boolean => keeperOf(this.core, record)?.recoverable ?? isRecoverable(record);
    const waiting = this.core.fleet.all().filter((record) => isDown(record) && wanted(record));
    const recovery: Recovery = { started: [], notes: [], failed: [] };
    const work = async (): Promise<void> => {
      for (let record = waiting.shift(); record; record = waiting.shift()) {
        try {
          if (!isDown(record)) continue;
          recovery.notes.push(...(await this.start(record, options)));
          await this.launcher.ready(record);
          recovery.started.push(record);
        } catch (error) {
          if (codeOf(error) === "already_running") continue;
          recovery.failed.push({ name: record.name, code: codeOf(error) ?? "internal", message: messageOf(error) });
        }
      }
    };
    await Promise.all(Array.from({ length: STARTED_AT_ONCE }, work));
    return recovery;
  }

  /** Brings back, once for each loss, the agents that Radar launched and that went down with their server. */
  recoverUnasked(): void {
    // Each loss gets one try, which is not to be spent on a Herdr that has yet to come back.
    if (this.core.observer.servers.own.status === "unavailable") return;
    const isDue = ({ end, recipe }: AgentRecord): boolean =>
      end?.lost === "server" &&
      !recipe.byHand &&
      !this.tried.has(end) &&
      this.core.clock.now() > end.at + SHUTDOWN_WAIT_MS;
    const due = new Set(this.core.fleet.all().filter((record) => isDue(record) && !keeperOf(this.core, record)));
    if (due.size === 0) return;
    for (const { end } of due) if (end) this.tried.add(end);
    void this.recover({}, (record) => due.has(record)).then(({ started, failed }) =>
      log("agents brought back", { started: started.length, failed: failed.length }),
    );
  }

  /** For an agent that was launched in a conversation: the check that a start gets. Returns notes for the user. */
  confirmOpened(record: AgentRecord, sessionId: string): Promise<string[]> {
    return this.check.confirm(record, record.run, { id: sessionId, used: true });
  }

  /** How it would be run again. */
  async plan(record: AgentRecord, options: StartOptions): Promise<Plan> {
    const { observer } = this.core;
    if (!record.run) followMove(this.core.fleet, record);
    const { name, run, inner, session } = record;
    // The conversation is that of the agent inside a wrapper or a shell. Unless that passes arguments on, it runs alone.
    const wrapped = inner?.through ? inner : undefined;
    const unwrapped = !wrapped && !options.fresh && session && inner && resumeOf(inner) ? inner : null;
    const recipe = unwrapped ?? record.recipe;
    const kind = kindNamed(recipe.kind);
    const agent = wrapped ? { ...wrapped, byHand: false } : recipe;
    const { sessionId, notes } = conversationOf({ ...record, recipe: agent }, !!options.fresh);
    if (recipe.spawned)
      throw new RadarError("managed", `${name} was started for another agent, and only that one starts it again.`);
    if (recipe.unreadable)
      throw new RadarError(
        "cannot_resume",
        `Radar could not tell the flags of ${name} from its prompt, which on this system takes a working perl. Start it again by hand.`,
      );
    checkNotOpen(this.core, record, sessionId);
    const cwd = recipe.cwd ?? record.cwd;
    checkDirectory(cwd, `${name} ran there. Put it back, or drop the agent with "radar agent forget ${name}"`);
    const birth = (unwrapped && run?.worker) ?? run?.process;
    const asItRan =
      recipeEnvironments.get(recipe) ??
      (unwrapped ? undefined : this.launcher.environments.get(record.id)) ??
      (birth && observer.processes.environment(birth.pid));
    const base = asItRan ?? withoutRemoved(options.env ?? (await loginEnvironment(cwd)), recipe);
    const env = withHomeVariables(inheritable(base), kind, recipe);
    if (sessionId && session?.used) checkSaved(name, agent, sessionId, env, cwd);
    return {
      recipe,
      program: relocateProgram(recipe, kind, env, cwd),
      env,
      sessionId,
      cwd,
      notes: [...notes, ...missingNote(name, recipe, env), ...(asItRan ? [] : wrapperNote(name, recipe, env))],
      ...(wrapped && { inner: wrapped }),
    };
  }

  /** The caller holds the agent's lane. */
  async execute(record: AgentRecord, plan: Plan): Promise<string[]> {
    const { recipe, program, env, sessionId, notes, inner } = plan;
    const { session } = record;
    const { before = [], args: lasting = recipe.args } = inner?.through ?? {};
    const resuming = sessionId ? await noWider(record, record.sleep?.args ?? lasting, env) : [];
    const site = plan.site ?? (await this.siteOf(record));
    checkNotOpen(this.core, record, sessionId);
    const resume = resumeOf(inner ?? recipe);
    this.core.fleet.apply(record, {
      type: "planned",
      session: sessionId ? record.session : null,
      recipe: { ...recipe, program, byHand: false, cwd: undefined },
      inner,
      cwd: plan.cwd ?? record.cwd,
    });
    if (!sessionId && record.modes) this.core.fleet.apply(record, { type: "modes", modes: undefined });
    const args = sessionId && resume ? resume.args(resuming, sessionId) : (plan.firstArgs ?? lasting);
    await this.launcher.run(record, site, [program, ...before, ...args], env);
    if (record.run && sessionId) this.resumed.set(record.run, session);
    if (!sessionId || session?.used || recipe.byHand) return notes;

    // Agents save a conversation only once it has a turn, and refuse to resume one that they never saved.
    const resumed = await this.launcher.ready(record).then(
      () => true,
      () => false,
    );
    if (resumed || !NEVER_SAVED.test(this.core.fleet.store.text(record.id, "screen") ?? "")) return notes;
    const note = `${record.name} had said nothing in its conversation, so it begins a new one.`;
    return this.execute(record, { ...plan, sessionId: null, notes: [...notes, note] });
  }

  /** Back where it was. A user's server that is not running is not Radar's to start, so its agents come to Radar's own. */
  private async siteOf(record: AgentRecord): Promise<Site> {
    const { servers } = this.core.observer;
    const home = servers.at(record.socket);
    await home?.refresh();
    const server = home?.status === "running" ? home : servers.own;
    await server.mux.start();
    return { server, workspace: { name: record.workspace } };
  }
}
