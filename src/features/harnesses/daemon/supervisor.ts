// Keeps the set of harnesses in line with harness.toml, and wakes each when it is due.

import { randomUUID } from "node:crypto";
import { watchFile } from "../../../config/watch.ts";
import type { Feature } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import type { Censor } from "../../../model/censor.ts";
import { messageOf } from "../../../model/errors.ts";
import { noSuch } from "../../../model/names.ts";
import type { Results } from "../../../protocol/methods.ts";
import type { Agent } from "../../../protocol/views.ts";
import { startsAtLogin } from "../../../setup/services/status.ts";
import { Collection } from "../../../store/collection.ts";
import { Debouncer } from "../../../system/clock.ts";
import { HARNESS_KINDS } from "../kinds.ts";
import type { Entry } from "../model/entries.ts";
import { dueAt, isActive, newJob } from "../model/machine.ts";
import type { Harness } from "../protocol.ts";
import { harnessProblems, UNSTARTED } from "../words.ts";
import { History } from "./history.ts";
import { Planner } from "./plan.ts";
import { Source } from "./source.ts";
import { placeholderAgent } from "./spawn.ts";
import { type Shared, Supervised } from "./supervised.ts";
import { harnessRow, harnessView, profileView } from "./views.ts";

/** On top of the watch's own wait. A file caught empty in the middle of a save would stop every harness. */
const RELOAD_DELAY_MS = 400;
const RECHECK_MS = 5000;
const FIRST_CHECK_MS = 1000;
/** Timers stand still while the machine sleeps, so anything further off is left to the tick. */
const TIMER_MS = 3000;
/** A section goes out whole, so a burst of changes to a large one is sent together. */
const PUBLISH_MS_PER_HARNESS = 0.5;

export class Supervisor implements Feature {
  readonly rowNames = { harness: { name: true } } as const;
  readonly source: Source;
  readonly shared: Shared;
  /** The machine's last boot, and the active profile. */
  readonly memory: Collection<string>;
  private readonly byName = new Map<string, Supervised>();
  private readonly byAgent = new Map<string, Supervised>();
  private watch: { ensure(): void } | undefined;
  private stage: "new" | "open" | "closed" = "new";
  private dueAt = Number.POSITIVE_INFINITY;
  private readonly timers: Partial<Record<"due" | "reload", NodeJS.Timeout>> = {};
  private readonly publishing: Debouncer;
  private checking: Promise<unknown> = Promise.resolve();
  private checkedAt = 0;
  private lastCreatedAt = 0;

  constructor(private readonly services: Services) {
    const { db, paths, clock } = services;
    this.publishing = new Debouncer(clock, 0, () => this.publish());
    this.source = new Source(paths, db);
    this.memory = new Collection(db, "supervisor");
    this.shared = {
      services,
      planner: new Planner(paths.configDir),
      history: new History(db),
      store: new Collection(db, "harnesses"),
      isPaused: () => this.stage !== "open",
      onChange: (harness) => this.changed(harness),
    };
    for (const stored of this.shared.store.all()) this.admit(new Supervised(stored, this.shared));
    // Now, because the screens of agents that ended meanwhile are stored before `start`.
    this.declare();
  }

  censorOf(id: string): Censor | undefined {
    return this.byAgent.get(id)?.censor;
  }

  keeperOf({ id }: AgentRecord): Supervised | undefined {
    return this.byAgent.get(id);
  }

  wire(record: AgentRecord, { runId }: { runId: string }): { env: Record<string, string> } {
    return { env: { RADAR_FIRST: this.logLine(record, runId) } };
  }

  async problems(): Promise<string[]> {
    return harnessProblems(await this.current());
  }

  row({ id }: AgentRecord): Partial<Agent> {
    const harness = this.byAgent.get(id);
    return harness ? harnessRow(harness) : { harness: null, failure: null };
  }

