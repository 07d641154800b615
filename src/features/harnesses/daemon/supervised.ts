// One harness: feeds its machine with what its agent does, and carries out the effects.

import { join } from "node:path";
import type { Keeper, StartOptions } from "../../../daemon/feature.ts";
import type { Variables } from "../../../daemon/lifecycle/launch-plan.ts";
import { alreadyRunning, notSettled } from "../../../daemon/lifecycle/starter.ts";
import { log, logFault, tryToStore } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import { type AgentRecord, isRecoverable, workerOf } from "../../../model/agent.ts";
import { type Censor, censorFor, type Secrets } from "../../../model/censor.ts";
import { messageOf, RadarError } from "../../../model/errors.ts";
import type { Failure } from "../../../model/state.ts";
import { attempt } from "../../../model/values.ts";
import type { Collection } from "../../../store/collection.ts";
import { hash } from "../../../system/digest.ts";
import { type Entry, isOneShot, restartOf } from "../model/entries.ts";
import type { Declared } from "../model/fields.ts";
import { type Effect, type Event, failureWords, isActive, type Job, type Policy, step } from "../model/machine.ts";
import { parseSchedule } from "../model/schedule.ts";
import { secretsOf } from "../model/secrets.ts";
import type { History } from "./history.ts";
import { Log } from "./logs.ts";
import type { Planner } from "./plan.ts";
import { clientFor, readyServer, spawn } from "./spawn.ts";

/** What is kept of a harness from one daemon to the next. */
export interface Stored {
  name: string;
  agent: string;
  job: Job;
  /** A digest of the keys with which it was last started. */
  ranAs: string | null;
  /** The variables of its env file whose values are hidden. */
  secretNames?: string[];
}

export interface Shared {
  services: Services;
  planner: Planner;
  history: History;
  store: Collection<Stored>;
  /** The daemon is stopping, and leaves whatever is due to the next one. */
  isPaused(): boolean;
  onChange(harness: Supervised): void;
}

const UNDECLARED: Omit<Policy, "ready"> = {
  enabled: false,
  autostart: false,
  oneShot: false,
  restart: "no",
  delayMs: 0,
  schedule: null,
  catchUp: false,
};

/** Of the keys that a running process cannot take up. */
function digestOf(declared: Declared): string {
  const { harness, args, prompt, prompt_file, model, auto_accept, max_turns, quiet } = declared;
  const place = [declared.workdir, declared.env_file, declared.backend, declared.tmux_socket];
  const keys = [harness, args, prompt, prompt_file, model, auto_accept, max_turns, quiet, place];
  return hash(JSON.stringify(keys), 16);
}

// The values of one harness's env file, for as long as its agent may still show them.
/** A resumed conversation draws again what was printed before the file was edited. */
const KEPT_VERSIONS = 4;

class KnownSecrets {
  list: Secrets = [];
  censor: Censor | undefined;
  private versions: Variables[] = [];

  add(variables: Variables): void {
    const others = this.versions.filter((version) => JSON.stringify(version) !== JSON.stringify(variables));
    this.versions = [...others, variables].slice(-KEPT_VERSIONS);
    this.list = secretsOf(...this.versions);
    this.censor = censorFor(this.list);
  }
}

export class Supervised implements Keeper {
  readonly graceMs = 10_000;
  readonly log: Log;
  /** Null once it has been taken out of the file. */
  entry: Entry | null = null;
  problem: string | null = null;
  private policy = UNDECLARED;
  private readonly secrets = new KnownSecrets();
  private knowsSecrets = false;
  private spawning: Promise<string[]> | null = null;
  /** The program that speaks to the server of its latest start. */
  private tmux = "";
  private fresh = false;
  private rebooted = false;

  constructor(
    readonly stored: Stored,
    private readonly shared: Shared,
  ) {
    // A name of 64 characters can be too long for a file's.
    const folder = Buffer.byteLength(stored.name) > 200 ? stored.agent : stored.name;
    this.log = new Log(join(shared.services.paths.stateDir, "logs", folder));
  }

  get record(): AgentRecord | undefined {
    return this.shared.services.fleet.byId(this.stored.agent);
  }

  get recoverable(): boolean {
    const { record, entry, policy, stored } = this;
    const down = stored.job.phase === "failed" || stored.job.phase === "stopped";
    return down && !!entry && !policy.oneShot && !!record && isRecoverable(record);
  }

  get oneShot(): boolean {
    return !!this.entry && isOneShot(this.entry.declared);
  }

