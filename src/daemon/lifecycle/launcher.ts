import { randomUUID } from "node:crypto";
import { rmSync, unlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { kindNamed, lastingArguments } from "../../agents/kinds.ts";
import { askVersion, tooOld } from "../../agents/version.ts";
import {
  type AgentProcess,
  type AgentRecord,
  newProcess,
  newRecord,
  type PaneRef,
  type Recipe,
} from "../../model/agent.ts";
import { codeOf, RadarError } from "../../model/errors.ts";
import { checkName, checkWorkspaceName } from "../../model/names.ts";
import { hasEnded } from "../../model/state.ts";
import { nameHint } from "../../model/task-name.ts";
import type { Destination } from "../../mux/multiplexer.ts";
import type { Params } from "../../protocol/methods.ts";
import { RUN_VARIABLE } from "../../system/environment.ts";
import { isDirectory } from "../../system/files.ts";
import { loginEnvironment } from "../../system/login-shell.ts";
import { projectOf } from "../../system/programs.ts";
import type { Core } from "../core.ts";
import type { Preparation } from "../feature.ts";
import { log, logFault } from "../log.ts";
import { startAllowanceMs } from "../observe/occupant.ts";
import { homeVariablesOf, recipeEnvironments } from "../observe/recipes.ts";
import type { PaneTarget, ServerWatch } from "../observe/server-watch.ts";
import {
  checkDirectory,
  encodeLaunch,
  inheritable,
  locateProgram,
  unpassableNote,
  type Variables,
  withModel,
} from "./launch-plan.ts";
import { siteAt } from "./site.ts";

/** Where an agent's tab goes. */
export interface Site {
  server: ServerWatch;
  workspace: { id: string } | { name: string } | "project";
  /** In place of a tab of its own, a split of this pane. */
  beside?: PaneRef;
}

const SHOWN_LINES = 20;
/** How long a launcher may take to say that it has started its program. */
const PANE_OPENING_MS = 10_000;

/** False if the file had gone already. */
function takeBack(file: string): boolean {
  try {
    unlinkSync(file);
    return true;
  } catch (error) {
    return codeOf(error) !== "ENOENT";
  }
}

/** Gives agents their panes. */
export class Launcher {
  /** Each agent's launch environment, for restarts. It is never stored. */
  readonly environments = new Map<string, Variables>();
  /** The names of agents that are being prepared, and are not stored yet. */
  private readonly held = new Set<string>();

  constructor(private readonly core: Core) {
    core.fleet.follow(null, ({ id }) => this.environments.delete(id));
  }

  /** `onRecorded` runs once the agent is stored and before it has a pane. */
  async launch(
    params: Params<"radar.agent.launch">,
    onRecorded: (record: AgentRecord) => void,
  ): Promise<{ record: AgentRecord; notes: string[] }> {
    const { cwd } = params;
    const given = params.name === undefined ? null : checkName(params.name);
    checkDirectory(cwd);
    const site = await this.siteFor(params);
    const env = inheritable(params.env ?? (await loginEnvironment(cwd)));
    const kind = kindNamed(basename(params.kind));
    const program = locateProgram(params.kind, kind, env, cwd);
    const args = withModel(kind, params.args ?? [], params.model);
    await site.server.mux.start();

    if (given) this.checkFree(given);
    const name = given ?? this.core.fleet.freeName(nameHint(kind.name, params.prompt, params.name_from), this.held);
    const launch = { name, kind: kind.name, cwd, args, env };
    const prepared: Preparation[] = [];
    let placed: AgentRecord | undefined;
    this.held.add(name);
    try {
      for (const feature of this.core.features) {
        const step = (await feature.prepare?.(params, launch)) ?? {};
        prepared.push(step);
        Object.assign(launch, { cwd: step.cwd ?? launch.cwd, args: step.args ?? launch.args });
        if (step.workspace && site.workspace === "project") site.workspace = { name: step.workspace };
      }
      const recipe: Recipe = {
        kind: kind.name,
        program,
        args: lastingArguments(kind, launch.args) ?? [...launch.args],
        homeVariables: homeVariablesOf(kind, env),
        variableNames: Object.keys(env),
        byHand: false,
      };
      const workspace =
        params.workspace ?? prepared.findLast((step) => step.workspace)?.workspace ?? projectOf(launch.cwd).name;
      const identity = { name, cwd: launch.cwd, workspace, recipe };
      const record = await this.create(identity, site, [program, ...launch.args], env, (made) => {
        placed = made;
        this.core.fleet.apply(made, { type: "model", model: params.model ?? null });
        for (const step of prepared) step.onRecorded?.(made);
        onRecorded(made);
      });
      return { record, notes: [...prepared.flatMap(({ notes = [] }) => notes), ...unpassableNote(env)] };
    } catch (error) {
      if (!placed?.run) for (const step of prepared.reverse()) await step.undo?.();
      throw error;
    } finally {
      this.held.delete(name);
    }
  }

  /** Starts a child beside its parent's pane, with exactly the command that it is given. */
  async spawn(
    parent: PaneTarget,
    [executable = "", ...args]: readonly string[],
    directory: string | undefined,
    env: Variables,
    onRecorded: (record: AgentRecord) => void,
  ): Promise<AgentRecord> {
    const { server, ref, info } = parent;
    const cwd = directory ?? (await server.mux.occupations()).get(ref.id)?.cwd ?? "";
    checkDirectory(cwd);
    const kind = kindNamed(basename(executable));
    const program = locateProgram(executable, kind, env, cwd);
    const name = this.core.fleet.freeName(kind.name, this.held);
    const recipe: Recipe = {
      kind: kind.name,
      program,
      args: [],
      homeVariables: {},
      variableNames: [],
      byHand: false,
      spawned: true,
    };
    const site: Site = { server, workspace: info.workspaces[0], beside: ref };
    const identity = { name, cwd, workspace: info.workspaces[0].name, recipe };
    return this.create(identity, site, [program, ...args], env, onRecorded);
  }

  private async create(
    identity: Pick<AgentRecord, "name" | "cwd" | "workspace" | "recipe">,
    site: Site,
    argv: readonly string[],
    env: Variables,
    onRecorded: (record: AgentRecord) => void,
  ): Promise<AgentRecord> {
    const { fleet } = this.core;
    const record = newRecord({ id: randomUUID(), socket: site.server.mux.socket, ...identity }, this.core.clock.now());
    fleet.add(record);
    try {
      onRecorded(record);
      await this.run(record, site, argv, env);
    } catch (error) {
      if (!record.run) fleet.remove(record);
      throw error;
    }
    return record;
  }

  /** As it was launched, or failing that as its process has it. */
  environmentOf({ id, run }: AgentRecord): Variables | undefined {
    const birth = run?.process;
    return this.environments.get(id) ?? (birth && this.core.observer.processes.environment(birth.pid)) ?? undefined;
  }

  checkFree(name: string): void {
    const holder = this.core.fleet.lookUp(name);
    if (!holder && !this.held.has(name)) return;
    const again = holder && isDirectory(holder.cwd) ? `"radar start ${name}" runs it again, and ` : "";
    const way = holder?.end ? `It has ended: ${again}"radar agent forget ${name}" frees the name` : "Choose another";
    throw new RadarError("name_taken", `The name ${name} is taken. ${way}.`);
  }

  /** Starts a new run of a stored agent. */
  async run(
    record: AgentRecord,
    site: Site,
    [program = "", ...args]: readonly string[],
    env: Variables,
  ): Promise<void> {
    const { fleet, observer, paths } = this.core;
    const { server } = site;
    const kind = kindNamed(record.recipe.kind);
    const wiring = record.recipe.spawned
      ? undefined
      : kind.wire?.({ args, env, cwd: record.cwd, assets: paths.assets });
    const run = { ...newProcess(randomUUID(), true, this.core.clock.now()), args: record.sleep?.args };
    const start = { runId: run.id, args: wiring?.args ?? args, env: { ...env, ...wiring?.env } as Variables };
    for (const feature of this.core.features) {
      const more = feature.wire?.(record, start);
      Object.assign(start, { args: more?.args ?? start.args, env: { ...start.env, ...more?.env } });
    }
    const variables = { ...start.env, RADAR_AGENT_ID: record.id, [RUN_VARIABLE]: run.id };
    const file = join(this.core.scratch(), `${run.id}.launch`);
    writeFileSync(file, encodeLaunch(record.cwd, variables, [program, ...start.args], wiring?.again), { mode: 0o600 });

    // A wrapper that is known to run an agent is starting until that agent is up.
    const awaited = kindNamed(record.inner?.kind ?? kind.name);
    const upBy = run.startedAt + PANE_OPENING_MS + startAllowanceMs(awaited);
    const tracker = observer.track(record, server, run);
    tracker.placedAt = Number.POSITIVE_INFINITY;
    fleet.apply(record, { type: "launched", kind: awaited.name, socket: server.mux.socket, run, upBy });
    this.removeFilesAfter(record, run).catch((error) => logFault("a launch's files could not be removed", error));
    this.environments.set(record.id, env);
    recipeEnvironments.set(record.recipe, env);
    try {
      const argv = ["/bin/sh", join(paths.assets, "launch.sh"), run.id, file, server.mux.own ? "own" : "guest"];
      observer.place(tracker, await this.openTab(site, record, argv));
    } catch (error) {
      // A paused server may yet make the pane. The launcher there runs the agent only if it is the one to remove the file.
      if (takeBack(file)) {
        observer.end(tracker, { at: this.core.clock.now(), code: null, lost: "pane" });
        throw error;
      }
      // Only the reply was lost, so the next listing finds the pane, or that it has gone.
      if (!run.pane) tracker.placedAt = this.core.clock.monotonic();
    }
    log("agent launched", { agent: record.id, kind: record.kind });
    await server.refresh();
    tracker.lookSoon();
  }

  /** A pane that dies before it has read them would leave them, and they hold secrets. */
  private async removeFilesAfter(record: AgentRecord, run: AgentProcess): Promise<void> {
    const stem = join(this.core.scratch(), run.id);
    await this.core.fleet.until(record, () => record.run !== run).catch(() => {});
    for (const ending of ["launch", "secrets.launch"]) rmSync(`${stem}.${ending}`, { force: true });
  }

  /** Resolves once the agent has left `starting`. Fails, with its last output, if it ended instead. */
  async ready(record: AgentRecord, signal?: AbortSignal): Promise<void> {
    await this.core.fleet.until(record, () => record.state !== "starting", signal);
    if (record.state === "unknown" || hasEnded(record.state)) await this.checkVersion(record);
    if (!hasEnded(record.state)) return;
    const screen = this.core.fleet.store.text(record.id, "screen") ?? "";
    const lines = screen.split("\n").filter((line) => line.trim() !== "");
    const output =
      lines.length > 0 ? ` Its last output:\n${lines.slice(-SHOWN_LINES).join("\n")}` : " It printed nothing.";
    throw new RadarError("agent_exited", `${record.name} exited before it was ready: ${record.detail}.${output}`);
  }

  /** An old version dies of Radar's flags, or draws a screen that no rule knows. */
  private async checkVersion(record: AgentRecord): Promise<void> {
    const { name, recipe, cwd, wasReady, stopped } = record;
    const [kind, env] = [kindNamed(recipe.kind), this.environments.get(record.id)];
    if (!kind.oldest || !env || stopped || (wasReady && record.run)) return;
    const old = tooOld(kind, await askVersion(recipe.program, env, cwd));
    if (!old) return;
    if (record.run) throw new RadarError("too_old", `${old}. Update it, then run "radar restart ${name}".`);
    throw new RadarError(
      "agent_exited",
      `${name} exited before it was ready, as ${old}. Update it, then run "radar start ${name}".`,
    );
  }

  private async siteFor({ here, caller, workspace, place }: Params<"radar.agent.launch">): Promise<Site> {
    if (place !== undefined) return siteAt(this.core.observer.servers.all(), place);
    const { servers } = this.core.observer;
    const named = workspace === undefined ? null : { name: checkWorkspaceName(workspace) };
    const host = (here ?? this.core.settings.config.launch.here) ? servers.hostOf(caller) : null;
    await host?.refresh();
    host?.checkAvailable();
    const id = host?.inventory && host.mux.workspaceOf(caller, host.inventory);
    if (host && id) return { server: host, workspace: named ?? { id } };
    if (here)
      throw new RadarError(
        "not_in_tmux",
        servers.own.mux.backend === "herdr"
          ? "--here needs Radar's Herdr, or a running tmux, around this terminal. Run it inside one, or leave --here out."
          : "--here needs a running tmux around this terminal. Run it inside tmux, or leave --here out.",
      );
    return { server: servers.own, workspace: named ?? "project" };
  }

  /** One at a time in each server, so that two launches never both make the same workspace. */
  private openTab({ server, workspace, beside }: Site, record: AgentRecord, argv: string[]): Promise<PaneRef> {
    const attempt = async (): Promise<PaneRef> => {
      if (beside) return server.mux.split(beside, "right", record.cwd, argv);
      await server.refresh();
      return server.mux.openTab(destinationIn(server, workspace, record.cwd), record.name, argv);
    };
    // The workspace can close with its last pane just as it is chosen.
    const retry = (error: unknown): Promise<PaneRef> =>
      codeOf(error) === "pane_gone" ? attempt() : Promise.reject(error);
    return this.core.lanes.run(server.mux.socket, () => attempt().catch(retry));
  }
}

function destinationIn(server: ServerWatch, workspace: Site["workspace"], cwd: string): Destination {
  if (typeof workspace === "object" && "id" in workspace) return workspace;
  const { name, root } = projectOf(cwd);
  const existing = server.workspaces();
  // Two projects can share a folder name.
  const clash = existing.some(
    (other) => other.name === name && other.directory !== root && basename(other.directory) === name,
  );
  const wanted = workspace === "project" ? (clash ? `${basename(dirname(root))}/${name}` : name) : workspace.name;
  return existing.find((other) => other.name === wanted) ?? { name: wanted, directory: root };
}