  async start(): Promise<void> {
    const { fleet, observer } = this.services;
    const births = [1, process.pid].map((pid) => observer.processes.info(pid)?.birth);
    const boot = `${births[1]?.bootId} ${births[0]?.startTicks}`;
    const rebooted = this.memory.get("boot") !== boot;
    this.stage = "open";
    fleet.subscribe(({ type, record }) => {
      const harness = this.byAgent.get(record.id);
      if (type === "removed") return this.forgotten(harness);
      harness?.observe();
      if (type === "failure") this.changed(harness);
    });
    for (const harness of this.byName.values()) harness.resume(rebooted);
    if (rebooted) this.memory.put("boot", boot);
    this.watch = watchFile(this.source.path, () => {
      clearTimeout(this.timers.reload);
      this.timers.reload = setTimeout(() => this.reload(), RELOAD_DELAY_MS);
    });
    this.source.read();
    this.reconsider();
    await Promise.race([this.checking, this.services.clock.sleep(FIRST_CHECK_MS)]);
  }

  tick(): void {
    this.watch?.ensure();
    if (this.source.worthRetrying && this.source.read()) this.reload();
    this.arm();
    if (this.services.clock.now() > this.checkedAt + RECHECK_MS) this.check((harness) => harness.problem !== null);
  }

  reload(): void {
    if (this.stage !== "open") return;
    this.source.read();
    this.shared.planner.forgetLogins();
    this.reconsider();
  }

  close(): void {
    this.stage = "closed";
    this.publishing.cancel();
    for (const timer of Object.values(this.timers)) clearTimeout(timer);
  }

  /** Once the checks that are under way are done. */
  async current(): Promise<Results["radar.harness.list"]> {
    await this.checking;
    return this.listing();
  }

  /** One that has left the file is found only for its log. */
  find(nameOrId: string, gone = false): Supervised {
    const harness = this.byName.get(nameOrId.normalize("NFC")) ?? this.byAgent.get(nameOrId);
    if (harness && (harness.entry || gone)) return harness;
    const names = this.source.declarations.entries.map(({ name }) => name);
    throw noSuch("harness", nameOrId, names, "radar harness list");
  }

  view(harness: Supervised): Harness {
    return harnessView(harness, harness.entry as Entry, this.source.declarations.profiles);
  }

  listing(): Results["radar.harness.list"] {
    const { path, error, declarations } = this.source;
    const { entries, profiles, warnings } = declarations;
    const active = this.memory.get("profile");
    const unstarted = entries.some(({ declared }) => declared.schedule !== undefined) && !startsAtLogin();
    return {
      harnesses: entries.flatMap(({ name }) => this.byName.get(name) ?? []).map((harness) => this.view(harness)),
      profiles: profiles.map((profile) => profileView(profile, profile.name === active)),
      file: { path, error, warnings: unstarted ? [...warnings, UNSTARTED] : warnings, kinds: HARNESS_KINDS },
    };
  }

  publish(): void {
    this.publishing.cancel();
    const { harnesses, profiles, file } = this.listing();
    const { rows } = this.services;
    rows.setSection("harnesses", harnesses);
    rows.setSection("profiles", profiles);
    rows.setSection("harness_file", file);
  }

  /** Why a name cannot be a harness's, if another agent has it. */
  clashOf(name: string): string | null {
    const holder = this.services.fleet.lookUp(name);
    if (!holder || this.byAgent.has(holder.id)) return null;
    return `name ${name} belongs to another agent. Free it with "radar agent rename" or "radar agent forget".`;
  }

  private admit(harness: Supervised): Supervised {
    this.byName.set(harness.stored.name, harness);
    this.byAgent.set(harness.stored.agent, harness);
    return harness;
  }

  private declare(): void {
    const { entries, profiles } = this.source.declarations;
    const names = new Set(entries.map(({ name }) => name));
    const autostarted = new Set(profiles.flatMap((one) => (one.autostart && !one.problem ? one.harnesses : [])));
    for (const [name, harness] of this.byName) if (!names.has(name)) harness.declare(null, false, null);
    for (const entry of entries) {
      const { name } = entry;
      const stored = { name, agent: randomUUID(), job: newJob(this.services.clock.now()), ranAs: null };
      const harness = this.byName.get(name) ?? this.admit(new Supervised(stored, this.shared));
      // A typo in a profile must not count as its members leaving it.
      const doubted = profiles.some((one) => one.problem && one.harnesses.includes(name));
      const autostart = autostarted.has(name) || (doubted && harness.stored.job.seen.autostart);
      const fault = this.ensureAgent(harness, entry) ?? this.shared.planner.faultOf(entry);
      harness.declare(entry, autostart, fault);
    }
  }