  get outdated(): boolean {
    const { entry, stored } = this;
    return stored.job.phase === "running" && !!entry && stored.ranAs !== digestOf(entry.declared);
  }

  /** Takes in its table. `reconsider` acts on it. */
  declare(entry: Entry | null, autostart: boolean, problem: string | null): void {
    Object.assign(this, { entry, problem });
    if (!entry) this.policy = UNDECLARED;
    else if (entry.faults.length === 0) {
      const { declared } = entry;
      this.policy = {
        enabled: !!declared.enabled,
        autostart,
        oneShot: isOneShot(declared),
        restart: restartOf(declared),
        delayMs: (declared.restart_delay ?? 0) * 1000,
        schedule: declared.schedule === undefined ? null : parseSchedule(declared.schedule),
        catchUp: !!declared.catch_up,
      };
    } else this.policy = { ...this.policy, restart: restartOf(entry.declared) };
  }

  /** An entry with a fault says nothing sure of what is wanted, so that stays as it was. */
  reconsider(): void {
    const { entry } = this;
    this.apply({ type: !entry ? "removed" : entry.faults.length === 0 ? "configured" : "clock" });
  }

  setProblem(problem: string | null): void {
    if (problem === this.problem) return;
    this.problem = problem;
    this.apply({ type: "clock" });
  }

  /** Takes over from the last daemon: adopts what runs, and finishes what was cut short. */
  resume(rebooted: boolean): void {
    const { record, stored } = this;
    const { phase, since } = stored.job;
    this.rebooted = rebooted;
    if (phase === "starting" && !record?.run) {
      const ran = record?.end?.pane && record.end.at >= since;
      if (ran) this.apply({ type: "spawned", at: since });
      else this.perform({ type: "spawn" }, false);
    }
    if (phase === "stopping" && record?.run) this.perform({ type: "halt" }, false);
    this.observe(true);
  }

  /** Brings the machine in line with its agent. During a start, that waits until the start is over. */
  observe(atBoot = false): void {
    const { record, spawning, stored, shared } = this;
    const { job } = stored;
    if (spawning || shared.isPaused()) return;
    if (record?.run) {
      if (job.startedAt === null) this.apply({ type: "spawned", at: record.run.startedAt });
      return;
    }
    if (isActive(job)) {
      const { at = shared.services.clock.now(), code = null, lost = null } = record?.end ?? {};
      const unwatched = atBoot && lost === "server";
      this.apply({ type: "exited", at, code, lost: lost !== null, unwatched, erred: this.turnError !== null });
    }
    if (!this.rebooted) return;
    this.rebooted = false;
    this.apply({ type: "rebooted" });
  }

  apply(event: Event): void {
    const { stored, shared, problem } = this;
    const before = stored.job;
    const ready = problem === null && this.entry !== null;
    const [job, effects] = step(before, event, { ...this.policy, ready }, shared.services.clock.now());
    stored.job = job;
    if (JSON.stringify(job) !== JSON.stringify(before)) {
      this.save(job.held !== before.held || (job.phase === "starting" && this.policy.oneShot));
      if (job.phase !== before.phase) log("harness", { agent: stored.agent, phase: job.phase });
    }
    for (const effect of effects) this.perform(effect, event.type === "exited");
    const { record } = this;
    if (record) shared.services.fleet.apply(record, { type: "failure", failure: this.failure(record.failure) });
    shared.onChange(this);
  }

  async start(options: StartOptions): Promise<string[]> {
    await this.onRequest(options, async (record) => {
      if (record.run) throw alreadyRunning(record);
      this.apply({ type: "start" });
    });
    return (await this.spawning) ?? [];
  }

  async restart(options: StartOptions): Promise<string[]> {
    await this.onRequest(options, async (record) => {
      if (options.isSettled && !(await options.isSettled())) throw notSettled(record);
      this.apply({ type: "restart" });
      await this.halt(record);
    });
    return (await this.spawning) ?? [];
  }

  hold(): void {
    this.apply({ type: "stop" });
  }

  allow(change: "rename" | "forget"): void {
    const { name } = this.stored;
    if (!this.entry && change === "forget") return;
    const way = change === "forget" ? `"radar harness remove ${name}" deletes it` : "Its name comes from harness.toml";
    throw new RadarError("managed", `${name} belongs to harness.toml. ${way}.`);
  }