  private reconsider(): void {
    this.declare();
    for (const harness of [...this.byName.values()]) {
      harness.reconsider();
      const { entry, record, stored } = harness;
      if (entry || (record && stored.ranAs !== null)) continue;
      // One that never ran leaves nothing worth a row.
      if (record) this.services.fleet.remove(record);
      else this.forgotten(harness);
    }
    this.publish();
    this.check((harness) => harness.problem === null);
  }

  /** Gives a harness its agent, or says why it can have none. */
  private ensureAgent({ record, stored }: Supervised, { name, declared, faults }: Entry): string | null {
    const { fleet, observer } = this.services;
    if (record && stored.ranAs !== null) return null;
    const fault = record ? null : (faults.find(({ key }) => key === "name")?.message ?? this.clashOf(name));
    if (fault) return fault;
    const cwd = this.shared.planner.workdirOf(declared);
    const planned = placeholderAgent(stored.agent, name, declared, cwd, observer.servers.own.mux.socket);
    const { kind, recipe, workspace } = planned;
    try {
      if (record) fleet.apply(record, { type: "planned", cwd, kind, recipe, workspace });
      else {
        // Rows are ordered by this, and are to follow the file.
        this.lastCreatedAt = Math.max(this.lastCreatedAt + 1, planned.createdAt);
        this.shared.store.put(name, stored);
        fleet.add({ ...planned, createdAt: this.lastCreatedAt });
      }
      return null;
    } catch (error) {
      return messageOf(error);
    }
  }

  private forgotten(harness: Supervised | undefined): void {
    if (!harness) return;
    const { name, agent } = harness.stored;
    if (harness.entry) return void setImmediate(() => this.reload());
    this.byName.delete(name);
    this.byAgent.delete(agent);
    this.shared.store.remove(name);
    this.shared.history.remove(name);
    // Only a name that was checked is known to be a plain file name.
    if (harness.stored.ranAs !== null) harness.log.remove();
  }

  /** A directory or a program can come or go with no change to the file. */
  private check(wanted: (harness: Supervised) => boolean): void {
    this.checkedAt = this.services.clock.now();
    const checks = [...this.byName.values()].filter(wanted).map(async (harness) => {
      const { entry, stored } = harness;
      if (!entry || entry.faults.length > 0) return;
      const problem = this.ensureAgent(harness, entry) ?? (await this.shared.planner.problemOf(entry));
      if (harness.entry === entry && this.stage === "open" && !(problem && isActive(stored.job)))
        harness.setProblem(problem);
    });
    if (checks.length > 0) this.checking = Promise.allSettled([this.checking, ...checks]).then(() => {});
  }

  private changed(harness: Supervised | undefined): void {
    if (this.stage !== "open" || !harness) return;
    const { stored } = harness;
    this.publishing.soon(this.byName.size * PUBLISH_MS_PER_HARNESS);
    if (dueAt(stored.job) >= this.dueAt) return;
    this.dueAt = dueAt(stored.job);
    this.arm();
  }

  private arm(): void {
    clearTimeout(this.timers.due);
    const waitMs = this.dueAt - this.services.clock.now();
    if (waitMs < TIMER_MS) this.timers.due = setTimeout(() => this.wake(), waitMs);
  }

  private wake(): void {
    const all = [...this.byName.values()];
    for (const harness of all)
      if (dueAt(harness.stored.job) <= this.services.clock.now()) harness.apply({ type: "clock" });
    this.dueAt = Math.min(...all.map(({ stored }) => dueAt(stored.job)));
    this.arm();
  }

  /** Empty for any other agent, whose own variables must never reach that shell. A harness still runs when its log cannot be written. */
  private logLine({ id }: AgentRecord, runId: string): string {
    try {
      return this.byAgent.get(id)?.openLog(runId) ?? "";
    } catch (error) {
      logFault("a log could not be opened", error);
      return "";
    }
  }
}