  /** Takes the values of its env file out of a text. Undefined if it has none. */
  get censor(): Censor | undefined {
    const { entry, shared, stored, secrets } = this;
    if (this.knowsSecrets || !entry) return secrets.censor;
    this.knowsSecrets = true;
    // An earlier daemon started it, and the file may have been edited or deleted since.
    const run = this.record?.run;
    const birth = stored.secretNames?.length ? workerOf(run) : null;
    const running = (birth && shared.services.observer.processes.environment(birth.pid)) || {};
    secrets.add(Object.fromEntries((stored.secretNames ?? []).map((name) => [name, running[name] ?? ""])));
    // If it cannot be read, the cause is in `problem`.
    attempt(() => secrets.add(shared.planner.envFileOf(entry.declared).variables));
    return secrets.censor;
  }

  /** The shell line by which the pane of this run joins the log. */
  openLog(runId: string): string {
    const { paths, scratch } = this.shared.services;
    return this.log.open(this.tmux, paths.assets, this.secrets.list, join(scratch(), `${runId}.secrets.launch`));
  }

  private get turnError(): string | null {
    const ending = this.record?.observation.ending;
    return ending?.outcome === "error" ? (ending.detail ?? "its turn ended in an error") : null;
  }

  private failure(earlier: Failure | undefined): Failure | undefined {
    const { job } = this.stored;
    if (job.failingSince === undefined) return undefined;
    const since = new Date(job.failingSince).toISOString();
    const same = earlier?.since === since ? earlier : undefined;
    if (same && isActive(job)) return same;
    const message = failureWords(job, this.problem, this.policy.oneShot ? this.turnError : null);
    return { since, message: this.censor?.(message) ?? message, seen: same?.seen ?? false };
  }

  private save(durably: boolean): void {
    const { stored, shared } = this;
    tryToStore(() => shared.store[durably ? "putDurably" : "put"](stored.name, stored));
  }

  /** Whatever could refuse does so before anything is stopped, or wanted. */
  private onRequest({ fresh }: StartOptions, act: (record: AgentRecord) => Promise<void>): Promise<void> {
    const { services, planner } = this.shared;
    const { name, agent } = this.stored;
    return services.lanes.run(agent, async () => {
      const { entry, record } = this;
      if (!entry || !record) {
        const way = `Put it back, or "radar agent forget ${name}"`;
        throw new RadarError("not_found", `${name} is no longer in harness.toml. ${way}.`);
      }
      await planner.plan(entry, 1000).catch((error) => {
        this.setProblem(messageOf(error));
        throw new RadarError("bad_harness", `${name} cannot start: ${messageOf(error)}`);
      });
      this.problem = null;
      this.fresh = !!fresh;
      await act(record).catch((error) => {
        this.fresh = false;
        throw error;
      });
    });
  }

  private async halt(record: AgentRecord): Promise<void> {
    if (record.run) await this.shared.services.launches.halt(record, this.graceMs);
  }

  private perform(effect: Effect, ran: boolean): void {
    const { services, history } = this.shared;
    const { name, agent } = this.stored;
    if (effect.type === "record") {
      const problem = !ran && effect.execution.outcome === "failed" ? this.problem : null;
      tryToStore(() => history.add(name, effect.execution, problem));
    } else if (effect.type === "halt") {
      const halt = async (): Promise<void> => this.record && this.halt(this.record);
      services.lanes.run(agent, halt).catch((error) => logFault("a harness could not be stopped", error));
    } else {
      this.spawning = services.lanes.run(agent, () => this.spawn());
      // Its cause is in `problem`.
      this.spawning.catch(() => {});
    }
  }

  private async spawn(): Promise<string[]> {
    const { entry, record, fresh, stored, shared } = this;
    const isDue = (): boolean => stored.job.phase === "starting" && !record?.run && !shared.isPaused();
    Object.assign(this, { fresh: false, rebooted: false });
    try {
      if (!entry || !record || !isDue()) return [];
      const command = await shared.planner.plan(entry);
      const server = await readyServer(entry.declared, record, shared.services);
      if (!isDue()) return [];
      const at = shared.services.clock.now();
      this.tmux = clientFor(server, shared.services);
      this.secrets.add(command.fromFile);
      stored.secretNames = [...new Set(this.secrets.list.map(([name]) => name))];
      stored.ranAs = digestOf(entry.declared);
      this.save(false);
      const notes = await spawn(record, entry.declared, command, { server, fresh }, shared.services);
      this.apply({ type: "spawned", at });
      return notes;
    } catch (error) {
      this.problem = messageOf(error);
      this.apply({ type: "refused" });
      throw new RadarError("bad_harness", `${stored.name} cannot start: ${this.problem}`);
    } finally {
      this.spawning = null;
      this.observe();
    }
  }
}
